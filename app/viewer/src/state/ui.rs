//! How the user has arranged the views. A and B share it.

use super::figure::Figure;
use super::layout::Layout;
use super::view_state::{ViewState, ViewStates};

#[derive(Clone, Default)]
pub struct UiState {
    pub layout: Layout,
    /// Whether views that can do so show B minus A, in place of both launches.
    pub shows_difference: bool,
    /// Whether listings show each line's estimated time, in place of the metric.
    pub shows_time: bool,
    /// The text in the filter's field, which may not be applied yet.
    pub filter_draft: String,
    /// Why the filter could not be applied.
    pub filter_error: Option<String>,
    pub figure: Figure,
    pub views: ViewStates,
}

impl UiState {
    pub fn view<T: ViewState>(&mut self) -> &mut T {
        self.views.get()
    }
}
