//! The fonts that are built in.

use eframe::egui::{Context, FontData, FontDefinitions, FontFamily, FontId};

use super::sizes::BODY;

const REGULAR: &[u8] = include_bytes!("../../../../assets/fonts/Inter-Regular.otf");
const STRONG: &[u8] = include_bytes!("../../../../assets/fonts/Inter-SemiBold.otf");

/// Every font that is built in, egui's own too.
pub fn font_files() -> Vec<Vec<u8>> {
    let egui = FontDefinitions::default().font_data.into_values().map(|data| data.bytes().to_vec());
    [REGULAR, STRONG].map(<[u8]>::to_vec).into_iter().chain(egui).collect()
}

pub fn text(size: f32) -> FontId {
    FontId::proportional(size)
}

pub fn strong(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("strong".into()))
}

pub fn code(size: f32) -> FontId {
    FontId::monospace(size - 1.0)
}

pub fn install(ctx: &Context) {
    let mut fonts = FontDefinitions::default();
    let plain = fonts.families[&FontFamily::Proportional].clone();
    let fixed = fonts.families[&FontFamily::Monospace].clone();
    let built_in = [
        (FontFamily::Proportional, "inter", REGULAR),
        (strong(BODY).family, "inter-strong", STRONG),
    ];
    for (family, name, bytes) in built_in {
        fonts.font_data.insert(name.to_owned(), FontData::from_static(bytes).into());
        // The fixed font has the shapes and arrows that Inter lacks.
        fonts
            .families
            .insert(family, [&[name.to_owned()], &plain[..1], &fixed[..1], &plain[1..]].concat());
    }
    ctx.set_fonts(fonts);
}
