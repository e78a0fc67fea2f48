//! The window: it draws a frame, and then does what the user asked for in it.

mod actions;
mod desktop;
mod dialogs;
mod edit_loop;
mod editor;
mod files;
mod outcome;
mod tasks;
mod typeahead;
mod viewer;

pub use desktop::run;
pub use viewer::Viewer;
