//! A program's findings and its kernels' in one list, by the time that mending each would save.

mod stand_ins;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use lanescope_trace::Timeline;
use lanescope_trace::timeline::CommandKind;

use crate::program::{self, Program};
use crate::program_verdict::where_time_went;
use crate::schedule::names::quoted;
use crate::words::{about, counted, place};
use crate::{Analysis, Gpu, Kind, Model, in_language, is_gpu};
use stand_ins::StandIns;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ranking {
    /// Where the time went and what to try first, in a few sentences.
    pub verdict: String,
    /// Bugs first, and then by saving. Notes and minor findings are left out.
    pub entries: Vec<Entry>,
}

/// Where a finding is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// An index into the program's findings.
    Program(usize),
    /// Indices into the launches, and into that one's findings.
    Kernel { launch: usize, finding: usize },
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    pub source: Source,
    pub kind: Kind,
    /// Such as "`matmul` at matmul.cl:9". It is empty for a finding about the program.
    pub(crate) place: String,
    /// Over the whole program. It is estimated, and None for a finding that is not about time.
    pub(crate) saving_ns: Option<u64>,
    /// The GPU that the saving is for. None if it follows from measured times.
    pub(crate) model: Option<Arc<Model>>,
    /// For a kernel's finding: how many launches the saving is over.
    pub(crate) launches: u64,
    /// To go before "would save".
    remedy: String,
}

impl Entry {
    /// What mending it would save, as a sentence.
    pub fn describe_saving(&self) -> Option<String> {
        Some(format!("Mending it would save {}.", self.saving()?))
    }

    pub(crate) fn gpu(&self) -> Option<&Gpu> {
        self.model.as_ref()?.gpu.as_ref()
    }

    /// Such as "about 1.2 ms over 3 launches on an A100 (estimated)".
    fn saving(&self) -> Option<String> {
        let over = match self.launches {
            0 | 1 => String::new(),
            launches => format!(" over {}", counted(launches, "launch")),
        };
        let basis = match self.gpu() {
            Some(gpu) => format!("on {} (estimated)", gpu.with_article()),
            None => "(estimated from measured times)".to_owned(),
        };
        Some(format!("about {}{over} {basis}", about(self.saving_ns?)))
    }

    /// Bugs first. As in a launch, a kernel's finding with no saving is no matter of speed, and
    /// comes next.
    fn rank(&self) -> impl Ord + use<> {
        let unknown = if matches!(self.source, Source::Program(_)) { 0 } else { u64::MAX };
        (
            !self.kind.is_bug(),
            Reverse(self.saving_ns.filter(|_| !self.kind.is_bug()).unwrap_or(unknown)),
        )
    }
}

impl Ranking {
    /// `analyses` are those of all launches of the timeline's trace, in order.
    pub fn new(timeline: &Timeline, program: &Program, analyses: &[Analysis]) -> Self {
        let stand_ins = StandIns::new(timeline, analyses);
        let of_program = program.findings.iter().enumerate().map(|(index, finding)| {
            let (ns, model) = program_saving(timeline, finding, analyses, &stand_ins);
            let general = || format!("Mending the {}", finding.kind.label().to_lowercase());
            Entry {
                source: Source::Program(index),
                kind: finding.kind,
                place: String::new(),
                saving_ns: (ns > 0).then_some(ns),
                model,
                launches: 0,
                remedy: finding.facts.remedy().unwrap_or_else(general),
            }
        });
        let mut entries = Vec::from_iter(of_program.chain(of_kernels(analyses, &stand_ins)));
        entries.sort_by_key(Entry::rank);
        let mut sentences = where_time_went(timeline, program);
        sentences.extend(first_advice(&entries));
        Self { verdict: sentences.join(" "), entries }
    }
}

