//! The commands and their flags. Users' scripts depend on them, so never rename or remove one.

mod export;
mod import;
mod record;
mod shared;
mod sweep;
mod values;

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{ArgAction, Args, Parser, Subcommand};
use lanescope_analysis::Breakdown;
use lanescope_analysis::compare::Mapping;

use crate::examples::EXAMPLES;
use shared::{JobFlags, ModelChoice, ToleranceFlags};
use values::{assignment, group_size, kinds, named, percentage};

pub use export::Export;
pub use import::Import;
pub use record::{Extract, Record};
pub use sweep::Sweep;

const USAGE: &str = "lanescope [-v] [TRACE]...\n       lanescope [-v] <COMMAND>";

const EXAMPLE_USES: &str = "\
Examples:
  lanescope demo
  lanescope kernel.cl
  lanescope init kernel.cl
  lanescope record -o program.lanes -- ./program
  lanescope extract program.lanes@Xgemm -o gemm
  lanescope import rank0.json.gz rank1.json.gz -o training.lanes
  lanescope run transpose.toml --open
  lanescope report transpose.lanes@tiled
  lanescope compare transpose.lanes@tiled transpose.lanes@padded
  lanescope export transpose.lanes@tiled --view banks -o banks.png

TRACE@NAME selects one launch of a trace, by its variant, its kernel or its index from 0.";

#[derive(Parser)]
#[command(version, about, after_help = EXAMPLE_USES, override_usage = USAGE)]
pub struct Cli {
    /// Open a trace in the viewer, or two side by side. A kernel or a launch file is recorded again on
    /// every save, and compared with its first run or with a trace that is named before it
    #[arg(value_name = "TRACE", num_args = 0..=2)]
    pub traces: Vec<String>,
    /// Which kernel of a .cl, .cu or .hip file to open [default: the first]
    #[arg(long, value_name = "NAME", requires = "traces")]
    pub kernel: Option<String>,
    /// Log each stage and its time on standard error; -vv adds details [env: LANESCOPE_LOG=info|debug]
    #[arg(short, long, global = true, action = ArgAction::Count, display_order = 100)]
    pub verbose: u8,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
#[expect(clippy::large_enum_variant, reason = "a run of the program has only one")]
pub enum Command {
    /// Record a built-in example and open it
    Demo(Demo),
    /// Run a kernel, as a launch file describes it or as guessed, and write its trace
    Run(Run),
    /// Guess a kernel's sizes and arguments, and write them as a launch file
    Init(Init),
    /// Run an unmodified OpenCL program, and record its timeline and its kernels
    Record(Record),
    /// Turn a launch that `record` captured into a launch file, with its sources and inputs
    Extract(Extract),
    /// Run a launch file for each combination of values and devices, and compare the results
    Sweep(Sweep),
    /// Convert other profilers' files into a trace, or merge the traces of several ranks
    Import(Import),
    /// Print how long each launch takes on a GPU, its findings and its metrics
    Report(Report),
    /// Show how launch B differs from launch A, or program B from program A
    Compare(Compare),
    /// Write a page or a picture, the timeline as Chrome JSON, or a table as Parquet
    Export(Export),
    /// Print a kernel's source with Lanescope's recording code added
    Instrument(Instrument),
    /// List the families and GPUs that --model takes
    Models {
        /// Print JSON instead of text
        #[arg(long)]
        json: bool,
    },
    /// Check what recording and drawing need, and say how to install what is missing
    Doctor,
    /// Print a shell's completion script
    Completions {
        /// The shell to print it for
        shell: clap_complete::Shell,
    },
    /// Write the man pages
    #[command(hide = true)]
    Man { folder: PathBuf },
    /// Make one OpenCL call, so that `doctor` can test the layer
    #[command(hide = true)]
    Probe,
    /// Run kernels for another Lanescope process, which survives if the driver crashes
    #[command(hide = true)]
    Worker,
}

#[derive(Args)]
pub struct Demo {
    /// Which example to record
    #[arg(default_value = EXAMPLES[0].name, value_parser = PossibleValuesParser::new(EXAMPLES.map(|example| example.name)))]
    pub example: String,
    /// Keep the kernel, its launch file and the trace in this folder [default without a display:
    /// lanescope-demo]
    #[arg(short, long, value_name = "FOLDER")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Run {
    /// The launch file: a kernel, its sizes and its arguments. For a .cl, .cu or .hip file, those are
    /// guessed
    #[arg(value_name = "LAUNCH.toml|KERNEL")]
    pub launch_file: PathBuf,
    /// Which kernel of a .cl, .cu or .hip file to run [default: the first]
    #[arg(long, value_name = "NAME")]
    pub kernel: Option<String>,
    /// Where to write the trace [default: the launch file's name with .lanes, in the current
    /// folder]
    #[arg(short, long, value_name = "TRACE")]
    pub output: Option<PathBuf>,
    /// Record only this variant; may be repeated
    #[arg(long, value_name = "NAME")]
    pub variant: Vec<String>,
    /// Override a param, a define or a scalar argument; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    #[command(flatten)]
    pub job: JobFlags,
    /// Run only the sampled groups, and not the plain kernel: enough for an estimate, and quick. The
    /// outputs are then unknown
    #[arg(long)]
    pub sample_only: bool,
    /// Open the trace in the viewer
    #[arg(long)]
    pub open: bool,
}

#[derive(Args)]
pub struct Init {
    /// A .cl, .cu or .hip file
    #[arg(value_name = "KERNEL")]
    pub source: PathBuf,
    /// Which of its kernels to launch [default: the first]
    #[arg(long, value_name = "NAME")]
    pub kernel: Option<String>,
    /// Where to write the launch file [default: the kernel's name with .toml, in the current folder]
    #[arg(short, long, value_name = "LAUNCH.toml")]
    pub output: Option<PathBuf>,
    /// The device for the trial runs [default: a GPU if there is one]
    #[arg(long, value_name = "D")]
    pub device: Option<String>,
}

#[derive(Args)]
pub struct Report {
    /// A trace, or one launch of it as TRACE@NAME
    pub trace: String,
    #[command(flatten)]
    pub model: ModelChoice,
    /// Print JSON instead of text
    #[arg(long)]
    pub json: bool,
    /// Print the findings as SARIF, for editors and pull requests
    #[arg(long, conflicts_with = "json")]
    pub sarif: bool,
    /// Show in full the findings that are worth under 5% of the time
    #[arg(long)]
    pub minor: bool,
    /// Also estimate each launch on every built-in GPU
    #[arg(long)]
    pub all_gpus: bool,
    /// Also list the metrics of each group or work-item
    #[arg(long, value_delimiter = ',', value_parser = named(Breakdown::ALL, Breakdown::name))]
    pub per: Vec<Breakdown>,
    /// Also list each command of a program, with the memory that it uses and the commands that it
    /// waits for
    #[arg(long, requires = "json")]
    pub per_command: bool,
    /// Exit with 1 if there is a finding of this kind; `bugs` means every kind of bug, and `any`
    /// every kind
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kinds())]
    pub fail_on: Vec<String>,
}

