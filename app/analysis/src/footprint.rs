//! Where steps reach in memory, worked out once for each pattern.

use lanescope_trace::{Access, Address, Launch, ObjectId, Op, Role, Space, Step};

/// How a launch uses one object.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub loads: bool,
    pub stores: bool,
    pub atomics: bool,
    /// The union of the bits of every offset and length.
    bits: i64,
}

impl Usage {
    pub fn add(&mut self, op: Op) {
        self.loads |= op == Op::Load;
        self.stores |= op == Op::Store;
        self.atomics |= op == Op::Atomic;
    }

    pub fn can_race(self) -> bool {
        self.stores || (self.atomics && self.loads)
    }

    /// Accesses start and end on multiples of `1 << shift` bytes: the *cells* that analyses track.
    pub fn shift(self) -> u32 {
        (self.bits | 16).trailing_zeros()
    }
}

pub fn writes(access: Access) -> bool {
    access.op != Op::Load && access.role != Role::Read
}

#[derive(Clone, Copy)]
struct Extent {
    min: i64,
    max: i64,
    bits: i64,
}

pub struct Footprints<'a> {
    launch: &'a Launch,
    /// Of each pattern's values less its base.
    extents: Vec<Option<Extent>>,
    pub usage: Vec<Usage>,
}

impl<'a> Footprints<'a> {
    pub fn new(launch: &'a Launch) -> Self {
        let mut this = Self {
            launch,
            extents: vec![None; launch.steps.pattern_count()],
            usage: vec![Usage::default(); launch.objects.len()],
        };
        for step in (0..launch.steps.len()).map(|index| launch.steps.get(index)) {
            let Some(access) = launch.site(step.site).access() else { continue };
            let extent = *this.extents[step.pattern.0 as usize].get_or_insert_with(|| {
                let deltas = launch.steps.differences(step);
                deltas.fold(Extent { min: 0, max: 0, bits: 0 }, |e, delta| Extent {
                    min: e.min.min(delta),
                    max: e.max.max(delta),
                    bits: e.bits | delta,
                })
            });
            let objects = match this.only_object(step, access) {
                Some(object) => &mut std::iter::once(object) as &mut dyn Iterator<Item = _>,
                None => &mut launch.steps.values(step).map(|(_, value)| Address(value).object()),
            };
            let bits = access.runs().fold(step.base | extent.bits, |bits, (start, length)| {
                bits | i64::from(start | length)
            });
            for object in objects {
                if let Some(usage) = this.usage.get_mut(usize::from(object.0)) {
                    usage.add(access.op);
                    usage.bits |= bits;
                }
            }
        }
        this
    }

    /// Of the objects in a space that any step touches.
    pub fn cell_count(&self, space: Space) -> u64 {
        let objects = self.launch.objects.iter().zip(&self.usage);
        let used = objects.filter(|(object, usage)| object.space == space && usage.bits != 0);
        used.map(|(object, usage)| object.bytes >> usage.shift()).sum()
    }

    #[inline]
    pub fn is_inside(&self, address: Address, access: Access) -> bool {
        self.launch
            .object(address.object())
            .is_some_and(|object| object.holds(address.offset(), access.span))
    }

    /// The object, if every lane is inside the same one.
    #[inline]
    pub fn only_object(&self, step: Step, access: Access) -> Option<ObjectId> {
        let extent = self.extents[step.pattern.0 as usize]?;
        let [low, high] =
            [extent.min, extent.max].map(|delta| Address(step.base.wrapping_add(delta)));
        (low.object() == high.object()
            && self.is_inside(low, access)
            && self.is_inside(high, access))
        .then(|| low.object())
    }

    /// Calls `visit` with ranges of bytes that together span all that a step touches in each object.
    pub fn byte_ranges(
        &self,
        step: Step,
        access: Access,
        mut visit: impl FnMut(ObjectId, std::ops::Range<u64>),
    ) {
        let bytes = |low: Address, high: Address| {
            low.offset() as u64..high.offset() as u64 + u64::from(access.span)
        };
        if let Some((object, extent)) =
            self.only_object(step, access).zip(self.extents[step.pattern.0 as usize])
        {
            let [low, high] =
                [extent.min, extent.max].map(|delta| Address(step.base.wrapping_add(delta)));
            return visit(object, bytes(low, high));
        }
        let addresses = self.launch.steps.values(step).map(|(_, value)| Address(value));
        for address in addresses.filter(|&address| self.is_inside(address, access)) {
            visit(address.object(), bytes(address, address));
        }
    }

    /// Calls `visit` with the item, its address and the cells of each run that it touches. Accesses
    /// out of bounds were suppressed, and touch nothing.
    #[inline]
    pub fn cells(
        &self,
        step: Step,
        access: Access,
        mut visit: impl FnMut(usize, Address, std::ops::Range<usize>),
    ) {
        let all_inside = self.only_object(step, access).is_some();
        for (start, length) in access.runs() {
            self.launch.steps.values(step).for_each(|(item, value)| {
                let address = Address(value);
                if all_inside || self.is_inside(address, access) {
                    let shift = self.usage[usize::from(address.object().0)].shift();
                    let first = address.offset() as usize + start as usize;
                    visit(item, address, first >> shift..(first + length as usize) >> shift);
                }
            });
        }
    }
}
