//! The layout and initial contents of an image.

use lanescope_trace::Scalar;
use strum::VariantArray;

use super::fill::{FILL_KEYS, fill};
use super::image_format::{ChannelOrder, ChannelType, ImageKind, ImageLayout};
use super::input::checked_size;
use super::npy::{self, Array};
use crate::Error;
use crate::file::{LaunchSpec, Setting};

struct Pixels {
    /// In NumPy's order: the width comes last, or else just before the channels.
    shape: Vec<u64>,
    channel_type: ChannelType,
    bytes: Vec<u8>,
}

/// `name` and `type_name` are the parameter's, and `limit` is in bytes.
pub fn contents(
    spec: &LaunchSpec,
    name: &str,
    setting: &Setting,
    type_name: &str,
    limit: u64,
) -> Result<(ImageLayout, Vec<u8>), Error> {
    let unsupported = |_| setting.error(format!("a launch file cannot make an `{type_name}`"));
    let kind: ImageKind = type_name.parse().map_err(unsupported)?;
    let axes = kind.axes();
    let file = setting.table()?.get("file");
    let keys = setting.table_with_keys(&match file {
        Some(_) => vec!["file", "type", "order"],
        None => [axes, &["file", "type", "order", "channels"], &FILL_KEYS].concat(),
    })?;
    let given_type: Option<ChannelType> = keys.get("type").map(Setting::choice).transpose()?;
    let given_order = keys.get("order").map(Setting::choice).transpose()?;
    let Pixels { shape, channel_type, bytes } = match file {
        Some(file) => read_pixels(spec, file, given_type)?,
        None => {
            let shape = given_shape(spec, setting, axes, given_order)?;
            let channel_type = given_type.unwrap_or_default();
            let scalar = channel_type.scalar();
            let size = shape
                .iter()
                .fold(scalar.bytes() as u128, |bytes, &extent| bytes.saturating_mul(extent.into()));
            let mut bytes = vec![0; checked_size(setting, size, limit)?];
            fill(spec, name, keys, &[(0, scalar)], scalar.bytes(), &mut bytes)?;
            Pixels { shape, channel_type, bytes }
        }
    };
    let order = channel_order(setting, &shape, axes.len(), given_order)?;
    let extents = shape[..axes.len()].iter().rev().map(|&extent| extent as usize).collect();
    let layout = ImageLayout { kind, order, channel_type, extents };
    if bytes.is_empty()
        || bytes.len() != layout.extents.iter().product::<usize>() * layout.pixel_bytes()
    {
        return Err(
            setting.error("the file does not hold one real number for each channel of each pixel")
        );
    }
    Ok((layout, bytes))
}

/// From `width`, `height` and the like, and `channels`.
fn given_shape(
    spec: &LaunchSpec,
    setting: &Setting,
    axes: &[&str],
    order: Option<ChannelOrder>,
) -> Result<Vec<u64>, Error> {
    let keys = setting.table()?;
    let extent = |&axis: &&str| {
        let missing = || setting.error(format!("an image needs `file`, or `{axis}`"));
        spec.count(keys.get(axis).ok_or_else(missing)?, 1)
    };
    let mut shape = axes.iter().rev().map(extent).collect::<Result<Vec<_>, _>>()?;
    let default_channels = order.map_or(4, ChannelOrder::channels) as u64;
    shape.push(
        keys.get("channels").map_or(Ok(default_channels), |channels| spec.count(channels, 1))?,
    );
    Ok(shape)
}

/// The `given` order or else the default one, if that has as many channels as `shape`.
fn channel_order(
    setting: &Setting,
    shape: &[u64],
    axes: usize,
    given: Option<ChannelOrder>,
) -> Result<ChannelOrder, Error> {
    let channels = match shape.get(axes..) {
        Some([]) => 1,
        Some(&[channels]) => channels as usize,
        _ => 0,
    };
    let candidates = if given.is_some() { given.as_slice() } else { ChannelOrder::VARIANTS };
    candidates.iter().copied().find(|order| order.channels() == channels).ok_or_else(|| {
        let wanted = given.map_or("1, 2 or 4".to_owned(), |order| order.channels().to_string());
        setting
            .error(format!("expected {axes} extents and then {wanted} channels, and got {shape:?}"))
    })
}

fn read_pixels(
    spec: &LaunchSpec,
    file: &Setting,
    given: Option<ChannelType>,
) -> Result<Pixels, Error> {
    let path = spec.folder.join(file.text()?);
    let unusable = |cause: String| file.error(format!("cannot use {}: {cause}", path.display()));
    let bytes = std::fs::read(&path).map_err(|cause| unusable(cause.to_string()))?;
    let array = match bytes.starts_with(npy::MAGIC) {
        true => Array::parse(&bytes),
        false => read_png(&bytes, given.map(ChannelType::scalar)),
    };
    let array = array.map_err(unusable)?;
    let of_file = ChannelType::VARIANTS.iter().find(|ty| Some(ty.scalar()) == array.scalar);
    let channel_type = given.or(of_file.copied()).unwrap_or_default();
    let shape = array.shape.clone();
    Ok(Pixels {
        shape,
        channel_type,
        bytes: array.convert(channel_type.scalar()).map_err(unusable)?,
    })
}

/// Reads a PNG as RGBA. If floats are `wanted`, they run from 0 to 1.
fn read_png(file: &[u8], wanted: Option<Scalar>) -> Result<Array, String> {
    let picture = image::load_from_memory(file)
        .map_err(|cause| format!("an image takes a PNG or a .npy file ({cause})"))?;
    let shape = vec![picture.height().into(), picture.width().into(), 4];
    let (scalar, bytes) = match wanted {
        Some(scalar) if scalar.is_float() => {
            (Scalar::Float, bytemuck::cast_slice(&picture.into_rgba32f()).to_vec())
        }
        Some(Scalar::UShort) => {
            (Scalar::UShort, bytemuck::cast_slice(&picture.into_rgba16()).to_vec())
        }
        _ => (Scalar::UChar, picture.into_rgba8().into_raw()),
    };
    Ok(Array::of(scalar, shape, bytes))
}
