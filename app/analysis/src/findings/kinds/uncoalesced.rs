//! Global accesses that fetch more sectors than they use.

use std::collections::BTreeMap;

use lanescope_trace::{Address, Op, Space};

use crate::cost::{access_cost, distinct_bytes};
use crate::findings::facts::{Facts, Wording};
use crate::findings::fold::MOST_SHOWN;
use crate::findings::launch_search::{CostSearch, Found};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::request::{Distance, Request, Target};
use crate::findings::rule::{Check, Finder, Rule};
use crate::findings::waste::{Waste, against_ideal, near_ideal};
use crate::words::counted;
use crate::{Cost, Measure};

pub const RULE: Rule = Rule {
    label: "Uncoalesced access",
    is_bug: false,
    measure: Some(Measure::Excess),
    checks: &[Check { find: Finder::Costs(find), manual: MANUAL }],
};

const MANUAL: ManualEntry = ManualEntry {
    found_when: "A line's global accesses touch more sectors than their bytes would fill.",
    note_when: Some("The excess is under a tenth of the ideal."),
    example: Example::Kernel(
        "
 // Each item adds up a part of `in`.
 float sum = 0;
-for (int k = 0; k < 4; k++) sum += in[i * 4 + k];
+for (int k = 0; k < 4; k++) sum += in[k * 1024 + i];
 out[i] = sum;",
    ),
};

/// The lanes that runs must have on average, for addresses not to be called scattered.
const LONG_RUN: usize = 4;
/// A sector from memory costs about as much as this many passes of local memory.
const PRICE: u64 = 2;
/// Any GPU's L1 holds this much.
const SMALL_TABLE_BYTES: u64 = 16 << 10;

#[derive(Debug)]
struct Uncoalesced {
    target: Target,
    /// Of the line's worst request.
    pattern: Pattern,
    /// What each lane accesses.
    access_bytes: u64,
    sector_bytes: u64,
    /// Of the whole line.
    cost: Cost,
}

#[derive(Debug, PartialEq)]
enum Pattern {
    /// Each lane takes one field of the next struct.
    ArrayOfStructs {
        element: String,
        element_bytes: u32,
    },
    /// A warp spans several rows of the group, each too short to line up with sectors.
    NarrowGroup {
        width: u32,
    },
    /// Consecutive elements, which start this far into a sector.
    Misaligned {
        offset: u64,
    },
    /// Only one lane in `step` is active.
    SparseLanes {
        step: usize,
        stride: Distance,
    },
    Strided {
        stride: Distance,
        used: SectorUse,
    },
    /// Of `span` lanes on consecutive elements, only some are active.
    IdleLanes {
        active: usize,
        span: usize,
    },
    Runs {
        runs: usize,
    },
    Scattered,
    /// The addresses come from a table of indices.
    Gathered,
    /// Scattered or gathered, in a buffer that would fit local memory.
    SmallTable,
    /// Each lane goes along a row of its own, whose start it has loaded.
    OwnRows,
}

/// How much of each sector a strided request uses.
#[derive(Debug, PartialEq)]
enum SectorUse {
    OneAccess,
    Bytes(u64),
    /// The stride is shorter than a sector.
    Part,
}

fn find(search: &CostSearch) -> Vec<Found> {
    let found = |waste: Waste| {
        let request = Request::new(search, waste.witness);
        let is_small = request.object.is_some_and(|(_, object)| object.bytes <= SMALL_TABLE_BYTES);
        let pattern = match from_data(search, &waste, &request)
            .unwrap_or_else(|| pattern(search, &request))
        {
            Pattern::Scattered | Pattern::Gathered if is_small => Pattern::SmallTable,
            pattern => pattern,
        };
        // No order of the lanes would help these.
        let saving = match pattern {
            Pattern::SmallTable | Pattern::IdleLanes { .. } => {
                search.estimate.map(|own| own.saving(|_| {}))
            }
            _ => waste.saving_at_ideal(search),
        };
        let other_places = waste.sites.iter().map(|&site| search.launch.site(site).at).collect();
        let facts = Uncoalesced {
            target: request.target(),
            pattern,
            access_bytes: request.access.bytes().into(),
            sector_bytes: search.model.sector as u64,
            cost: waste.cost,
        };
        Found { other_places, ..waste.found(facts, PRICE, saving) }
    };
    let wastes = Waste::in_memory(search, Space::Global).into_iter();
    let wastes = wastes.filter(|waste| !is_broadcast(search, waste));
    join_shifted(search, wastes).into_iter().map(found).collect()
}

