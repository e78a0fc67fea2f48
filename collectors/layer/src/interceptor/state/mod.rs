//! What the layer knows of its process. Nothing here calls the driver, so all of it may be used
//! under the lock.

pub mod kernels;
mod log;
pub mod memories;
pub mod process;
pub mod programs;
pub mod queues;
pub mod reads;
pub mod settings;
pub mod writes;