fn first_advice(entries: &[Entry]) -> Option<String> {
    match entries.iter().filter(|entry| entry.kind.is_bug()).count() as u64 {
        0 => entries
            .iter()
            .find_map(|entry| Some(format!("{} would save {}.", entry.remedy, entry.saving()?))),
        1 => Some("Mend its bug first.".to_owned()),
        bugs => Some(format!("Mend its {} first.", counted(bugs, "bug"))),
    }
}

fn uncapitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// A finding that several traced launches of a kernel have at one place is listed once.
fn of_kernels(analyses: &[Analysis], stand_ins: &StandIns) -> Vec<Entry> {
    let mut entries = Vec::<Entry>::new();
    let mut known = BTreeMap::<_, usize>::new();
    for (launch, Analysis { launch: traced, estimate, findings, .. }) in analyses.iter().enumerate()
    {
        let like = &stand_ins.totals[launch];
        let is_measured = is_gpu(&traced.info);
        let kernel = &traced.info.kernel;
        for (index, finding) in findings.iter().enumerate().filter(|(_, own)| !own.is_minor()) {
            let saving_ns = finding.saving.map(|saving| match is_measured {
                true => (saving.share * like.measured_ns) as u64,
                false => (saving.ns as f64 * like.size) as u64,
            });
            let key = (kernel, finding.kind, finding.at);
            if let Some(&at) = known.get(&key) {
                let entry = &mut entries[at];
                let is_other_launch =
                    !matches!(entry.source, Source::Kernel { launch: own, .. } if own == launch);
                if is_other_launch {
                    entry.saving_ns =
                        entry.saving_ns.into_iter().chain(saving_ns).reduce(u64::saturating_add);
                    entry.launches += like.launches;
                }
                continue;
            }
            known.insert(key, entries.len());
            let remedy = in_language(traced.info.language, &finding.remedy());
            entries.push(Entry {
                source: Source::Kernel { launch, finding: index },
                kind: finding.kind,
                place: format!("{} at {}", quoted(kernel), place(traced, finding.at)),
                saving_ns,
                model: estimate.as_ref().filter(|_| !is_measured).map(|own| own.model.clone()),
                launches: like.launches,
                remedy: format!("In {}, {}", quoted(kernel), uncapitalised(&remedy)),
            });
        }
    }
    entries
}

/// The saving, and the GPU that it is for. What a CPU took to run kernels says nothing about a GPU,
/// so such a saving is scaled by the kernels' estimates. The host's own time stays as measured.
fn program_saving(
    timeline: &Timeline,
    finding: &program::Finding,
    analyses: &[Analysis],
    stand_ins: &StandIns,
) -> (u64, Option<Arc<Model>>) {
    let saving = finding.saving;
    let Some(estimate) = analyses.iter().find_map(|own| own.estimate.as_ref()) else {
        return (saving.ns, None);
    };
    let gpu = estimate.gpu();
    let estimated = match finding.kind {
        Kind::Fusable => Some(
            1e3 * gpu.launch_us * saving.launches as f64
                + 1e9 * saving.bytes as f64 / gpu.peak_bandwidth(),
        ),
        Kind::NeedlessWait | Kind::Imbalance => {
            let commands = finding.commands.iter().map(|&id| timeline.command(id));
            let times =
                commands.filter(|own| own.kind == CommandKind::Launch).filter_map(|launch| {
                    let (index, size) = stand_ins.of(launch)?;
                    let analysis =
                        Some(&analyses[index]).filter(|own| !is_gpu(&own.launch.info))?;
                    Some([
                        size * analysis.estimate.as_ref()?.time_ns as f64,
                        launch.run?.duration() as f64,
                    ])
                });
            let [on_gpu, on_cpu] =
                times.fold([0.0; 2], |sum, own| [sum[0] + own[0], sum[1] + own[1]]);
            (on_cpu > 0.0).then(|| saving.ns as f64 * on_gpu / on_cpu)
        }
        _ => None,
    };
    estimated.map_or((saving.ns, None), |ns| (ns as u64, Some(estimate.model.clone())))
}
