//! Everything in the window but its dialogs: the bars, and the current view between them.

mod current_view;
mod live_bar;
mod menu_bar;
mod playback_bar;
mod quick_open;
mod recording_error;
mod run_line;
mod selection_bar;
mod start;
mod verdict;
mod whole;

pub use current_view::show_current_view;
pub use playback_bar::filter_id;
pub use quick_open::QuickOpen;
pub use whole::show;
