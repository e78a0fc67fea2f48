//! Improves the first guess with small trial runs, and then chooses the size and the buffers' lengths.

use std::collections::BTreeMap;
use std::sync::Arc;

use lanescope_text::Draft;
use lanescope_trace::{Launch, Op, SiteKind, Space};

use super::extents::{Extent, Growth, extents, updates};
use super::outline::Outline;
use super::proposal::{Proposal, SIZE};
use super::repairs::repairs;
use super::signature::{counts_into_bins, propose};

const MOST_REPAIRS: usize = 12;
/// The size is the largest that keeps within these, so that a run takes a few seconds and the trace
/// keeps every buffer.
const MOST_EVENTS: f64 = 64e6;
const MOST_ITEMS: f64 = (1 << 20) as f64;
const MOST_BYTES: f64 = (16 << 20) as f64;

/// A run of some groups.
pub struct Trial {
    pub launch: Arc<Launch>,
    pub bugs: usize,
}

/// Runs a launch file's text. The outer error ends the guessing, and the inner one only that trial.
pub type RunTrial<'a> = &'a mut dyn FnMut(&str) -> Result<Result<Trial, String>, String>;

/// What a trial showed.
struct Outcome {
    extents: BTreeMap<String, Extent>,
    /// Its bugs, and one more if it wrote nothing.
    flaws: usize,
    /// Estimated, for the whole launch.
    events: f64,
    /// Whether it updates memory at an index that it loaded. Distinct indices would hide a race there.
    updates_at_loaded_index: bool,
}

/// The size and the user's edits are taken over from `earlier`, so that the runs can be compared.
pub fn guess(outline: &Outline, earlier: Option<&Draft>, run: RunTrial) -> Result<Draft, String> {
    let mut proposal = propose(outline);
    let first = proposal.draft(true);
    let basis = String::from_iter(first.guesses.iter().flat_map(|own| [&*own.key, &own.value]));
    if let Some(earlier) = earlier.filter(|earlier| earlier.basis == basis) {
        return Ok(earlier.clone());
    }
    let outcome = repair(&mut proposal, run)?;
    let earlier = earlier.filter(|earlier| earlier.kernel == outline.kernel.name);
    let kept = earlier.and_then(|earlier| earlier.value("params", SIZE)?.parse().ok());
    enlarge(&mut proposal, outcome, kept, run)?;
    let mut draft = proposal.draft(false);
    draft.basis = basis;
    earlier.into_iter().for_each(|earlier| draft.keep_edits(earlier));
    Ok(draft)
}

/// Runs it, and again with longer buffers while it goes past their ends.
fn try_out(proposal: &mut Proposal, run: RunTrial) -> Result<Result<Outcome, String>, String> {
    for round in 1.. {
        let Trial { launch, bugs } = match run(&proposal.draft(true).to_toml())? {
            Ok(trial) => trial,
            Err(why) => return Ok(Err(why)),
        };
        let extents = extents(&launch);
        let mut has_grown = false;
        for (name, buffer, _) in proposal.buffers() {
            if let Some(extent) = extents.get(name).filter(|own| own.bytes > own.given && round < 3)
            {
                let missing = (extent.bytes - extent.given).div_ceil(buffer.element_bytes);
                buffer.len = match buffer.len.parse::<u64>() {
                    Ok(len) => (len + missing).to_string(),
                    Err(_) => format!("{} + {missing}", buffer.len),
                };
                has_grown = true;
            }
        }
        if !has_grown {
            return Ok(Ok(Outcome::new(&launch, bugs, extents)));
        }
    }
    unreachable!("nothing grows in the third round")
}

impl Outcome {
    fn new(launch: &Launch, bugs: usize, extents: BTreeMap<String, Extent>) -> Self {
        let steps = &launch.steps;
        let all = || (0..steps.len()).map(|index| steps.get(index));
        let writes = all().any(|step| match launch.site(step.site).kind {
            SiteKind::Access(access) => access.op != Op::Load && access.space == Space::Global,
            kind => matches!(kind, SiteKind::Image(Op::Store, _)),
        });
        let [kept, had] = launch.info.cut_events.unwrap_or_default();
        let recorded =
            all().map(|step| steps.lane_count(step) as u64).sum::<u64>() + had - kept.min(had);
        let share = steps.groups().len() as f64 / launch.info.geometry.group_count() as f64;
        let updates = updates(launch);
        let mut indirect = launch.info.code.iter().flat_map(|code| &code.indirect);
        Self {
            extents,
            flaws: bugs + usize::from(!writes),
            events: recorded as f64 / share,
            updates_at_loaded_index: indirect.any(|own| updates[own.site.index()]),
        }
    }
}