/// Joins the lines that reach one buffer at shifted starts, if there are many, as in an unrolled stencil.
fn join_shifted(search: &CostSearch, wastes: impl Iterator<Item = Waste>) -> Vec<Waste> {
    let mut by_buffer = BTreeMap::<_, Vec<_>>::new();
    for waste in wastes {
        let request = Request::new(search, waste.witness);
        let is_shifted = matches!(pattern(search, &request), Pattern::Misaligned { .. });
        let buffer = is_shifted.then(|| request.target().to_string());
        by_buffer.entry((buffer, waste.is_allowed)).or_default().push(waste);
    }
    let joined = by_buffer.into_iter().flat_map(|((buffer, _), alike)| {
        match buffer.is_some() && alike.len() > MOST_SHOWN {
            true => Vec::from_iter(alike.into_iter().reduce(Waste::join)),
            false => alike,
        }
    });
    joined.collect()
}

/// Whether lanes share so much that they touch no more sectors than consecutive elements would.
fn is_broadcast(search: &CostSearch, waste: &Waste) -> bool {
    let accesses = waste.sites.iter().filter_map(|&site| search.launch.site(site).access());
    let bytes = accesses.map(|access| u64::from(access.bytes())).min().unwrap_or(0);
    waste.cost.work * search.model.sector as u64 <= waste.cost.lanes * bytes
}

/// Where the data decides the addresses, a stride among them is chance, and no index can be swapped.
fn from_data(search: &CostSearch, waste: &Waste, request: &Request) -> Option<Pattern> {
    let site = search.launch.steps.get(waste.witness.step).site;
    let indirect =
        search.launch.info.code.as_ref()?.indirect.iter().find(|own| own.site == site)?;
    let is_spread = request.runs() * LONG_RUN > request.lanes.len();
    is_spread.then_some(if indirect.walks { Pattern::OwnRows } else { Pattern::Gathered })
}

fn pattern(search: &CostSearch, request: &Request) -> Pattern {
    let lanes = &request.lanes;
    let bytes = i64::from(request.access.bytes());
    let sector = search.model.sector as i64;
    let start = lanes.iter().map(|&(_, address)| Address(address).offset()).min().unwrap_or(0);
    let width = search.launch.info.geometry.local[0];
    let (sectors, _) = access_cost(search.model, request.access, lanes, &mut Vec::new());
    let asked = distinct_bytes(request.access, lanes) as i64;
    // One run that is misaligned costs one sector more, and rows of whole sectors would cost none.
    let has_short_rows = request.spans_rows
        && (start % sector == 0
            || i64::from(width) * bytes % sector != 0 && sectors as i64 > (asked - 1) / sector + 2);
    let runs = request.runs();
    let span = lanes[lanes.len() - 1].0 - lanes[0].0 + 1;

    if let Some((_, object)) = request.object.filter(|_| request.is_array_of_structs()) {
        let element = object.element.clone();
        return Pattern::ArrayOfStructs { element, element_bytes: object.element_bytes };
    }
    match (request.stride.map(i64::abs), request.lane_step) {
        (Some(stride), _) if stride <= bytes && has_short_rows => Pattern::NarrowGroup { width },
        (Some(stride), _) if stride <= bytes && start % sector != 0 => {
            Pattern::Misaligned { offset: start.rem_euclid(sector) as u64 }
        }
        (Some(stride), Some(step @ 2..)) if stride == bytes * step as i64 => {
            Pattern::SparseLanes { step, stride: request.distance(stride) }
        }
        (Some(stride), _) if stride > bytes => {
            let used = if stride < sector {
                SectorUse::Part
            } else if sectors as usize >= lanes.len() {
                SectorUse::OneAccess
            } else {
                SectorUse::Bytes((asked / sectors as i64).min(sector) as u64)
            };
            Pattern::Strided { stride: request.distance(stride), used }
        }
        _ if runs == 1 && span > lanes.len() => Pattern::IdleLanes { active: lanes.len(), span },
        _ if runs * LONG_RUN <= lanes.len() => Pattern::Runs { runs },
        _ => Pattern::Scattered,
    }
}

