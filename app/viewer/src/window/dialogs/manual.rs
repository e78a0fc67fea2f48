//! The manual, which is built in, and the version.

use std::sync::LazyLock;

use eframe::egui::{Frame, Label, ScrollArea, Ui};
use lanescope_trace::Language;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::theme::{self, BODY, GAP, Palette};
use crate::widgets::text::{LANGUAGE, prose, styled};

macro_rules! pages {
    ($($name:literal),*) => { [$(include_str!(concat!("../../../../../docs/", $name, ".md"))),*] };
}

static PAGES: LazyLock<Vec<Vec<Block>>> = LazyLock::new(|| {
    let texts = pages!(
        "tutorial",
        "viewer",
        "guessing",
        "launch-files",
        "cuda",
        "annotations",
        "findings",
        "checks",
        "estimates",
        "applications",
        "programs",
        "importing",
        "commands",
        "reports",
        "hardware-models",
        "gpus",
        "glossary"
    );
    texts.into_iter().map(blocks).collect()
});

enum Block {
    Heading(usize, String),
    Paragraph(String),
    Code(String),
    /// A table's row, and whether it is the first.
    Row(Vec<String>, bool),
}

fn blocks(markdown: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut text = String::new();
    let mut cells = Vec::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        let mut take = || std::mem::take(&mut text);
        match event {
            Event::End(TagEnd::Heading(level)) => {
                blocks.push(Block::Heading(level as usize, take().replace('`', "")))
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item) => blocks.push(Block::Paragraph(take())),
            Event::End(TagEnd::CodeBlock) => blocks.push(Block::Code(take().trim_end().to_owned())),
            Event::End(TagEnd::TableCell) => cells.push(take()),
            Event::End(end @ (TagEnd::TableHead | TagEnd::TableRow)) => {
                blocks.push(Block::Row(std::mem::take(&mut cells), end == TagEnd::TableHead))
            }
            Event::End(TagEnd::Image) => text.clear(),
            Event::Start(Tag::Item) => text += "•  ",
            Event::Text(own) => text += &own,
            Event::Code(own) => text += &format!("`{own}`"),
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            _ => {}
        }
    }
    blocks.retain(|block| !matches!(block, Block::Paragraph(text) if text.is_empty()));
    blocks
}

pub fn show(ui: &mut Ui, page: &mut usize) {
    let palette = Palette::of(ui);
    // The manual keeps its own words, whatever kernel is open.
    LANGUAGE.set(Language::OpenCl);
    ui.set_width(1000.0f32.min(ui.content_rect().width() - 80.0));
    let height = ui.content_rect().height() - 170.0;
    ui.label(styled(
        concat!("Lanescope ", env!("CARGO_PKG_VERSION")),
        theme::strong(BODY + 4.0),
        palette.text,
    ));
    ui.add_space(GAP);
    ui.horizontal_top(|ui| {
        ui.vertical(|ui| {
            ui.set_width(220.0);
            for (index, blocks) in PAGES.iter().enumerate() {
                if let Some(Block::Heading(_, title)) = blocks.first() {
                    ui.selectable_value(page, index, title);
                }
            }
        });
        ui.vertical(|ui| {
            let area = ScrollArea::vertical()
                .id_salt(*page)
                .min_scrolled_height(height)
                .max_height(height);
            area.show(ui, |ui| PAGES[*page].iter().for_each(|own| block(ui, own)));
        });
    });
}

fn block(ui: &mut Ui, block: &Block) {
    let palette = Palette::of(ui);
    let words = |ui: &mut Ui, text: &str, colour| {
        drop(ui.add(Label::new(prose(text, BODY, colour)).wrap().selectable(true)))
    };
    match block {
        Block::Heading(level, text) => {
            ui.add_space(if *level > 1 { GAP } else { 0.0 });
            ui.label(styled(text, theme::strong(BODY + 8.0 / *level as f32), palette.text));
        }
        Block::Paragraph(text) => words(ui, text, palette.text),
        Block::Code(code) => {
            Frame::new().fill(palette.raised).corner_radius(4.0).inner_margin(GAP).show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.add(
                    Label::new(styled(code, theme::code(BODY), palette.text))
                        .wrap()
                        .selectable(true),
                );
            });
        }
        Block::Row(cells, is_first) => {
            // The last column is most often the prose.
            let last = cells.len().saturating_sub(1);
            let share = (ui.available_width() - last as f32 * ui.spacing().item_spacing.x)
                / (last + 2) as f32;
            ui.horizontal_top(|ui| {
                for (index, cell) in cells.iter().enumerate() {
                    ui.vertical(|ui| {
                        ui.set_width(if index == last { 2.0 * share } else { share });
                        words(ui, cell, if *is_first { palette.weak } else { palette.text })
                    });
                }
            });
            ui.separator();
            return;
        }
    }
    ui.add_space(GAP / 2.0);
}
