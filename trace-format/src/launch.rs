use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Damage, ensure};
use crate::{
    Access, Address, Alias, Attachment, Code, Component, Fault, FaultKind, Geometry, Layout,
    Location, Object, ObjectId, Recipe, Site, SiteId, Space, Step, Steps, name_methods,
};

/// One traced run of a kernel.
#[derive(Debug)]
#[non_exhaustive]
pub struct Launch {
    pub info: LaunchInfo,
    pub sources: Vec<Source>,
    pub sites: Vec<Site>,
    pub objects: Vec<Object>,
    pub steps: Steps,
    /// For a captured launch: its launch file, and then the files which that names.
    pub attachments: Vec<Attachment>,
}

impl Launch {
    pub fn new(
        info: LaunchInfo,
        sources: Vec<Source>,
        sites: Vec<Site>,
        objects: Vec<Object>,
        steps: Steps,
    ) -> Self {
        Self { info, sources, sites, objects, steps, attachments: Vec::new() }
    }

    /// The variant's name, or else the kernel's.
    pub fn name(&self) -> &str {
        self.info.variant.as_deref().unwrap_or(&self.info.kernel)
    }

    #[inline]
    pub fn site(&self, id: SiteId) -> &Site {
        &self.sites[id.index()]
    }

    #[inline]
    pub fn object(&self, id: ObjectId) -> Option<&Object> {
        self.objects.get(usize::from(id.0))
    }

    pub fn source(&self, at: Location) -> &Source {
        &self.sources[at.file.0 as usize]
    }

    /// Where a source was when the launch was recorded, if the trace says.
    pub fn path_of(&self, source: &Source) -> Option<std::path::PathBuf> {
        Some(self.info.recipe.as_ref()?.file.parent()?.join(&source.name))
    }

    /// The name of the phase that a step is in.
    pub fn phase(&self, step: Step) -> Option<&str> {
        Some(&self.info.phases[usize::from(step.phase).checked_sub(1)?])
    }

    pub fn is_sampled(&self) -> bool {
        (self.steps.groups().len() as u64) < self.info.geometry.group_count()
    }

    fn validate_faults(&self) -> Result<(), Damage> {
        let geometry = &self.info.geometry;
        let is_there = |at: Location| (at.file.0 as usize) < self.sources.len();
        let is_item = |&item: &u32| (item as usize) < geometry.items();
        let is_sound = |fault: &Fault| {
            let has_sound_facts = match &fault.kind {
                FaultKind::NonFinite { stored_at, .. } => is_there(*stored_at),
                FaultKind::EndlessLoop { items, .. } => items.iter().all(is_item),
                FaultKind::WrongOutput { mismatch, .. } => {
                    self.object(mismatch.object).is_some_and(|own| mismatch.offset < own.bytes)
                }
                _ => true,
            };
            has_sound_facts
                && is_there(fault.at)
                && is_item(&fault.item)
                && u64::from(fault.group) < geometry.group_count()
        };
        ensure(
            self.info.faults.iter().all(is_sound),
            "a fault names a file or an item that is missing",
        )
    }