impl Facts for Uncoalesced {
    fn wording(&self) -> Wording {
        Wording {
            cause: self.cause(),
            cost: against_ideal(self.cost, "sector"),
            advice: Some(self.advice()),
        }
    }

    fn why_harmless(&self) -> Option<String> {
        near_ideal(self.cost)
    }

    fn remedy(&self) -> Option<String> {
        // Where the data decides the addresses, the ideal may be out of reach.
        let is_chance = matches!(self.pattern, Pattern::Scattered | Pattern::Gathered);
        let proviso = if is_chance { ", if the data allows," } else { "" };
        Some(format!("Coalescing the {}s of {}{proviso}", self.target.verb(), self.target))
    }
}

impl Uncoalesced {
    fn cause(&self) -> String {
        let Self { target, access_bytes, sector_bytes, .. } = self;
        let verb = target.verb();
        let access_bytes = counted(*access_bytes, "byte");
        match &self.pattern {
            Pattern::ArrayOfStructs { element, element_bytes } => format!(
                "{target} is an array of structs: lanes {verb} {access_bytes} of each \
                 {element_bytes}-byte `{element}`, and the rest of every sector goes unused."
            ),
            Pattern::NarrowGroup { width } => format!(
                "The group is {} wide, so a warp's lanes {verb} several short runs of {target}, \
                 which do not line up with sectors.",
                counted((*width).into(), "item")
            ),
            Pattern::Misaligned { offset } => format!(
                "The access is misaligned: lanes {verb} consecutive elements of {target}, but start \
                 {} into a {sector_bytes}-byte sector, and spill into one more.",
                counted(*offset, "byte")
            ),
            Pattern::SparseLanes { step, stride } => format!(
                "Only one lane in {step} is active, each on its own element, so they {verb} \
                 {target} with a stride of {stride}."
            ),
            Pattern::Strided { stride, used } => {
                let effect = match used {
                    SectorUse::OneAccess => {
                        format!("each moves a {sector_bytes}-byte sector to use {access_bytes}")
                    }
                    SectorUse::Bytes(used) => {
                        format!("a warp uses only {used} of each sector's {sector_bytes} bytes")
                    }
                    SectorUse::Part => "part of every sector goes unused".to_owned(),
                };
                format!(
                    "Neighbouring lanes {verb} {target} with a stride of {stride}, so {effect}."
                )
            }
            Pattern::IdleLanes { active, span } => format!(
                "Lanes {verb} consecutive elements of {target}, but only {active} of those {span} \
                 lanes are active, and the elements of the others go unused."
            ),
            Pattern::Runs { runs } => format!(
                "Lanes {verb} {target} in {} of consecutive elements, whose ends do not line up \
                 with sectors.",
                counted(*runs as u64, "run")
            ),
            Pattern::Scattered | Pattern::SmallTable => {
                format!("Lanes {verb} {target} at scattered addresses, with no common stride.")
            }
            Pattern::Gathered => {
                format!(
                    "Lanes {verb} {target} at indices that they have loaded, which lie far apart."
                )
            }
            Pattern::OwnRows => format!(
                "Each lane goes along a row of its own in {target}, from a start that it has loaded, so \
                 neighbouring lanes are a row apart."
            ),
        }
    }

