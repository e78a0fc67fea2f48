//! Compares two programs: where each one's time went, and kernel by kernel.

use std::sync::Arc;

use eframe::egui::accesskit::Role;
use eframe::egui::{TextEdit, Ui, WidgetInfo};
use lanescope_analysis::compare::{Mapping, ProgramComparison};
use lanescope_analysis::words::{count, duration};
use lanescope_trace::timeline::CommandKind;

use super::stacked_bar::stacked_bar;
use super::state::TimelineState;
use crate::background::ByAddress;
use crate::state::Program;
use crate::theme::{self, BODY, GAP, Palette};
use crate::view_kit::Scene;
use crate::widgets::pane::{LETTERS, badge};
use crate::widgets::table::{Column, Row, SortKey, Sorting, Table};
use crate::widgets::text::{self, paragraph};

pub type Compared = Arc<Result<ProgramComparison, String>>;

/// None unless two programs are open. The verdict includes their findings once those are ready.
pub fn query_comparison(scene: &mut Scene) -> Option<Compared> {
    let runner = scene.runner;
    let rules = scene.state.view::<TimelineState>().rules.clone();
    let [a, b] = scene.programs else { return None };
    let analyses =
        a.analysis(runner).zip(b.analysis(runner)).map(|(a, b)| [ByAddress(a), ByAddress(b)]);
    let key = ([a, b].map(|program| ByAddress(program.timeline.clone())), analyses, rules);
    scene.queries.of_programs.get(runner, key, |([a, b], analyses, rules)| {
        let mapping = if rules.trim().is_empty() { Ok(Mapping::default()) } else { rules.parse() };
        let mut comparison = mapping
            .and_then(|mapping| ProgramComparison::new(&a.0, &b.0, &mapping))
            .map_err(|error| error.to_string())?;
        if let Some([a, b]) = analyses {
            comparison.weigh_findings([&a.0.program, &b.0.program]);
        }
        Ok(comparison)
    })
}

pub fn verdict(ui: &mut Ui, programs: &[Program], comparison: &ProgramComparison) {
    let palette = Palette::of(ui);
    paragraph(ui, &comparison.verdict, palette.text);
    let [kernels, transfers, builds] =
        [CommandKind::Launch, CommandKind::Write, CommandKind::Build]
            .map(|kind| palette.command(kind).0);
    for (side, program) in programs.iter().enumerate() {
        ui.add_space(GAP / 2.0);
        ui.horizontal(|ui| {
            badge(ui, side);
            text::line(ui, &program.opened.name, palette.sides[side]);
        });
        let parts = comparison.parts.iter().zip([kernels, transfers, builds, palette.neutral]);
        let parts: Vec<_> = parts
            .map(|(part, colour)| (part.activity.name(), part.elapsed_ns[side], colour))
            .collect();
        stacked_bar(
            ui,
            LETTERS[side],
            &parts,
            comparison.duration_ns[0].max(comparison.duration_ns[1]),
        );
    }
    comparison.caveats.iter().for_each(|caveat| drop(paragraph(ui, caveat, palette.weak)));
}

/// Draws the field for the rules that map kernels. Returns true when its text is to be applied.
pub fn rules_field(ui: &mut Ui, draft: &mut String) -> bool {
    let field = TextEdit::singleline(draft)
        .font(theme::code(BODY))
        .background_color(Palette::of(ui).absent)
        .hint_text("Count as one: a,b*=fused")
        .desired_width((ui.available_width() - 2.0 * GAP).min(340.0));
    let response = ui.add(field);
    response.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, "Kernel mapping"));
    response
        .on_hover_text(
            "Sums these kernels of either program in one row. * matches any text, and ; separates rules.",
        )
        .lost_focus()
}

/// Draws the table of kernels. If a row was clicked, returns a side and one of the row's kernels
/// there.
pub fn kernels(
    ui: &mut Ui,
    comparison: &ProgramComparison,
    active: usize,
    sorting: &mut Sorting,
) -> Option<(usize, Arc<str>)> {
    const COLUMNS: [Column; 5] = [
        Column::number("Time in A", 82.0),
        Column::number("Time in B", 82.0),
        Column::number("Change", 150.0),
        Column::number("Launches", 104.0),
        Column::words("Made of", 260.0),
    ];
    let palette = Palette::of(ui);
    let pairs = &comparison.kernels;
    let longest = pairs.iter().flat_map(|pair| pair.total_ns).max().unwrap_or(0).max(1);
    let row = |index: usize| {
        let pair = &pairs[index];
        let time = |side: usize| {
            (
                if pair.count[side] == 0 {
                    "–".to_owned()
                } else {
                    duration(pair.total_ns[side])
                },
                palette.text,
            )
        };
        let tone = [palette.good, palette.weak, palette.bug]
            [(ProgramComparison::direction(pair.total_ns) + 1) as usize];
        let members = pair
            .members
            .iter()
            .flatten()
            .filter(|member| ***member != pair.name)
            .map(|member| &**member);
        let cells = vec![
            time(0),
            time(1),
            (ProgramComparison::change(pair.total_ns), tone),
            (pair.count.map(count).join(" → "), palette.weak),
            (members.collect::<Vec<_>>().join(", "), palette.weak),
        ];
        let bars = (0..2)
            .map(|side| (pair.total_ns[side] as f32 / longest as f32, palette.sides[side]))
            .collect();
        Row { name: pair.name.clone(), cells, bars, is_selected: false }
    };
    let key = |index: usize, column: &str| {
        let pair = &pairs[index];
        let [a, b] = pair.total_ns;
        match column {
            "Time in A" => a.into(),
            "Time in B" => b.into(),
            "Change" => SortKey::Number(i128::from(b) - i128::from(a)),
            "Launches" => pair.count[0].max(pair.count[1]).into(),
            "Made of" => {
                let mut members = pair.members.iter().flatten().map(|member| &**member);
                members.find(|member| *member != pair.name).unwrap_or_default().into()
            }
            _ => SortKey::from(&*pair.name),
        }
    };
    let table = Table { title: "Kernel", columns: &COLUMNS, rows: pairs.len() };
    let pair = &pairs[table.show_sorted(ui, sorting, key, row)?];
    [active, 1 - active]
        .into_iter()
        .find_map(|side| Some((side, pair.members[side].first()?.clone())))
}
