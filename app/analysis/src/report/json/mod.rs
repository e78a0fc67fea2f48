//! The JSON reports, as serde types. Their keys are a contract: add, but never rename or remove.
//! Their comments are the descriptions in the JSON Schemas.

pub mod common;
mod comparison;
pub mod estimate;
mod finding;
pub mod kernels;
pub mod launch;
mod models;
mod program;
mod programs;
mod ranking;
mod sweep;
mod trace;
mod values;
mod wall_time;

use lanescope_trace::Timeline;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::Value;

pub use comparison::ComparisonReport;
pub use models::Models;
pub use trace::Report;

use crate::compare::{Comparison, ProgramComparison};
use crate::program::Program;
use crate::sweep::Results;
use crate::{Analysis, Breakdown, Model};

/// The JSON Schema of each command's `--json`, by the command's name.
pub fn schemas() -> Vec<(&'static str, Value)> {
    vec![
        ("report", schema::<Report>()),
        ("compare", schema::<ComparisonReport>()),
        ("sweep", schema::<sweep::Sweep>()),
        ("models", schema::<Models>()),
    ]
}

fn schema<T: JsonSchema>() -> Value {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    generator.into_root_schema_for::<T>().to_value()
}

fn to_value(report: impl Serialize) -> Value {
    serde_json::to_value(report).expect("every map's keys are text")
}

/// A [`Report`] as a value.
pub fn json(
    analyses: &[Analysis],
    timeline: Option<&Timeline>,
    model: &Model,
    breakdowns: &[Breakdown],
) -> Value {
    to_value(Report::new(analyses, timeline, model, breakdowns))
}

/// As [`Report::add_program`], for the value that [`json`] made of the same timeline.
pub fn add_program(report: &mut Value, timeline: &Timeline, program: &Program, per_command: bool) {
    report["findings"] = to_value(program::ProgramFinding::all(timeline, &program.findings));
    report["notes"] = to_value(program::ProgramFinding::all(timeline, &program.notes));
    if let Value::Object(keys) = to_value(program::Schedule::new(timeline, program, per_command)) {
        keys.into_iter().for_each(|(key, value)| report["timeline"][key] = value);
    }
}

/// A [`ComparisonReport`] of two launches as a value.
pub fn comparison_json(a: &Analysis, b: &Analysis, comparison: &Comparison) -> Value {
    to_value(ComparisonReport::of_launches(a, b, comparison))
}

/// What a [`ComparisonReport`] has under `programs`.
pub fn programs_json(timelines: [&Timeline; 2], comparison: &ProgramComparison) -> Value {
    to_value(programs::Programs::new(timelines, comparison))
}

/// What `sweep --json` prints, and a [`Report`] has under `sweep`.
pub fn sweep_json(results: &Results, model: &Model) -> Value {
    to_value(sweep::Sweep::new(results, model))
}