#[derive(Args)]
pub struct Compare {
    /// The baseline: a trace, or one launch of it as TRACE@NAME
    pub a: String,
    /// What to compare with A; may be left out if A holds exactly two launches
    pub b: Option<String>,
    #[command(flatten)]
    pub model: ModelChoice,
    /// Print JSON instead of text
    #[arg(long)]
    pub json: bool,
    /// Exit with 1 if B has different outputs, a new bug or kind of finding, or a cost metric over
    /// 1% higher
    #[arg(long)]
    pub fail_on_regression: bool,
    /// Exit with 1 if B is estimated to take over this much longer than A
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    pub fail_on_slowdown: Option<f64>,
    /// Also compare the estimates on every built-in GPU
    #[arg(long)]
    pub all_gpus: bool,
    /// When comparing programs, treat these kernels as one; `*` matches any text; may be repeated
    #[arg(long, value_name = "KERNEL,KERNEL=KERNEL")]
    pub map: Vec<Mapping>,
    #[command(flatten)]
    pub tolerance: ToleranceFlags,
}

#[derive(Args)]
pub struct Instrument {
    /// An OpenCL C file
    #[arg(value_name = "KERNEL.cl")]
    pub source: PathBuf,
    /// Instrument only this kernel and the functions that it calls [default: every kernel]
    #[arg(long, value_name = "NAME")]
    pub kernel: Option<String>,
    /// The device whose driver supplies the macros and must build the result [default: a GPU if
    /// there is one; clang alone if there is no device]
    #[arg(long, value_name = "D")]
    pub device: Option<String>,
    /// The work-group size, so that a GPU's compiler uses few enough registers for it
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = group_size)]
    pub local: Option<[u32; 3]>,
    /// OpenCL build options, such as -DN=64
    #[arg(last = true, value_name = "BUILD OPTIONS")]
    pub options: Vec<String>,
}
