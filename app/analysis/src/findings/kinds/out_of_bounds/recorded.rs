//! The overruns that steps show: of buffers and shared arrays, and writes outside images.

use lanescope_trace::{Address, Launch, ObjectId, Op, Scalar, SiteKind};

use crate::Witness;
use crate::findings::facts::{Facts, Wording};
use crate::findings::ids::WorkItem;
use crate::findings::launch_search::{Found, TraceSearch};
use crate::findings::occurrences::{Occurrence, Occurrences};
use crate::words::{counted, element};

#[derive(Debug)]
struct OutOfBounds {
    /// The first to go out of bounds here.
    item: WorkItem,
    op: Op,
    target: Target,
    /// In the whole recording.
    accesses: u64,
    /// False if the kernel's memory was too full for that.
    was_suppressed: bool,
}

#[derive(Debug)]
enum Target {
    OutsideImage,
    UnknownBuffer,
    Element {
        /// Such as `tile[32][0]`.
        name: String,
        /// Its index from the start, if the array has several dimensions.
        flat_index: Option<i64>,
        /// The access's width, if it starts inside and ends outside.
        straddling_bytes: Option<u32>,
        array: String,
        array_elements: u64,
        array_bytes: u64,
        is_of_3_vectors: bool,
    },
}

pub fn find(search: &TraceSearch) -> Vec<Found> {
    let TraceSearch { launch, footprints } = *search;
    let mut occurrences = Occurrences::default();
    for (witness, step) in search.steps() {
        let is_outside: &dyn Fn(i64) -> bool = match launch.site(step.site).kind {
            SiteKind::Access(access) if footprints.only_object(step, access).is_none() => {
                &move |value| {
                    Address(value).object() != ObjectId::UNNAMED
                        && !footprints.is_inside(Address(value), access)
                }
            }
            SiteKind::Inside => &|value| value == 0,
            _ => continue,
        };
        for (item, _) in launch.steps.values(step).filter(|&(_, value)| is_outside(value)) {
            occurrences.add(step.site, Witness { item, ..witness });
        }
    }
    let found = |Occurrence { times, first }| {
        let cause =
            first.site(launch).access().map(|_| format!("{:?}", first.address(launch).object()));
        Found { cause, ..Found::new(facts(launch, first, times), first, times) }
    };
    occurrences.by_place(launch).map(found).collect()
}

fn facts(launch: &Launch, witness: Witness, accesses: u64) -> OutOfBounds {
    let access = witness.site(launch).access();
    let address = witness.address(launch);
    let target = match (access, launch.object(address.object())) {
        (None, _) => Target::OutsideImage,
        (_, None) => Target::UnknownBuffer,
        (Some(access), Some(object)) => Target::Element {
            name: element(launch, address),
            flat_index: (object.shape.len() > 1).then(|| object.index(address.offset())),
            straddling_bytes: object.holds(address.offset(), 1).then_some(access.span),
            array: object.name.clone(),
            array_elements: object.elements(),
            array_bytes: object.bytes,
            is_of_3_vectors: launch.info.language.is_opencl()
                && object.element.strip_suffix('3').and_then(Scalar::from_name).is_some(),
        },
    };
    OutOfBounds {
        item: WorkItem::new(launch, witness),
        op: access.map_or(Op::Store, |access| access.op),
        target,
        accesses,
        was_suppressed: access
            .is_none_or(|access| !launch.info.unsuppressed.contains(&access.space)),
    }
}

impl Facts for OutOfBounds {
    fn wording(&self) -> Wording {
        let verb = match self.op {
            Op::Load => "reads",
            Op::Store => "writes",
            Op::Atomic => "updates",
        };
        let target = match &self.target {
            Target::OutsideImage => "outside the image".to_owned(),
            Target::UnknownBuffer => "through a pointer that leads into no known buffer".to_owned(),
            Target::Element {
                name,
                flat_index,
                straddling_bytes,
                array,
                array_elements,
                array_bytes,
                ..
            } => {
                let from = straddling_bytes
                    .map(|bytes| format!("{} from ", counted(bytes.into(), "byte")));
                let flat = flat_index.map(|index| format!(", which is element {index}"));
                format!(
                    "{}`{name}`{}, but `{array}` has {} ({})",
                    from.unwrap_or_default(),
                    flat.unwrap_or_default(),
                    counted(*array_elements, "element"),
                    counted(*array_bytes, "byte")
                )
            }
        };
        let padding = match self.target {
            Target::Element { is_of_3_vectors: true, .. } => {
                " A 3-vector takes the room of four numbers."
            }
            _ => "",
        };
        let effect = match self.was_suppressed {
            true => "and suppressed: a load gave 0, a store did nothing",
            false => "and sent to the start of the array, as that memory is full",
        };
        Wording {
            cause: format!("Item {} {verb} {target}.", self.item),
            cost: format!("{} out of bounds, {effect}.", counted(self.accesses, "access")),
            advice: Some(format!(
                "Check the index against the size, or make the buffer larger.{padding}"
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Kind;
    use crate::testing::TestKernel;

    #[test]
    fn it_counts_the_accesses_past_either_end() {
        let mut kernel = TestKernel::new(32);
        let data = kernel.global("data", 29);
        let finding = kernel.load(data, |item| item - 1).find_one(Kind::OutOfBounds);
        // Indices -1, 29 and 30.
        assert_eq!(finding.count, 3);
        assert_eq!(
            finding.cause,
            "Item 0 of group 0 reads `data[-1]`, but `data` has 29 elements (116 bytes)."
        );
    }

    #[test]
    fn the_last_element_is_inside() {
        let mut kernel = TestKernel::new(32);
        let data = kernel.global("data", 32);
        assert!(kernel.store(data, |item| item).find(Kind::OutOfBounds).is_empty());
    }
}
