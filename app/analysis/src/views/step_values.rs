//! The numbers that a group's accesses read and wrote.

use std::collections::HashMap;
use std::sync::Arc;

use lanescope_trace::{Address, Launch, Op, Scalar, SiteKind, Step};

use super::buffer::bits_at;
use crate::Witness;

/// From a second run of the launch, in which watches follow each access.
pub struct StepValues {
    pub group: u32,
    /// Whether the second run made the same accesses throughout. If not, only those before the first
    /// difference have values.
    pub is_whole: bool,
    again: Arc<Launch>,
    /// By a step of the first run: the steps of the second that have its components.
    watches: HashMap<usize, Vec<usize>>,
    /// By step and item: what the load of an update, as in `x += 1`, found.
    found: HashMap<(usize, usize), String>,
}

impl StepValues {
    pub fn new(launch: &Launch, group: u32, again: Arc<Launch>) -> Self {
        let steps_of =
            |own: &Launch| own.steps.group(group).map_or(0..0, |group| group.steps.clone());
        let is_access =
            |&index: &usize| launch.site(launch.steps.get(index).site).access().is_some();
        let mut accesses = steps_of(launch).filter(is_access);
        let mut latest = HashMap::new();
        let mut watches = HashMap::<_, Vec<_>>::new();
        let mut is_whole = true;
        for index in steps_of(&again) {
            let step = again.steps.get(index);
            let site = again.site(step.site);
            let place = (site.at, site.length);
            match site.kind {
                SiteKind::Access(_) => {
                    let is_same = |&own: &usize| {
                        launch.steps.values(launch.steps.get(own)).eq(again.steps.values(step))
                    };
                    let Some(own) = accesses.next().filter(is_same) else {
                        is_whole = false;
                        break;
                    };
                    latest.insert(place, own);
                }
                SiteKind::Watch(_) => {
                    latest
                        .get(&place)
                        .into_iter()
                        .for_each(|&own| watches.entry(own).or_default().push(index));
                }
                _ => {}
            }
        }
        is_whole &= accesses.next().is_none();
        let mut values = Self { group, is_whole, again, watches, found: HashMap::new() };
        values.follow_memory(launch, steps_of(launch).filter(is_access));
        values
    }

    /// The load of an update has no watch, so its value is what the group last put there, or else the input.
    fn follow_memory(&mut self, launch: &Launch, accesses: impl Iterator<Item = usize>) {
        let mut written = HashMap::<i64, Option<(u32, String)>>::new();
        let last = self.watches.keys().max().copied();
        for index in accesses.take_while(|&index| Some(index) <= last) {
            let step = launch.steps.get(index);
            let Some(access) = launch.site(step.site).access() else { continue };
            if access.op != Op::Load {
                let mut stored = self.all(index).filter(|_| access.op == Op::Store);
                for (item, address) in launch.steps.values(step) {
                    // A wider store replaces the narrower values that it covers.
                    (4..access.span.min(128))
                        .step_by(4)
                        .for_each(|inner| drop(written.insert(address + i64::from(inner), None)));
                    let text = stored.as_mut().and_then(|all| all.remove(&item));
                    written.insert(address, text.map(|text| (access.span, text)));
                }
            } else if !self.watches.contains_key(&index) {
                for (item, address) in launch.steps.values(step) {
                    let text = match written.get(&address) {
                        Some(known) => {
                            known.clone().filter(|own| own.0 == access.span).map(|own| own.1)
                        }
                        None => initial_value(launch, step, Address(address)),
                    };
                    self.found.extend(text.map(|text| ((index, item), text)));
                }
            }
        }
    }

    /// By item.
    fn all(&self, step: usize) -> Option<HashMap<usize, String>> {
        let mut parts = HashMap::<_, Vec<_>>::new();
        for own in self.watches.get(&step)?.iter().map(|&index| self.again.steps.get(index)) {
            let SiteKind::Watch(scalar) = self.again.site(own.site).kind else { continue };
            for (item, bits) in self.again.steps.values(own) {
                parts.entry(item).or_default().push(scalar.format(bits));
            }
        }
        Some(parts.into_iter().map(|(item, parts)| (item, joined(parts))).collect())
    }

    /// What the witness's access read or wrote. For an atomic, it is what was there before.
    pub fn at(&self, witness: Witness) -> Option<String> {
        let found = || self.found.get(&(witness.step, witness.item)).cloned();
        self.all(witness.step).and_then(|mut all| all.remove(&witness.item)).or_else(found)
    }

    /// What a load read from a buffer that the launch left as it was. That needs no second run.
    pub fn of_input(launch: &Launch, witness: Witness) -> Option<String> {
        let address = Address(witness.value(launch)?);
        let id = address.object();
        let is_read_only =
            launch.info.parameters.iter().any(|own| own.object == Some(id) && own.read_only);
        let is_input = is_read_only && !launch.object(id)?.changed;
        witness.site(launch).access().filter(|own| own.op == Op::Load && is_input)?;
        initial_value(launch, launch.steps.get(witness.step), address)
    }
}

fn initial_value(launch: &Launch, step: Step, address: Address) -> Option<String> {
    let access =
        launch.site(step.site).access().filter(|own| own.components == 1 && own.span <= 128)?;
    let object =
        launch.object(address.object()).filter(|own| own.holds(address.offset(), access.span))?;
    let start = address.offset() as usize;
    let field = || {
        let all = launch.info.components.get(&object.name)?;
        let own = all.iter().find(|own| own.offset == start % object.element_bytes as usize)?;
        Some(own.scalar).filter(|scalar| scalar.bytes() == access.span as usize)
    };
    let scalar: Scalar = object.scalar.or_else(field)?;
    let bytes = object
        .initial
        .as_deref()
        .filter(|_| (access.span as usize).is_multiple_of(scalar.bytes()))?;
    let offsets = (start..start + access.span as usize).step_by(scalar.bytes());
    Some(joined(offsets.map(|at| scalar.format(bits_at(bytes, at, scalar))).collect()))
}

fn joined(parts: Vec<String>) -> String {
    if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(", ")) }
}
