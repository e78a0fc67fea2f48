//! The colours of the two themes, by what they mean.

use eframe::egui::{Color32, Context, Stroke, Ui, Visuals};
use lanescope_trace::timeline::CommandKind;
use lanescope_trace::{Op, SiteKind, Space};

use super::mode::Theme;

/// Hues are from the Okabe-Ito set, which colour-blind readers can tell apart.
pub struct Palette {
    pub window: Color32,
    pub pane: Color32,
    pub raised: Color32,
    pub border: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub faint: Color32,
    pub accent: Color32,
    pub selected: Color32,
    pub bug: Color32,
    pub warning: Color32,
    pub good: Color32,
    /// For a cell or lane that took no part.
    pub absent: Color32,
    /// For a mark whose colour encodes no amount.
    pub value: Color32,
    pub sides: [Color32; 2],
    /// For a lane whose branch condition was true.
    pub taken: Color32,
    pub nan: Color32,
    pub infinite: Color32,
    /// The two ends of a signed scale.
    signs: [Color32; 2],
    /// The ends of the scale of access counts. Lines that are drawn over either must stay visible.
    traffic: [Color32; 2],
    /// The middle of a signed scale, which must not look like `absent`.
    pub neutral: Color32,
    pub keyword: Color32,
    pub type_name: Color32,
    pub literal: Color32,
    pub directive: Color32,
    global: Color32,
    local: Color32,
    constant: Color32,
    branch: Color32,
    gradient: &'static colorous::Gradient,
    /// The part of the gradient that stands out from the pane.
    gradient_range: [f64; 2],
}

const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

pub(super) const LIGHT: Palette = Palette {
    window: hex(0xeef0f3),
    pane: hex(0xffffff),
    raised: hex(0xf4f5f7),
    border: hex(0xd9dce1),
    text: hex(0x1c2027),
    weak: hex(0x5b6370),
    faint: hex(0x9ba2ad),
    accent: hex(0x0a66c8),
    selected: hex(0xe2eefc),
    bug: hex(0xc22d2d),
    warning: hex(0xb85c00),
    good: hex(0x00795a),
    absent: hex(0xebedf0),
    value: hex(0x56a0d6),
    sides: [hex(0x0072b2), hex(0xa34d85)],
    taken: hex(0x6f4bb0),
    nan: hex(0xff2ea6),
    infinite: hex(0x000000),
    signs: [hex(0x1b5fa8), hex(0xc2410c)],
    traffic: [hex(0xfdf0d2), hex(0xe9a23b)],
    neutral: hex(0xcfcac0),
    keyword: hex(0x8a35b5),
    type_name: hex(0x0b6e8a),
    literal: hex(0x9c4f00),
    directive: hex(0x6b7400),
    global: hex(0x0072b2),
    local: hex(0x009e73),
    constant: hex(0xcc79a7),
    branch: hex(0xaab1bc),
    gradient: &colorous::YELLOW_ORANGE_RED,
    gradient_range: [0.3, 0.92],
};

pub(super) const DARK: Palette = Palette {
    window: hex(0x0f1114),
    pane: hex(0x191c21),
    raised: hex(0x23272e),
    border: hex(0x30353e),
    text: hex(0xe3e6eb),
    weak: hex(0x9da5b2),
    faint: hex(0x636b78),
    accent: hex(0x62b0ff),
    selected: hex(0x1c3350),
    bug: hex(0xff7b72),
    warning: hex(0xf0a640),
    good: hex(0x3fcf9e),
    absent: hex(0x292d35),
    value: hex(0x4a8fc4),
    sides: [hex(0x56b4e9), hex(0xe08fbe)],
    taken: hex(0xb79cf0),
    nan: hex(0xff2ea6),
    infinite: hex(0xffffff),
    signs: [hex(0x4aa8ff), hex(0xff8a3d)],
    traffic: [hex(0x40372a), hex(0x9a6420)],
    neutral: hex(0x55565a),
    keyword: hex(0xcf9bf0),
    type_name: hex(0x66cadf),
    literal: hex(0xeab276),
    directive: hex(0xb4bf6a),
    global: hex(0x4a9fdb),
    local: hex(0x22b08a),
    constant: hex(0xcc79a7),
    branch: hex(0x6a7280),
    gradient: &colorous::INFERNO,
    gradient_range: [0.33, 0.93],
};

