//! Tests padding advice, by serving the recorded requests again with the padding in place.

use foldhash::HashMap;
use lanescope_trace::{Address, Launch, Object, ObjectId, Space, Step};
use rayon::prelude::*;

use crate::cost::{access_cost, for_each_request};
use crate::findings::request::Request;
use crate::{Model, local_bytes};

/// `spare` elements after every `row` elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Padding {
    pub row: i64,
    pub spare: i64,
    /// Whether those are the rows of an array with several dimensions.
    pub has_declared_rows: bool,
    /// Over all the array's recorded uses.
    pub conflicts_before: u64,
    pub conflicts_after: u64,
    pub occupancy_loss: Option<OccupancyLoss>,
}

/// With the padding, a compute unit holds fewer groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OccupancyLoss {
    /// What a group would use.
    pub local_bytes: u64,
    pub groups_before: u64,
    pub groups_after: u64,
}

/// `pad` spare bytes after every `row` bytes.
#[derive(Clone, Copy)]
struct Layout {
    row: i64,
    pad: i64,
}

pub struct PaddingSearch<'a> {
    launch: &'a Launch,
    model: &'a Model,
    /// Each distinct local step, and how often it occurs.
    steps: Option<HashMap<Step, u64>>,
    known: HashMap<ObjectId, Option<Padding>>,
}

impl<'a> PaddingSearch<'a> {
    pub fn new(launch: &'a Launch, model: &'a Model) -> Self {
        Self { launch, model, steps: None, known: HashMap::default() }
    }

    /// The padding that leaves the fewest passes over all the array's uses, if any helps much.
    /// `request` is one with conflicts.
    pub fn best(&mut self, id: ObjectId, request: &Request) -> Option<Padding> {
        if !self.known.contains_key(&id) {
            let padding = self.search(id, request);
            self.known.insert(id, padding);
        }
        self.known[&id]
    }

    fn search(&mut self, id: ObjectId, request: &Request) -> Option<Padding> {
        let launch = self.launch;
        let model = self.model;
        let object = launch.object(id)?;
        let steps = self.steps.get_or_insert_with(|| {
            let mut steps = HashMap::default();
            let is_local = |step: &Step| {
                launch.site(step.site).access().is_some_and(|access| access.space == Space::Local)
            };
            for step in
                (0..launch.steps.len()).map(|index| launch.steps.get(index)).filter(is_local)
            {
                *steps.entry(Step { phase: 0, ..step }).or_default() += 1;
            }
            steps
        });
        let uses = |step: Step| {
            launch.steps.values(step).any(|(_, address)| Address(address).object() == id)
        };
        let steps: Vec<_> = steps
            .iter()
            .map(|(&step, &times)| (step, times))
            .filter(|&(step, _)| uses(step))
            .collect();

        // Padding must keep wide accesses aligned, and must not fall inside one.
        let size = i64::from(object.element_bytes);
        let widest = steps
            .iter()
            .filter_map(|(step, _)| launch.site(step.site).access())
            .map(|access| access.span)
            .max()?;
        let unit = (u64::from(widest).max(4).next_multiple_of(size as u64)) as i64;
        let declared = row_bytes(object);
        let bank_row = (4 * model.banks as u64).next_multiple_of(unit as u64) as i64;
        let strided =
            request.stride.map(i64::abs).filter(|&stride| stride > bank_row && stride % unit == 0);
        let rows: Vec<_> = declared
            .map_or_else(|| strided.into_iter().chain([bank_row]).collect(), |row| vec![row]);
        let pads: &[i64] = if declared.is_some() { &[1, 2, 3, 4, 8] } else { &[1] };
        let layouts = rows
            .into_iter()
            .filter(|&row| row > 0)
            .flat_map(|row| pads.iter().map(move |pad| Layout { row, pad: pad * unit }));
        // With this one, each row starts in the bank after the last that the row before uses.
        let used = i64::from(launch.info.geometry.local[0]) * i64::from(request.access.bytes());
        let abutting = declared
            .filter(|&row| row > 0 && request.has_rows_of_neighbours())
            .map(|row| Layout { row, pad: (used - row).rem_euclid(bank_row) });
        let layouts = layouts.chain(abutting.filter(|layout| layout.pad % unit == 0));

        let before = serve(launch, model, &steps, id, Layout { row: 1, pad: 0 });
        let (layout, after) = layouts
            .map(|layout| (layout, serve(launch, model, &steps, id, layout)))
            .min_by_key(|(_, served)| served.passes)?;
        if after.passes >= before.passes || after.conflicts * 4 > before.conflicts * 3 {
            return None;
        }
        let items = launch.info.geometry.items();
        let used = local_bytes(launch);
        let padded = used.saturating_add(object.bytes / layout.row as u64 * layout.pad as u64);
        let groups = model.resident_groups(items, used).zip(model.resident_groups(items, padded));
        let occupancy_loss =
            groups.filter(|(before, after)| after < before).map(|(groups_before, groups_after)| {
                OccupancyLoss { local_bytes: padded, groups_before, groups_after }
            });
        Some(Padding {
            row: layout.row / size,
            spare: layout.pad / size,
            has_declared_rows: declared.is_some(),
            conflicts_before: before.conflicts,
            conflicts_after: after.conflicts,
            occupancy_loss,
        })
    }
}

/// The length of a row, if the array has several dimensions.
pub fn row_bytes(object: &Object) -> Option<i64> {
    let [_, .., row] = object.shape[..] else { return None };
    Some((row as i64).saturating_mul(object.element_bytes.into()))
}

struct Served {
    passes: u64,
    conflicts: u64,
}

/// Serves each of `steps` so many times, with the array `id` laid out anew.
fn serve(
    launch: &Launch,
    model: &Model,
    steps: &[(Step, u64)],
    id: ObjectId,
    layout: Layout,
) -> Served {
    let moved = |&(lane, address): &(usize, i64)| match Address(address) {
        own if own.object() == id => (
            lane,
            Address::new(
                id,
                own.offset()
                    .saturating_add(own.offset().div_euclid(layout.row).saturating_mul(layout.pad)),
            )
            .0,
        ),
        _ => (lane, address),
    };
    let of_step = |&(step, times): &(Step, u64)| {
        let access = launch.site(step.site).access().expect("only accesses were kept");
        let (mut passes, mut conflicts) = (0, 0);
        for_each_request(launch, model, step, |_, lanes| {
            let lanes = Vec::from_iter(lanes.iter().map(moved));
            let (work, excess) = access_cost(model, access, &lanes, &mut Vec::new());
            passes += times * work;
            conflicts += times * excess;
        });
        (passes, conflicts)
    };
    let (passes, conflicts) =
        steps.par_iter().map(of_step).reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    Served { passes, conflicts }
}
