//! Paraver and Paje.

use lanescope_trace::timeline::CommandKind::{Copy, Launch, Other, Read, Wait, Write};
use serde_json::json;

use super::{gzipped, import, kernels, of_kind, runs, sample, samples};
use crate::support::{Scratch, assert_says};

#[test]
fn paraver_has_tasks_kernels_and_messages() {
    let scratch = samples();
    let timeline = import(&scratch, &["tasks.pcf", "tasks.prv", "tasks.row"]);
    // Rank 0 runs `update` inside `factor`; rank 1 goes from one to the other without ending it.
    assert_eq!(
        kernels(&scratch, "k.lanes"),
        json!([
            ["factor", 3, 100 + 150 + 300],
            ["update", 2, 150 + 100],
            ["gemm", 1, 210],
            ["stencil", 1, 200]
        ])
    );
    assert!(runs(&timeline, Launch).contains(&("GPU-D1 of rank 0", 0, 150, 360)));
    assert_eq!(runs(&timeline, Read), [("OpenCL-GPU of rank 0", 2048, 310, 350)]);
    assert_eq!(runs(&timeline, Copy), [("THREAD 1.2.1 of rank 1", 800, 700, 720)]);
    let waits: Vec<_> = of_kind(&timeline, Wait)
        .iter()
        .map(|wait| (&*wait.name, wait.call.unwrap().1.duration()))
        .collect();
    assert_eq!(waits, [("MPI_Allreduce", 400)]);
    assert_eq!((timeline.end(), &timeline.incomplete), (1000, &None));

    scratch.write("tasks.prv.gz", gzipped(&sample("tasks.prv")));
    assert_eq!(import(&scratch, &["tasks.prv.gz"]).commands, timeline.commands);
    scratch.fails(&["report", "tasks.pcf"], &["open the .prv file"]);

    scratch.write("tasks.pcf", "");
    assert_says(&import(&scratch, &["tasks.prv"]).notes.concat(), &["no .pcf file with names"]);
    scratch.write("tasks.row", sample("tasks.row").replace('\n', "\r"));
    scratch.fails(&["report", "tasks.prv"], &["tasks.row:1: a carriage return alone"]);
}

#[test]
fn ranks_without_kernels_are_busy_while_they_run() {
    let scratch = Scratch::new();
    let records = "1:1:1:1:1:0:90:1\n1:2:1:2:1:0:30:1\n1:2:1:2:1:30:90:5\n1:3:1:3:1:0:90:1\n7:1\n";
    scratch.write("mpi.prv", format!("#Paraver (01/02/24 at 10:00):90:0:1:2(1:0,1:0)\n{records}"));
    let timeline = import(&scratch, &["mpi.prv"]);
    assert_eq!(kernels(&scratch, "k.lanes"), json!([]));
    let report = scratch.json(&["report", "k.lanes"]);
    let rank = &report["timeline"]["load"]["processes"][1];
    assert_eq!((&rank["busy_ns"], &rank["idle_ns"]), (&json!(30_000), &json!(60_000)));
    // Without a unit, times are microseconds.
    assert_eq!(
        runs(&timeline, Other),
        [("THREAD 1.1.1 of rank 0", 0, 0, 90_000), ("THREAD 1.2.1 of rank 1", 0, 0, 30_000)]
    );
    assert_says(
        &timeline.notes.concat(),
        &[
            "no .pcf file",
            "no .row file",
            "1 of a thread that the header does not list",
            "1 of an unknown type or form",
        ],
    );
}

#[test]
fn paraver_counts_negative_sizes_and_times_that_run_backwards() {
    let scratch = samples();
    let damaged = sample("tasks.prv")
        .replace("64099999:2048", "64099999:-2048")
        .replace("720:800:0", "720:-800:0")
        .replace("360:63000006:0", "140:63000006:0");
    scratch.write("tasks.prv", damaged + "1:1:1:1:1:0.5:9:1\n");
    let timeline = import(&scratch, &["tasks.prv"]);
    assert!(timeline.commands.iter().all(|command| command.bytes == 0 && &*command.name != "gemm"));
    assert_says(
        &timeline.notes.concat(),
        &["2 with a negative size", "1 out of order", "1 with a field that is not a whole number"],
    );
}

#[test]
fn the_running_state_is_known_by_its_number() {
    let scratch = Scratch::new();
    scratch.write("a.pcf", "STATES\n1 RUNNING\nEVENT_TYPE\n0 60000019 Function\nVALUES\n1 solve\n");
    let records = "1:1:1:1:1:0:90:1\n2:1:1:1:1:0:60000019:1\n2:1:1:1:1:90:60000019:0\n";
    scratch.write("a.prv", format!("#Paraver (01/02/24 at 10:00):90:0:1:1(1:0)\n{records}"));
    let commands = import(&scratch, &["a.prv"]).commands;
    let seen: Vec<_> =
        commands.iter().map(|command| (&*command.name, command.run.is_some())).collect();
    assert_eq!(seen, [("solve", false), ("RUNNING", true)]);
}

#[test]
fn starpu_has_tasks_and_transfers() {
    let scratch = samples();
    let timeline = import(&scratch, &["starpu.trace"]);
    assert_eq!(
        kernels(&scratch, "k.lanes"),
        json!([["factor tile", 1, 2_000_001], ["gemm", 2, 1_500_000]])
    );
    assert_eq!(timeline.devices, ["CPU0", "CPU1", "CUDA0"]);
    assert_eq!(runs(&timeline, Write), [("CUDA0", 4096, 3_250_000, 3_500_000)]);
    assert_eq!(runs(&timeline, Read), [("CUDA0", 64, 6_000_000, 6_500_000)]);
    let states: Vec<_> = of_kind(&timeline, Other)
        .iter()
        .map(|state| (&*state.name, state.call.unwrap().1.end / 1000))
        .collect();
    assert_eq!(
        states,
        [("Idle", 1000), ("Executing", 7000), ("Scheduling", 1750), ("Idle", 7000), ("Idle", 8000)]
    );
    assert!(timeline.incomplete.is_none() && !timeline.notes.concat().contains("not understood"));
}

#[test]
fn the_ends_of_a_link_meet_by_alias_or_by_name() {
    let scratch = Scratch::new();
    scratch
        .write("named.trace", sample("starpu.trace").replace("19 3.5 F p ", "19 3.5 F program "));
    let timeline = import(&scratch, &["named.trace"]);
    assert_eq!(runs(&timeline, Write), [("CUDA0", 4096, 3_250_000, 3_500_000)]);
}

#[test]
fn other_paje_traces_are_in_seconds() {
    let scratch = Scratch::new();
    scratch.write(
        "other.paje",
        sample("starpu.trace").replace("Worker State", "Activity") + "99 1\n10 9 nobody S E\n",
    );
    let timeline = import(&scratch, &["other.paje"]);
    assert_eq!((timeline.end(), kernels(&scratch, "k.lanes")), (8_000_000_000, json!([])));
    assert_says(
        &timeline.notes.concat(),
        &["1 naming an unknown container", "1 with a number that the header does not define"],
    );
}
