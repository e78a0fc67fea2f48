//! The limits of the device that will run the instrumented code.

use std::collections::BTreeMap;

use lanescope_trace::{Object, Space};

use crate::Instrumented;
use crate::abi::PADDING;

/// The default suits a device with room to spare, and a launch whose groups all have one size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// The groups' size. A GPU's compiler then keeps to the registers that such a group can have.
    pub group_size: Option<[u32; 3]>,
    /// For a launch whose last groups are smaller: its local and its global size. The host enqueues
    /// each group with the size that it really has.
    pub smaller_groups: Option<([u32; 3], [u64; 3])>,
    /// The kernel leaves no local memory to spare. The runtime then takes none, local arguments
    /// need no [`PADDING`], and a local access that is out of bounds goes to the start of its
    /// array.
    pub local_is_full: bool,
    /// The same for constant memory.
    pub constant_is_full: bool,
    /// Each group first checks a flag, which is set once some group has emitted more events than
    /// expected, and does not run if it is set. See [`crate::abi::Control::set_ceiling`].
    pub has_gate: bool,
    /// The flags of each sampler that is an argument, as OpenCL C numbers them.
    pub samplers: BTreeMap<String, u32>,
    /// Each operation on floats is checked, to find where a stored NaN or infinity was made. That is slow,
    /// and may round otherwise than the plain kernel.
    pub finds_non_finite: bool,
    /// Whether each access is followed by watches of the numbers that it read or wrote.
    pub records_values: bool,
    pub loop_limit: Option<LoopLimit>,
    /// On a CPU the hooks are called, even if there are few. That runs slower, but PoCL 3
    /// miscompiles some loops with barriers into which they are inlined.
    pub calls_hooks: bool,
    /// Whether to leave out the events of [`Instrumented::implied`].
    pub implies_events: bool,
}

/// Stops each item that stays in one loop for too long. See [`crate::abi::Control::stuck_items`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoopLimit {
    /// In a group.
    pub items: usize,
    /// An item's events and trips since it entered the loop.
    pub steps: u32,
}

impl LoopLimit {
    /// A group whose items are all stuck gets there in about a second.
    pub fn for_groups_of(items: usize) -> Self {
        Self { items, steps: ((1 << 27) / items as u32).clamp(1 << 17, 1 << 22) }
    }
}

impl Target {
    /// A target for code that may go to any GPU's compiler. A space counts as full if the runtime
    /// would take a kernel past a size that is some GPU's limit.
    pub fn any_gpu(program: &Instrumented) -> Self {
        let crosses = |space, step: u64| {
            program.kernels.iter().any(|kernel| {
                let own = Self::own_bytes(&kernel.objects, space).max(1);
                own.next_multiple_of(step) < Self::traced_bytes(program, &kernel.objects, space)
            })
        };
        Self {
            local_is_full: crosses(Space::Local, 16 << 10),
            constant_is_full: crosses(Space::Constant, 64 << 10),
            ..Self::default()
        }
    }

    /// The least number of bytes that the uninstrumented kernel takes in a space.
    pub fn own_bytes(objects: &[Object], space: Space) -> u64 {
        objects.iter().filter(|object| object.space == space).map(|object| object.bytes).sum()
    }

    /// The most local or constant memory that `program` takes, if it was made for the default
    /// target.
    pub fn traced_bytes(program: &Instrumented, objects: &[Object], space: Space) -> u64 {
        let padded = |object: &Object| {
            // An array is padded by whole rows.
            let rows = object.shape.first().copied().unwrap_or(u64::MAX).max(1);
            let padding = PADDING as u64 + object.bytes / rows;
            (object.bytes + padding).next_multiple_of(PADDING as u64)
        };
        let own: u64 = objects.iter().filter(|object| object.space == space).map(padded).sum();
        if own == 0 { 0 } else { own + 2 * program.control.sink_bytes as u64 }
    }
}
