//! Safe wrappers for the OpenCL calls that a recording makes.

pub mod arguments;
pub mod constants;
pub mod device;
pub mod enqueue;
mod image;
pub mod installed;
pub mod macros;
pub mod precompile;
pub mod preload;
mod short_header;
pub mod status;
pub mod vendor;
