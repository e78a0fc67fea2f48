//! Pieces that several views are made of.

pub mod heatmap;
pub mod legend;
pub mod pane;
pub mod plane;
pub mod text;