/// Keeps each other guess that has fewer flaws.
fn repair(proposal: &mut Proposal, run: RunTrial) -> Result<Outcome, String> {
    let flaws = |outcome: &Result<Outcome, _>| outcome.as_ref().map_or(usize::MAX, |own| own.flaws);
    let mut best = try_out(proposal, run)?;
    let collisions_matter = counts_into_bins(proposal.outline)
        || best.as_ref().is_ok_and(|own| own.updates_at_loaded_index);
    let text = |proposal: &Proposal| {
        Vec::from_iter(proposal.draft(true).guesses.into_iter().map(|own| own.value))
    };
    let mut tried = vec![text(proposal)];
    for repair in repairs(proposal, !collisions_matter) {
        let mut other = proposal.clone();
        repair(&mut other);
        // A failed trial may have waited for its time-out, so fewer follow.
        let most = if best.is_ok() { MOST_REPAIRS } else { MOST_REPAIRS / 3 };
        if flaws(&best) == 0 || tried.len() > most {
            break;
        } else if !tried.contains(&text(&other)) {
            tried.push(text(&other));
            let outcome = try_out(&mut other, run)?;
            if flaws(&outcome) < flaws(&best) {
                (*proposal, best) = (other, outcome);
            }
        }
    }
    best
}

/// Finds how the buffers and the work grow, from one more trial at twice the size.
fn enlarge(
    proposal: &mut Proposal,
    small: Outcome,
    kept: Option<u64>,
    run: RunTrial,
) -> Result<(), String> {
    let size = proposal.size;
    let mut doubled = Proposal { size: 2 * size, ..proposal.clone() };
    let large = match 4.0 * small.events <= MOST_EVENTS {
        true => try_out(&mut doubled, run)?.ok().filter(|large| large.flaws <= small.flaws),
        false => None,
    };
    let mut growths = Vec::new();
    for (name, buffer, why) in proposal.buffers() {
        let [small, large] = [&small, large.as_ref().unwrap_or(&small)]
            .map(|outcome| outcome.extents.get(name).copied().unwrap_or_default());
        let mut lengths = [small, large].map(|own| own.bytes.div_ceil(buffer.element_bytes));
        // Random indices seldom reach the very end.
        let end = lengths[1].next_power_of_two();
        if lengths[0].abs_diff(lengths[1]) <= end / 8 && end - lengths[1] <= end / 16 {
            lengths = [end; 2];
        }
        let growth = Growth::new(size, lengths);
        buffer.len = growth.expression();
        if large.bytes == 0 {
            *why = "no trial run touched it";
            buffer.len = if buffer.space == Space::Global { SIZE } else { "256" }.to_owned();
        } else if !small.is_input && !large.is_input && buffer.space != Space::Local {
            *why = "as long as a trial run reached; an output, so zeros";
            buffer.init.clear();
        }
        let limit = if buffer.space == Space::Global { MOST_BYTES } else { f64::from(16 << 10) };
        growths.push((growth, limit / buffer.element_bytes as f64));
    }
    if let Some(bytes) = &mut proposal.shared {
        let used = small.extents.values().filter(|own| own.given.to_string() == *bytes);
        *bytes = used.map(|own| own.bytes).max().unwrap_or(0).max(4).to_string();
    }
    proposal.why_size = "small, as a larger trial run was too slow or had more bugs";
    let Some(large) = large else { return Ok(()) };
    let rate = (large.events / small.events.max(1.0)).max(1.0).log2();
    let axes = proposal.global.join("").matches(SIZE).count() as i32;
    let has_images = proposal.outline.kernel.objects.iter().any(|own| own.space == Space::Image);
    let fits = |own: u64| {
        small.events * (own as f64 / size as f64).powf(rate) <= MOST_EVENTS
            && (own as f64).powi(if has_images { axes.max(2) } else { axes }) <= MOST_ITEMS
            && growths
                .iter()
                .all(|(growth, most)| growth.at(own) <= most.max(growth.at(size)) * 1.01)
    };
    let larger = (1..20).map(|doublings| size << doublings).take_while(|&own| fits(own)).last();
    let mut full = proposal.clone();
    full.size = kept.filter(|own| own.is_multiple_of(size)).or(larger).unwrap_or(size);
    full.why_size = "as large as runs in a few seconds";
    if full.size == size || try_out(&mut full, run)?.is_ok_and(|own| own.flaws <= small.flaws) {
        *proposal = full;
    }
    Ok(())
}
