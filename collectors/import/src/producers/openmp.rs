//! LLVM's OpenMP offload profiler, `LIBOMPTARGET_PROFILE`. It times the runtime on the host, and
//! gives each slice a detail such as `;file.c;function;12;1;;Size=4096B`.

use lanescope_trace::timeline::{Command, CommandKind, TrackKind};

use super::converter::{Converter, Queue};
use crate::slices::{Slice, Slices};

/// Since LLVM 18; before that; and before LLVM 16.
const KERNELS: [&str; 4] =
    ["Kernel Target", "Initiate Kernel Launch", "runTargetTeamRegion", "runTargetRegion"];
const UNNAMED: &str = "target region";

pub fn is_producer(file: &Slices) -> bool {
    file.processes.values().any(|name| name == "libomptarget")
        || file
            .slices
            .iter()
            .any(|slice| slice.category.is_none() && kind(slice) != CommandKind::Other)
}

fn kind(slice: &Slice) -> CommandKind {
    match &*slice.name {
        name if KERNELS.contains(&name) => CommandKind::Launch,
        "HostToDev" => CommandKind::Write,
        "DevToHost" => CommandKind::Read,
        "Runtime: syncronize" | "Runtime: synchronize" => CommandKind::Wait,
        _ => CommandKind::Other,
    }
}

pub fn add(converter: &mut Converter) {
    let file = converter.file;
    let mut launches = 0;
    let mut launches_in_totals = 0u64;
    let mut has_unnamed = false;
    // A slice is written as it ends, so in reverse one comes before those inside it.
    let mut outer: Vec<Option<&Slice>> = vec![None; file.rows.len()];
    let mut commands = Vec::new();
    for slice in file.slices.iter().rev() {
        let count = slice.rare_args().and_then(|rare_args| rare_args.count);
        if let Some((name, count)) = slice.name.strip_prefix("Total ").zip(count) {
            launches_in_totals =
                launches_in_totals.saturating_add(if KERNELS.contains(&name) { count } else { 0 });
            converter.out.leave_out("totals");
            continue;
        }
        // A mapper's transfers lie inside that of the whole.
        let span = file.span(slice);
        let is_inner = outer[slice.row].map(|outer| file.span(outer)).is_some_and(|outer| {
            outer.start <= span.start
                && span.end <= outer.end
                && outer.start < span.end
                && span.start < outer.end
        });
        commands.push(match kind(slice) {
            kind @ (CommandKind::Other | CommandKind::Wait) => converter.call(slice, kind),
            _ if is_inner => converter.call(slice, CommandKind::Other),
            kind => {
                outer[slice.row] = Some(slice);
                let work = work(converter, slice, kind);
                launches += u64::from(kind == CommandKind::Launch);
                has_unnamed |= &*work.name == UNNAMED;
                work
            }
        });
    }
    converter.out.timeline.commands.extend(commands.into_iter().rev());
    converter.out.note(
        "LLVM times the host. On a GPU, a kernel or a transfer may only be started in its slice and \
         finish in the wait that follows, and a transfer's bytes are those mapped, whether or not they were copied.",
    );
    if launches_in_totals > launches {
        converter.out.note(&format!(
            "The profiler kept {launches} of {launches_in_totals} launches. Set LIBOMPTARGET_PROFILE_GRANULARITY=0 to keep short ones."
        ));
    }
    if has_unnamed {
        converter.out.note("Compile with -gline-tables-only to tell the target regions apart.");
    }
}

fn work(converter: &mut Converter, slice: &Slice, kind: CommandKind) -> Command {
    let queue = converter.queue(slice, |row| Queue {
        kind: TrackKind::Queue,
        name: format!("offloaded by thread {}", row.tid),
        device: "offload device".to_owned(),
    });
    let mut work = converter.run(slice, kind, queue);
    let detail = work.detail.clone().unwrap_or_default();
    let parts: Vec<_> = detail.split(';').collect();
    let size =
        parts.iter().find_map(|part| part.strip_prefix("Size=")?.strip_suffix('B')?.parse().ok());
    work.bytes = size.unwrap_or(0);
    if kind == CommandKind::Launch {
        work.name = converter.out.shared(&match parts[..] {
            ["", file, function, line, ..] if line != "0" => {
                format!("{function} ({}:{line})", file.rsplit(['/', '\\']).next().unwrap_or(file))
            }
            _ => UNNAMED.to_owned(),
        });
    }
    work
}
