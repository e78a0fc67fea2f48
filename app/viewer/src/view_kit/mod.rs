//! What a view is, what it draws from, and parts that several views use. Start with [`Descriptor`].

mod action;
pub mod card;
pub mod code_line;
pub mod describe;
mod descriptor;
mod export_flags;
pub mod highlight;
pub mod line_heat;
pub mod run_status;
mod scene;

pub use action::ViewAction;
pub use descriptor::{Descriptor, Draw, PaneRects, Subject, Tab};
pub use export_flags::{ExportFlags, Form};
pub use scene::{PaneHeading, Scene};
