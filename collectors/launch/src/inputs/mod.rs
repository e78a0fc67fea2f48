//! The bytes that each argument starts with, from the launch file and the kernel's signature.

mod arguments;
mod arrange;
mod buffer;
mod components;
mod data_file;
mod expected;
mod fill;
mod image;
mod image_format;
mod input;
mod npy;
mod numbers;
mod sampler;
mod sharing;
mod text_array;

pub use arguments::{buffer_bytes, make};
pub use components::components;
pub use expected::{Expected, expectations};
pub use image_format::{ChannelOrder, ChannelType, ImageKind, ImageLayout};
pub use input::{DeviceLimits, Input, Placement};
pub use npy::write_npy;
pub use numbers::RAW_PREFIX;
pub use sampler::{Addressing, Filtering, Sampler};
pub use sharing::{aliases, merge_overlaps};
