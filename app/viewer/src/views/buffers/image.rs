//! A buffer as a picture: grey, or in colour if its elements have three or four numbers.

use std::sync::Arc;

use eframe::egui::{Color32, ColorImage, Context, Id, TextureHandle, TextureOptions};
use lanescope_analysis::views::BufferValues;
use lanescope_trace::Scalar;

use crate::widgets::scale::union_of;

/// A larger picture is sampled.
const MOST_SIDE: u64 = 2048;

/// Returns the picture, and the values that are black and white in it.
pub fn pixels(values: &BufferValues, size: [u64; 2]) -> (Arc<ColorImage>, [f64; 2]) {
    let channels = if values.components.len() >= 3 { [0, 1, 2] } else { [0; 3] };
    let all =
        (0..values.elements).flat_map(|element| channels.map(|own| values.value(element, own)));
    let range = union_of(all.map(|own| own.is_finite().then_some([own; 2]))).unwrap_or_default();
    let [low, high] = match values.components[0].scalar {
        _ if values.is_difference() => range,
        Scalar::UChar => [0.0, 255.0],
        scalar if scalar.is_float() && range[0] >= 0.0 && (0.1..=1.0).contains(&range[1]) => {
            [0.0, 1.0]
        }
        _ => range,
    };
    let [across, down] = size.map(|side| side.clamp(1, MOST_SIDE));
    let pixel = |index: u64| {
        let element = index / across * size[1] / down * size[0] + index % across * size[0] / across;
        let [r, g, b] = channels
            .map(|own| (255.0 * (values.value(element, own) - low) / (high - low)).round() as u8);
        if element < values.elements { Color32::from_rgb(r, g, b) } else { Color32::TRANSPARENT }
    };
    let image =
        ColorImage::new([across as usize, down as usize], (0..across * down).map(pixel).collect());
    (Arc::new(image), [low, high])
}

/// The context keeps one texture for each side, since a picture is drawn with a context of its own.
pub fn texture(ctx: &Context, side: usize, image: &Arc<ColorImage>) -> TextureHandle {
    let id = Id::unique("buffer image").with(side);
    let known = ctx.data(|data| data.get_temp::<(Arc<ColorImage>, TextureHandle)>(id));
    known.filter(|(own, _)| Arc::ptr_eq(own, image)).map(|(_, texture)| texture).unwrap_or_else(
        || {
            let texture = ctx.load_texture("buffer", image.clone(), TextureOptions::NEAREST);
            ctx.data_mut(|data| data.insert_temp(id, (image.clone(), texture.clone())));
            texture
        },
    )
}