impl Palette {
    pub fn of(ui: &Ui) -> &'static Self {
        Self::for_context(ui.ctx())
    }

    pub fn for_context(ctx: &Context) -> &'static Self {
        if Theme::of(ctx) == Theme::Dark { &DARK } else { &LIGHT }
    }

    /// The colour of a cost, for a `share` from 0 to 1. The least cost is calm, and not a pale warning.
    pub fn heat(&self, share: f32) -> Color32 {
        let calm = self.pane.lerp_to_gamma(self.good, 0.4);
        calm.lerp_to_gamma(
            along(self.gradient, self.gradient_range, share),
            (share * 16.0).clamp(0.0, 1.0),
        )
    }

    /// The colour of a value, which is neither good nor bad, for a `share` from 0 to 1.
    pub fn level(&self, share: f32) -> Color32 {
        along(&colorous::VIRIDIS, [0.15, 0.97], share)
    }

    pub fn traffic(&self, share: f32) -> Color32 {
        self.traffic[0].lerp_to_gamma(self.traffic[1], share.clamp(0.0, 1.0))
    }

    /// The colour of a signed value, for a `share` from -1 to 1.
    pub fn signed(&self, share: f32) -> Color32 {
        self.neutral.lerp_to_gamma(self.signs[usize::from(share > 0.0)], share.abs().min(1.0))
    }

    /// Fades the colour of something that lies outside the selection.
    pub fn dimmed(&self, colour: Color32, is_wanted: bool) -> Color32 {
        if is_wanted { colour } else { colour.lerp_to_gamma(self.pane, 0.56) }
    }

    pub fn op(&self, op: Op) -> Color32 {
        match op {
            Op::Load => self.signs[0],
            Op::Store => self.signs[1],
            Op::Atomic => self.taken,
        }
    }

    pub fn space(&self, space: Space) -> Color32 {
        match space {
            Space::Local => self.local,
            Space::Global | Space::Image => self.global,
            Space::Constant => self.constant,
        }
    }

    /// A text colour that is readable on `fill`.
    pub fn on(&self, fill: Color32) -> Color32 {
        if fill.intensity() > 0.55 { LIGHT.text } else { LIGHT.pane }
    }

    /// The colour and name of a kind of step.
    pub fn step(&self, kind: SiteKind) -> (Color32, &'static str) {
        match kind {
            SiteKind::Access(access) => (self.space(access.space), access.space.name()),
            SiteKind::Image(..) | SiteKind::Coordinate(_) | SiteKind::Inside => {
                (self.global, "image")
            }
            SiteKind::Branch(_) => (self.branch, "branch"),
            SiteKind::Barrier(_) => (self.text, "barrier"),
            SiteKind::Watch(_) | SiteKind::Stored | SiteKind::Assert | SiteKind::Snapshot(_) => {
                (self.directive, "value")
            }
        }
    }

    /// A distinct colour for each line of a plot.
    pub fn series(&self, index: usize) -> Color32 {
        let all = [
            self.global,
            self.warning,
            self.local,
            self.constant,
            self.taken,
            self.weak,
            self.directive,
        ];
        all[index % all.len()]
    }

    /// The colour and name of a kind of command.
    pub fn command(&self, kind: CommandKind) -> (Color32, &'static str) {
        match kind {
            CommandKind::Launch => (self.local, "kernel"),
            CommandKind::Write => (self.signs[0], "to device"),
            CommandKind::Read => (self.signs[1], "to host"),
            CommandKind::Copy
            | CommandKind::Fill
            | CommandKind::Map
            | CommandKind::Unmap
            | CommandKind::Migrate => (self.value, "copy or map"),
            CommandKind::Build => (self.taken, "build"),
            CommandKind::Wait => (self.branch, "wait"),
            CommandKind::Pause => (self.constant, "capture"),
            CommandKind::Marker
            | CommandKind::Barrier
            | CommandKind::Signal
            | CommandKind::Other => (self.neutral, "other"),
        }
    }

    pub(super) fn visuals(&self, mut visuals: Visuals) -> Visuals {
        visuals.panel_fill = self.window;
        visuals.window_fill = self.pane;
        visuals.extreme_bg_color = self.pane;
        visuals.faint_bg_color = self.raised;
        visuals.window_stroke = Stroke::new(1.0, self.border);
        visuals.selection.bg_fill = self.selected;
        visuals.selection.stroke.color = self.accent;
        visuals.weak_text_color = Some(self.weak);
        visuals.hyperlink_color = self.accent;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = self.border;
        let states = [
            (&mut widgets.noninteractive, self.pane),
            (&mut widgets.inactive, self.raised),
            (&mut widgets.hovered, self.border),
            (&mut widgets.active, self.selected),
            (&mut widgets.open, self.border),
        ];
        for (state, fill) in states {
            state.weak_bg_fill = fill;
            state.fg_stroke.color = self.text;
            state.corner_radius = 4.into();
            state.expansion = 0.0;
        }
        visuals
    }
}

fn along(gradient: &colorous::Gradient, [low, high]: [f64; 2], share: f32) -> Color32 {
    let colour = gradient.eval_continuous(low + (high - low) * f64::from(share.clamp(0.0, 1.0)));
    Color32::from_rgb(colour.r, colour.g, colour.b)
}
