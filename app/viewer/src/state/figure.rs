//! Which part of a view a picture shows.

use eframe::egui::{Rect, vec2};

use crate::widgets::pane::divide;

#[derive(Clone)]
pub struct Figure {
    /// The heading of the only pane to draw, or how that starts.
    pub pane: Option<String>,
    /// Whether it has no caption and no verdict, as on a page.
    pub is_bare: bool,
    /// All the room that the view has.
    pub room: Rect,
    /// The headings of the view's panes, as last drawn.
    pub headings: Vec<String>,
}

impl Default for Figure {
    fn default() -> Self {
        Self { pane: None, is_bare: false, room: Rect::ZERO, headings: Vec::new() }
    }
}

fn is_named(heading: &str, pane: &str) -> bool {
    heading.to_lowercase().starts_with(&pane.to_lowercase())
}

impl Figure {
    /// The chosen pane, if the view did not have it.
    pub fn missing_pane(&self) -> Option<&str> {
        self.pane.as_deref().filter(|pane| !self.headings.iter().any(|own| is_named(own, pane)))
    }

    /// Where a pane goes. The chosen one takes all the room, or its side's half, and the others lie out
    /// of sight.
    pub fn place(&mut self, heading: &str, side: Option<usize>, rect: Rect) -> Rect {
        if !self.headings.iter().any(|own| own == heading) {
            self.headings.push(heading.to_owned());
        }
        match (&self.pane, side) {
            (None, _) => rect,
            (Some(pane), _) if !is_named(heading, pane) => {
                rect.translate(vec2(0.0, 2.0 * self.room.bottom() + 100.0))
            }
            (_, Some(side)) => divide(self.room, 0, self.room.width() / 2.0)[side],
            _ => self.room,
        }
    }
}
