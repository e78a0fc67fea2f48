//! Linked views of a trace. They draw what `lanescope-analysis` computes, in a window or into a
//! picture, through the same code.
//!
//! The modules below are layers, and each imports only those before it. To add a view, see
//! `views/mod.rs`.

mod error;
mod file_format;
mod opened;

mod host;

// Work on other threads, and the panics in it.
mod background;

// Colours, fonts, and drawing code that knows nothing of what is open.
mod theme;
mod widgets;

// What is open and selected, and how the user has arranged the views.
mod state;

// Results that several views share.
mod queries;

// What a view is, and the parts that views are built from.
mod view_kit;

// One file or folder for each view, and then the `View` enum that lists them.
mod views;

mod view_list;

// The state together with the current view, and the operations that change it.
mod workspace;

// What menus and keys can do, and recording again whenever a file is saved.
mod commands;
mod live;

// The bars around the current view.
mod frame;

mod export;
mod window;

pub use error::Error;
pub use export::{Picture, SIDES, adapter_name, export};
pub use host::{Example, Host, Plan};
pub use opened::Opened;
pub use theme::Theme;
pub use view_kit::Form;
pub use view_list::View;
pub use window::{Viewer, run};
