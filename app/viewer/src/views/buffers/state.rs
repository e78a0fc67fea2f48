//! What the user has chosen in the buffers view.

use lanescope_analysis::views::Moment;

use crate::state::ViewState;
use crate::view_kit::Form;
use crate::widgets::camera::Camera;

#[derive(Clone, Default)]
pub struct BuffersState {
    /// None for the selected element's buffer, or else the first output.
    pub name: Option<String>,
    pub moment: Moment,
    /// None for the one that suits the buffer.
    pub form: Option<Form>,
    /// Which of an element's numbers the heatmap shows.
    pub component: usize,
    /// Elements in a row. None for the natural length.
    pub width: Option<u64>,
    pub camera: Camera,
    /// By side: the element that the table last scrolled to.
    pub scrolled_to: [Option<u64>; 2],
}

impl ViewState for BuffersState {
    fn forget_scrolling(&mut self) {
        self.scrolled_to = [None; 2];
    }
}
