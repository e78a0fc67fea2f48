//! Every colour, font and spacing.

mod fonts;
mod mode;
mod palette;
mod sizes;

use std::sync::{Arc, LazyLock};

use eframe::egui::epaint::text::{FallbackRequest, FontProvider};
use eframe::egui::{self, Context, TextStyle, Visuals, vec2};
use egui_system_font_provider::SystemFontProvider;

use palette::{DARK, LIGHT};

pub use fonts::{code, font_files, strong, text};
pub use mode::Theme;
pub use palette::Palette;
pub use sizes::{BODY, GAP, SMALL};

pub fn install(ctx: &Context) {
    fonts::install(ctx);
    // Listing the system's fonts is slow, so it waits until the built-in fonts lack a character.
    static SYSTEM: LazyLock<SystemFontProvider> = LazyLock::new(SystemFontProvider::new);
    ctx.add_font_provider(Arc::new(|request: &FallbackRequest| SYSTEM.font_for(request)));
    ctx.set_visuals_of(egui::Theme::Light, LIGHT.visuals(Visuals::light()));
    ctx.set_visuals_of(egui::Theme::Dark, DARK.visuals(Visuals::dark()));
    ctx.all_styles_mut(|style| {
        style.text_styles = [
            (TextStyle::Small, text(SMALL)),
            (TextStyle::Body, text(BODY)),
            (TextStyle::Button, text(BODY)),
            (TextStyle::Heading, text(20.0)),
            (TextStyle::Monospace, code(BODY)),
        ]
        .into();
        style.spacing.item_spacing = vec2(GAP, GAP / 2.0);
        style.spacing.button_padding = vec2(GAP, 3.0);
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.15;
        style.interaction.show_tooltips_only_when_still = false;
    });
}