    /// Checks every index that a reader will follow.
    pub(crate) fn validate(&self) -> Result<(), Damage> {
        let places = self.sites.iter().map(|site| site.at);
        let mut places = places.chain(self.info.gaps.iter().map(|gap| gap.at));
        ensure(
            !self.sources.is_empty() && places.all(|at| (at.file.0 as usize) < self.sources.len()),
            "a site lies in a source file that is missing",
        )?;
        ensure(
            self.sites.iter().filter_map(Site::access).all(|own| own.span <= Access::MAX_SPAN),
            "an access is impossibly wide",
        )?;
        ensure(
            self.sites.iter().filter_map(Site::access).all(Access::is_sound),
            "an access's `components` do not divide its `span`",
        )?;
        ensure(
            self.objects.iter().all(|object| object.bytes <= Address::REACH as u64),
            "an object is larger than addresses reach",
        )?;
        let mut feeds = self.sites.iter().flat_map(|site| site.feeds.iter().flatten());
        ensure(
            feeds.all(|feed| feed.from.index() < self.sites.len()),
            "a store is fed by a site that is missing",
        )?;
        let mut pointees = self.info.parameters.iter().filter_map(|parameter| parameter.object);
        ensure(pointees.all(|id| self.object(id).is_some()), "a parameter's object is missing")?;
        ensure(self.objects.len() <= ObjectId::UNNAMED.0.into(), "there are too many objects")?;
        ensure(
            self.attachments.iter().all(|attachment| Attachment::is_safe_name(&attachment.name)),
            "an attachment's name is not a plain file name",
        )?;
        let mut code = self.info.code.iter();
        code.try_for_each(|code| code.validate(self.sites.len(), self.sources.len()))?;
        self.info.index_space().validate()?;
        self.validate_faults()?;
        let aliases = &self.info.aliases;
        let mut named = (aliases.iter().flat_map(|alias| [alias.object, alias.memory]))
            .chain(self.info.layouts.iter().map(|layout| layout.object))
            .chain(self.sites.iter().filter_map(|site| site.image));
        ensure(
            named.all(|id| self.object(id).is_some())
                && aliases.iter().all(|alias| alias.offset < Address::REACH as u64),
            "an alias, a layout or a site names an object that is missing",
        )?;
        self.steps.validate(&self.info.geometry, self.info.phases.len(), self.sites.len())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Source {
    /// The file's name, for display only. Sites refer to a source by its index.
    pub name: String,
    #[serde(skip)]
    pub text: String,
    /// First and last lines of what this launch does not use: other kernels, and the branches of
    /// `#if`s that were not taken.
    pub unused: Vec<[u32; 2]>,
}

impl Source {
    pub fn new(name: String, text: String) -> Self {
        Self { name, text, unused: Vec::new() }
    }

    pub fn is_used(&self, line: u32) -> bool {
        !self.unused.iter().any(|&[first, last]| (first..=last).contains(&line))
    }
}

/// The part of a launch that the manifest holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LaunchInfo {
    pub kernel: String,
    pub variant: Option<String>,
    pub device: String,
    pub options: String,
    pub params: BTreeMap<String, String>,
    pub defines: BTreeMap<String, String>,
    #[serde(flatten)]
    pub geometry: Geometry,
    /// The times of the uninstrumented kernel. `None` if it was unsafe to run.
    pub timing: Option<Timing>,
    /// Whether the instrumented run's outputs equal the plain run's, if that can be told.
    pub verified: Option<bool>,
    /// Why `verified` is not true.
    pub unverified_because: Option<String>,
    /// How many groups failed a bounds check, a barrier or an assertion, but were not recorded.
    pub unrecorded_faulty_groups: u64,
    /// Names of phases. A step's phase counts from 1; 0 is outside any.
    pub phases: Vec<String>,
    pub gaps: Vec<Gap>,
    /// Arguments that share memory with another.
    pub aliased: Vec<String>,
    /// Arguments of a captured launch whose contents are not among its attachments.
    pub omitted_inputs: Vec<String>,
    /// The kernel's signature.
    #[serde(default)]
    pub parameters: Vec<Parameter>,
    /// The global size, if the last groups are smaller than the others. Read it with
    /// [`Self::index_space`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uneven_global: Option<[u64; 3]>,
    /// Why the chosen device could not run the instrumented kernel, if `device` ran it instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fallback: Option<String>,
    /// The spaces that had no room for the scratch memory that out-of-bounds accesses normally go
    /// to. There, such an access went to the start of its array.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsuppressed: Vec<Space>,
    /// What else was unusual about the recording, as sentences.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Whether `device` is a GPU. None in a trace that does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is_gpu: Option<bool>,
    /// Whether only the recorded groups were run, so that the outputs are unknown.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sample_only: bool,
    /// Whether it is such a sample, shown while the whole launch runs.
    #[serde(skip)]
    pub is_preview: bool,
    /// For the groups that were cut: how many events they kept, and how many they had.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut_events: Option<[u64; 2]>,
    /// None if clang could not compile the kernel for a GPU, or the trace does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    /// What the kernel is written in.
    #[serde(default, skip_serializing_if = "Language::is_opencl")]
    pub language: Language,
    /// The lanes in a warp, if what the kernel computes may depend on that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warp: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<Fault>,
    /// Where the `aliased` arguments lie. Empty in a trace of format 1.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<Alias>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub layouts: Vec<Layout>,
    /// The arguments that are passed by value, as a launch file would give them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub arguments: BTreeMap<String, String>,
    /// Whether `verified` is true only up to the rounding that relaxed maths allows.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rounds_differently: bool,
    /// Whether the sizes and arguments were guessed from the kernel.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_guessed: bool,
    /// The buffers that hold what their `expect` says.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub as_expected: Vec<String>,
    /// By the name of a buffer of structs or 3-vectors: the numbers in each element.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub components: BTreeMap<String, Vec<Component>>,
    /// None for a captured launch, whose attachments serve instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recipe: Option<Recipe>,
}

impl LaunchInfo {
    /// Whether the kernel was stopped in a loop after a time-out, so that the trace is only its beginning.
    pub fn was_stopped(&self) -> bool {
        self.faults.iter().any(|fault| matches!(fault.kind, FaultKind::EndlessLoop { .. }))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Language {
    Cuda,
    Hip,
    #[default]
    #[serde(other)]
    OpenCl,
}

impl Language {
    /// By a file's extension.
    pub fn of_file(path: &std::path::Path) -> Self {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("cu" | "cuh") => Self::Cuda,
            Some("hip") => Self::Hip,
            _ => Self::OpenCl,
        }
    }

    /// Whether the file's extension is that of a kernel, in any language.
    pub fn is_source_file(path: &std::path::Path) -> bool {
        !Self::of_file(path).is_opencl()
            || path.extension().is_some_and(|own| own.eq_ignore_ascii_case("cl"))
    }

    pub fn is_opencl(&self) -> bool {
        *self == Self::OpenCl
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    /// What it points to.
    pub object: Option<ObjectId>,
    /// Whether its type forbids writing there.
    pub read_only: bool,
    /// Whether its value, or what it points to, may change which addresses the kernel touches.
    pub steers: bool,
}

/// A place whose work is missing from the steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub at: Location,
    pub reason: GapReason,
    pub what: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Serialize, serde::Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum GapReason {
    /// The instrumenter cannot see what it does, as with inline assembly.
    Untraceable,
    /// Items left this loop early, because they had gone out of bounds too often.
    Abandoned,
    /// A `record` annotation leaves something out.
    Narrowed,
    /// As `Narrowed`, and stores to local memory may be among what is left out.
    NarrowedLocal,
}

name_methods!(GapReason);

/// Device times of repeated runs after a warm-up, in rising order. Never empty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<u64>")]
pub struct Timing(Vec<u64>);

impl TryFrom<Vec<u64>> for Timing {
    type Error = &'static str;

    fn try_from(mut runs_ns: Vec<u64>) -> Result<Self, Self::Error> {
        runs_ns.sort_unstable();
        if runs_ns.is_empty() { Err("a timing has no runs") } else { Ok(Self(runs_ns)) }
    }
}

impl Timing {
    pub fn runs_ns(&self) -> &[u64] {
        &self.0
    }

    pub fn median_ns(&self) -> u64 {
        self.0[(self.0.len() - 1) / 2].midpoint(self.0[self.0.len() / 2])
    }

    pub fn min_ns(&self) -> u64 {
        self.0[0]
    }

    pub fn max_ns(&self) -> u64 {
        self.0[self.0.len() - 1]
    }
}
