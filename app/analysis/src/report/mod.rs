//! Reports: text for people, and JSON for scripts.

mod caveats;
pub(crate) mod json;
mod sarif;
mod text;

pub use crate::kernel_times::{KernelRow, kernels};
pub use caveats::{caveats, endless_loops, expectations, verification};
pub use json::{
    ComparisonReport, Models, Report, add_program, comparison_json, json, programs_json, schemas,
    sweep_json,
};
pub use sarif::sarif;
pub use text::{
    comparison_text, gpus_text, models_text, program_details_text, program_text, programs_text,
    sweep_text, text, timeline_text, unfolded_text, whole_program_text,
};
