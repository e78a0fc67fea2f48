//! A program's findings and its kernel's, in one list.

use std::sync::Arc;

use lanescope_analysis::program::Program;
use lanescope_analysis::ranking::Ranking;
use lanescope_analysis::{Analysis, Kind, Model};
use lanescope_trace::Trace;
use lanescope_trace::timeline::CommandKind;
use serde_json::json;

use super::{record, with_program};
use crate::support::{Scratch, assert_says, rows};

/// Ranks `k.lanes` as if each write and each launch had taken this long.
fn rank(scratch: &Scratch, write_ns: u64, launch_ns: u64, is_gpu: bool) -> Ranking {
    let mut trace = Trace::read(&scratch.path("k.lanes")).unwrap();
    let mut timeline = trace.timeline.take().unwrap();
    for command in &mut timeline.commands {
        let ns = if command.kind == CommandKind::Write { write_ns } else { launch_ns };
        command.call.iter_mut().for_each(|(_, call)| call.end = call.start);
        command.run.iter_mut().for_each(|run| run.end = run.start + ns);
    }
    trace.launches[0].info.is_gpu = Some(is_gpu);
    let launches = Vec::from_iter(trace.launches.into_iter().map(Arc::new));
    let analysis = Analysis::new(launches[0].clone(), Model::find("a100").unwrap());
    Ranking::new(&timeline, &Program::new(&timeline, &launches), &[analysis])
}

#[test]
fn a_kernels_finding_counts_for_all_its_launches_and_ranks_among_the_programs() {
    let scratch = with_program("app/tests/suite/programs/strided.c");
    record(&scratch, "once");
    let report = scratch.json(&["report", "k.lanes", "--model", "a100"]);
    let ranking = rows(&report["timeline"]["ranking"]);
    let entry = ranking.iter().find(|entry| entry["kind"] == "uncoalesced").unwrap();
    let finding = &report["launches"][0]["findings"][entry["finding"].as_u64().unwrap() as usize];
    // Four whole launches, and a half.
    let saving = finding["saving"]["ns"].as_u64().unwrap() * 9 / 2;
    assert_eq!(
        json!([
            finding["kind"],
            entry["launch"],
            entry["launches"],
            entry["saving_ns"],
            entry["estimated_for"]
        ]),
        json!(["uncoalesced", 0, 5, saving, "a100"])
    );
    assert_says(
        &scratch.ok(&["report", "k.lanes", "--model", "a100"]),
        &["uncoalesced in `transpose` at ", "for an A100", "redundant-transfer in the program"],
    );

    let order = |ranking: &Ranking| {
        let kinds = ranking.entries.iter().map(|entry| entry.kind);
        Vec::from_iter(
            kinds.filter(|kind| [Kind::Uncoalesced, Kind::RedundantTransfer].contains(kind)),
        )
    };
    const SECOND: u64 = 1_000_000_000;
    let quick_write = rank(&scratch, saving / 2, SECOND, false);
    assert_eq!(order(&quick_write), [Kind::Uncoalesced, Kind::RedundantTransfer]);
    assert_says(
        &quick_write.verdict,
        &["In `transpose`, ", "over 5 launches on an A100 (estimated)"],
    );
    // The seconds that a CPU took count for nothing, and those of a GPU do.
    assert_eq!(order(&rank(&scratch, saving * 2, SECOND, false))[0], Kind::RedundantTransfer);
    let on_gpu = rank(&scratch, saving * 2, SECOND, true);
    assert_eq!(order(&on_gpu)[0], Kind::Uncoalesced);
    assert_says(&on_gpu.verdict, &["s over 5 launches (estimated from measured times)"]);
}