    fn advice(&self) -> String {
        let Self { target, sector_bytes, .. } = self;
        match self.pattern {
            Pattern::ArrayOfStructs { .. } => {
                "Keep each field in an array of its own, or move whole elements at once.".to_owned()
            }
            Pattern::NarrowGroup { .. } => format!(
                "Make the group wider in x, and each row of {target} a multiple of {sector_bytes} bytes."
            ),
            Pattern::Misaligned { .. } => format!(
                "Start each warp on a multiple of {sector_bytes} bytes, by padding rows or \
                 shifting the offset."
            ),
            Pattern::SparseLanes { .. } => {
                "Give the work to consecutive items, and pack what they use side by side."
                    .to_owned()
            }
            Pattern::Strided { .. } => "Let consecutive items take consecutive elements: \
                swap the indices, or go through a tile in local memory."
                .to_owned(),
            Pattern::IdleLanes { .. } => {
                "Give the work to consecutive items or, in a loop, load the value once before it."
                    .to_owned()
            }
            Pattern::Runs { .. } => format!(
                "Start each run on a multiple of {sector_bytes} bytes, or make the runs longer."
            ),
            Pattern::Scattered => "If the order is free, sort or bin the indices so that \
                neighbouring items stay close."
                .to_owned(),
            Pattern::SmallTable if target.op == Op::Load => {
                format!("{target} is small enough to stay in L1, so there is little to gain.")
            }
            Pattern::SmallTable => {
                format!(
                    "{target} is small enough for each group to work on a copy in local memory."
                )
            }
            Pattern::Gathered => format!(
                "The data decides this. Renumber the elements of {target}, or sort the items, so that \
                 neighbouring items get indices that are close."
            ),
            Pattern::OwnRows => {
                "Let a warp share each row, or store the rows' first elements together, \
                then their second ones, and so on (the ELL format)."
                    .to_owned()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Kind;
    use crate::testing::TestKernel;

    /// One warp loads floats from a buffer.
    fn warp_loading(index: fn(i64) -> i64) -> TestKernel {
        let mut kernel = TestKernel::new(32);
        let data = kernel.global("data", 8192);
        kernel.load(data, index);
        kernel
    }

    #[track_caller]
    fn check(index: fn(i64) -> i64, sectors: u64, pattern: Pattern) {
        let finding = warp_loading(index).find_one(Kind::Uncoalesced);
        // 32 floats fill 4 sectors.
        assert_eq!((finding.count, finding.ideal), (sectors, Some(4)));
        assert_eq!(finding.facts.downcast::<Uncoalesced>().unwrap().pattern, pattern);
    }

    #[test]
    fn a_stride_wastes_part_of_each_sector() {
        let floats = |count| Distance { bytes: 4 * count, elements: Some(count) };
        check(|item| 2 * item, 8, Pattern::Strided { stride: floats(2), used: SectorUse::Part });
        check(
            |item| 64 * item,
            32,
            Pattern::Strided { stride: floats(64), used: SectorUse::OneAccess },
        );
    }

    #[test]
    fn a_shifted_run_spills_into_one_more_sector() {
        check(|item| item + 3, 5, Pattern::Misaligned { offset: 12 });
    }

    #[test]
    fn runs_are_told_from_scattered_addresses() {
        // Elements 1 to 16 and 101 to 116 each lie in 3 sectors.
        check(|item| item / 16 * 100 + item % 16 + 1, 6, Pattern::Runs { runs: 2 });
        check(|item| item * (item + 8), 32, Pattern::Scattered);
    }

    #[test]
    fn whole_sectors_in_any_order_are_silent() {
        assert!(warp_loading(|item| 31 - item).find(Kind::Uncoalesced).is_empty());
        assert!(warp_loading(|_| 7).find(Kind::Uncoalesced).is_empty());
    }
}
