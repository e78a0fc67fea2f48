//! The flags of `export`.

use std::path::PathBuf;

use clap::Args;
use lanescope_analysis::Measure;
use lanescope_analysis::dataset::Table;
use lanescope_analysis::views::{Moment, Traffic};
use lanescope_viewer::{Form, Picture, SIDES, Theme, View};

use super::shared::ModelChoice;
use super::values::named;

const SELECTION: &str = "What to select in launch A [default: the worst finding]";
const MODES: &str = "What the view shows";

#[derive(Args)]
pub struct Export {
    /// A trace, or one launch of it as TRACE@NAME
    pub a: String,
    /// A second launch, to draw beside the first
    pub b: Option<String>,
    /// The view to write
    #[arg(long, value_name = "NAME", default_value = "overview", value_parser = named(View::ALL, View::name))]
    pub view: View,
    /// Write this table as Parquet, instead of a view
    #[arg(long, value_name = "NAME", conflicts_with = "view", value_parser = named(Table::ALL, Table::name))]
    pub table: Option<Table>,
    /// The file to write: a page with the whole result (html), a picture (png, svg, pdf), the view's
    /// numbers (csv), the timeline (json) or a table (parquet)
    #[arg(short, long, value_name = "FILE.html|png|svg|pdf|csv|json|parquet")]
    pub output: PathBuf,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1600x900", value_parser = size)]
    size: [u32; 2],
    /// The picture's colours
    #[arg(long, default_value = "light", value_parser = named(Theme::ALL, Theme::name))]
    theme: Theme,
    #[command(flatten)]
    pub model: ModelChoice,
    /// Draw the whole window, with its bars and side panes
    #[arg(long)]
    window: bool,
    /// Draw only the view's pane with this heading, such as Findings or 'Source diff'
    #[arg(long, value_name = "HEADING", conflicts_with = "window")]
    pane: Option<String>,
    /// A title for the picture or the page
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    /// What to call launch A
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    name_a: Option<String>,
    /// What to call launch B
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    name_b: Option<String>,

    /// Select this line of the kernel's file
    #[arg(long, help_heading = SELECTION)]
    line: Option<u32>,
    /// Select this work-group, by its linear id
    #[arg(long, help_heading = SELECTION)]
    group: Option<u32>,
    /// Select this warp of the group, counting from 0
    #[arg(long, help_heading = SELECTION)]
    warp: Option<usize>,
    /// Select this work-item of the group, by its linear id
    #[arg(long, help_heading = SELECTION)]
    item: Option<usize>,
    /// Put the cursor at this step of the group, counting from 0
    #[arg(long, help_heading = SELECTION)]
    step: Option<usize>,
    /// Select this element of a buffer or array, such as 'tile[3][0]'
    #[arg(long, help_heading = SELECTION)]
    element: Option<String>,
    /// Count only the work-items for which this holds, such as 'local_id.x < 16 && sum > 0'
    #[arg(long, value_name = "EXPRESSION", allow_hyphen_values = true, help_heading = SELECTION)]
    filter: Option<String>,

    /// The metric to colour by
    #[arg(long, value_parser = named(Measure::ALL, Measure::name), help_heading = MODES)]
    metric: Option<Measure>,
    /// Show this watch, snapshot, or branch or loop condition, spelt as in the kernel
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = MODES)]
    value: Option<String>,
    /// The buffer or array that the memory or buffers view shows
    #[arg(long, value_name = "NAME", help_heading = MODES)]
    buffer: Option<String>,
    /// Which accesses the memory view counts
    #[arg(long, value_parser = named(Traffic::ALL, Traffic::name), help_heading = MODES)]
    traffic: Option<Traffic>,
    /// Which contents the buffers view shows [default: after]
    #[arg(long, value_parser = named(Moment::ALL, Moment::name), help_heading = MODES)]
    moment: Option<Moment>,
    /// How the buffers view shows them [default: by the buffer]
    #[arg(long, value_parser = named(Form::ALL, Form::name), help_heading = MODES)]
    form: Option<Form>,
    /// Plot address against time in the memory view
    #[arg(long, conflicts_with_all = ["traffic", "difference"], help_heading = MODES)]
    over_time: bool,
    /// Show B minus A in the grid, banks, memory or buffers view
    #[arg(long, help_heading = MODES)]
    pub difference: bool,
    /// The part of the timeline to show, in milliseconds
    #[arg(long, value_name = "FROM..TO", value_parser = time_range, help_heading = MODES)]
    time: Option<[f64; 2]>,
    /// When comparing programs, treat these kernels as one, as `compare --map` does
    #[arg(long, value_name = "A,B=C", help_heading = MODES)]
    map: Vec<String>,
    /// The swept value to put on the horizontal axis
    #[arg(long, value_name = "NAME", help_heading = MODES)]
    axis: Option<String>,
    /// The metric to plot over the sweep, such as local.load.conflicts [default: time]
    #[arg(long, value_name = "METRIC", help_heading = MODES)]
    plot: Option<String>,
}

impl Export {
    pub fn picture(&self) -> Picture {
        let mut picture = Picture::new(self.view);
        picture.size = self.size;
        picture.theme = self.theme;
        picture.with_bars = self.window;
        picture.pane = self.pane.clone();
        picture.title = self.title.clone();
        picture.names = [self.name_a.clone(), self.name_b.clone()];
        picture.moment = self.moment;
        picture.form = self.form;
        picture.line = self.line;
        picture.group = self.group;
        picture.step = self.step;
        picture.warp = self.warp;
        picture.item = self.item;
        picture.element = self.element.clone();
        picture.filter = self.filter.clone();
        picture.measure = self.metric;
        picture.value = self.value.clone();
        picture.map = self.map.clone();
        picture.axis = self.axis.clone();
        picture.plot = self.plot.clone();
        picture.buffer = self.buffer.clone();
        picture.traffic = self.traffic;
        picture.over_time = self.over_time;
        picture.difference = self.difference;
        picture.time = self.time;
        picture
    }
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|pixels| SIDES.contains(pixels));
    let size = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or(format!("write WIDTHxHEIGHT, each from {} to {}", SIDES.start(), SIDES.end()))
}

/// Reads milliseconds, and returns nanoseconds.
fn time_range(text: &str) -> Result<[f64; 2], String> {
    let time = |text: &str| {
        text.trim().parse().ok().map(|time: f64| time * 1e6).filter(|time| time.is_finite())
    };
    let ends = text.split_once("..").and_then(|(from, to)| Some([time(from)?, time(to)?]));
    ends.filter(|[from, to]| from < to)
        .ok_or("write two times, the earlier first, as in 12..14.5".to_owned())
}
