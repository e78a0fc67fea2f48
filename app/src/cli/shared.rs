//! Flags that several commands share.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use lanescope_analysis::compare::Tolerance;
use lanescope_analysis::{Model, ModelError};
use lanescope_opencl::{Groups, Job};
use lanescope_trace::Launch;

use super::values::{groups, non_negative};

#[derive(Args)]
pub struct JobFlags {
    /// How many work-groups to record [default: as many as --budget allows]
    #[arg(long, value_name = "all|COUNT", value_parser = groups)]
    pub groups: Option<Groups>,
    /// Record only an even sample of the groups if there are more events (accesses, branches and
    /// barriers) than this
    #[arg(long, value_name = "EVENTS", default_value_t = Job::DEFAULT_BUDGET, conflicts_with = "groups")]
    pub budget: u64,
    /// Keep at most this many events of any one group
    #[arg(long, value_name = "EVENTS", default_value_t = Job::DEFAULT_GROUP_LIMIT, value_parser = clap::value_parser!(u64).range(1..))]
    pub group_limit: u64,
    /// The device to run on: an index, gpu, cpu, or part of a name [default: the recorded
    /// program's, or else a GPU if there is one]
    #[arg(long, value_name = "D")]
    pub device: Option<String>,
    /// Stop a kernel that runs for longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = Job::DEFAULT_TIMEOUT, value_parser = non_negative)]
    pub timeout: f64,
}

impl JobFlags {
    pub fn job(&self, launch_file: PathBuf) -> Job {
        let mut job = Job::new(launch_file);
        job.groups = self.groups.unwrap_or(Groups::Budget(self.budget));
        job.group_limit = self.group_limit;
        job.timeout = self.timeout;
        job.keeps_endless = true;
        job.device = self.device.clone();
        job
    }
}

#[derive(Args)]
pub struct ModelChoice {
    /// The GPU or family to count and estimate for, as `lanescope models` lists them, or a model
    /// file [default: the GPU that recorded the trace, or else nvidia]
    #[arg(long, value_name = "M")]
    model: Option<String>,
}

impl ModelChoice {
    pub fn find<'a>(
        &self,
        launches: impl IntoIterator<Item = &'a Arc<Launch>>,
    ) -> Result<Arc<Model>, ModelError> {
        self.model.as_deref().map_or_else(|| Ok(Model::for_launches(launches)), Model::find)
    }
}

#[derive(Args)]
pub struct ToleranceFlags {
    /// Relative tolerance when comparing floating-point outputs
    #[arg(long, default_value_t = Tolerance::DEFAULT.relative, value_parser = non_negative)]
    pub rtol: f64,
    /// Absolute tolerance when comparing floating-point outputs
    #[arg(long, default_value_t = Tolerance::DEFAULT.absolute, value_parser = non_negative)]
    pub atol: f64,
}
