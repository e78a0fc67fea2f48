//! The colours of a program's bars, and of the parts of its wall time.

use eframe::egui::Color32;
use lanescope_analysis::program::Part;
use lanescope_trace::timeline::{Command, CommandKind};

use crate::theme::Palette;

/// For the host's call that launches a kernel, which must not look like the kernel.
pub fn launch_call(palette: &Palette) -> Color32 {
    palette.traffic(0.8)
}

pub fn of_bar(palette: &Palette, command: &Command, is_run: bool) -> Color32 {
    let own = if command.failure.is_some() { palette.bug } else { palette.command(command.kind).0 };
    match command.kind {
        _ if is_run => own,
        CommandKind::Launch if command.failure.is_none() => launch_call(palette),
        // The call that hands other work to a queue is paler than the work.
        _ if command.run.is_some() => own.lerp_to_gamma(palette.pane, 0.45),
        _ => own,
    }
}

pub fn of_part(palette: &Palette, part: Part) -> Color32 {
    match part {
        Part::Kernels => palette.command(CommandKind::Launch).0,
        Part::Transfers => palette.command(CommandKind::Write).0,
        Part::Builds => palette.command(CommandKind::Build).0,
        Part::Recording => palette.command(CommandKind::Pause).0,
        Part::LaunchOverhead => launch_call(palette),
        _ => palette.neutral,
    }
}
