//! The bytes that each argument starts with, from the launch file and the kernel's signature.

mod arguments;
mod buffer;
mod fill;
mod image;
mod image_format;
mod input;
mod npy;
mod numbers;
mod sampler;
mod sharing;

pub use arguments::make;
pub use image_format::{ChannelOrder, ChannelType, ImageKind, ImageLayout};
pub use input::{DeviceLimits, Input, Placement};
pub use npy::write_npy;
pub use numbers::RAW_PREFIX;
pub use sampler::{Addressing, Filtering, Sampler};
pub use sharing::{aliases, merge_overlaps};
