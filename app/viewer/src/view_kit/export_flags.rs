//! The flags of `export` that set a view's own state, and not the selection.

use lanescope_analysis::views::{Moment, Traffic};

/// How the buffers view shows a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Form {
    Heatmap,
    Table,
    Image,
}

lanescope_trace::name_methods!(Form);

pub struct ExportFlags<'a> {
    /// The buffer or array that `--buffer` or `--element` names.
    pub buffer: Option<&'a str>,
    pub traffic: Option<Traffic>,
    pub over_time: bool,
    pub moment: Option<Moment>,
    pub form: Option<Form>,
    /// The array whose snapshots `--value` names.
    pub snapshot: Option<&'a str>,
    /// Whether `--item` is given without `--element`.
    pub is_about_item: bool,
    /// The start and end of a part of the timeline, in nanoseconds.
    pub time: Option<[f64; 2]>,
    pub map: &'a [String],
    pub axis: Option<&'a str>,
    pub plot: Option<&'a str>,
}
