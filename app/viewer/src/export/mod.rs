//! Saves a view as a picture, drawn by the window's own code, or as a table.

mod caption;
mod device_loss;
mod drawing;
mod flags;
mod page;
mod pdf;
mod picture;
mod raster;
mod save;
mod settings;
mod svg;

pub use device_loss::exit_on_device_loss;
pub use picture::Picture;
pub use raster::{TEXTURE_FORMAT, adapter_name};
pub use save::{export, pixels, save};
pub use settings::{RenderSettings, SIDES};
