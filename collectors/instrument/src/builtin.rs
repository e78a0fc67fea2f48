//! What OpenCL's built-in functions do, as far as it matters for recording.

use lanescope_trace::{BarrierKind, Op, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// A work-item function, such as `get_global_id`, whose result would change when the launch is
    /// split into several enqueues.
    WorkItem,
    /// A vendor's equivalent of such a function, for one axis.
    VendorWorkItem {
        function: &'static str,
        axis: usize,
    },
    /// A barrier whose first argument is the fence flags.
    Barrier(BarrierKind),
    /// A vendor's barrier for the whole group. It fences both local and global memory.
    VendorBarrier,
    Fence,
    /// In a lowered kernel: a shuffle, vote or barrier of a warp.
    Exchange,
    /// In a lowered kernel: a barrier that counts votes.
    CountBarrier,
    /// A function that every item of the group must call.
    Collective(BarrierKind),
    /// The `vload` and `vstore` families: `count` elements, at a multiple of `stride`.
    Vector {
        op: Op,
        count: usize,
        stride: usize,
    },
    /// Accesses what each of its pointer arguments points to.
    PointerAccess(Op, Role),
    /// An async copy.
    Copy,
    Image(Op),
    /// Takes a pointer, but makes no access that is recorded.
    NoAccess,
    Other,
}

impl Builtin {
    pub fn named(name: &str) -> Self {
        match name {
            "get_global_id"
            | "get_group_id"
            | "get_global_size"
            | "get_num_groups"
            | "get_global_offset"
            | "get_enqueued_local_size"
            | "get_global_linear_id" => Self::WorkItem,
            "barrier" | "work_group_barrier" => Self::Barrier(BarrierKind::Group),
            "__builtin_amdgcn_s_barrier"
            | "__syncthreads"
            | "__nvvm_bar_sync"
            | "__nvvm_barrier_sync"
            | "__nvvm_bar0_popc"
            | "__nvvm_bar0_and"
            | "__nvvm_bar0_or" => Self::VendorBarrier,
            "__cu_shuffle" | "__cu_ballot" | "__cu_warp_barrier" => Self::Exchange,
            "__cu_count_barrier" => Self::CountBarrier,
            "mem_fence" | "read_mem_fence" | "write_mem_fence" | "atomic_work_item_fence" => {
                Self::Fence
            }
            "sub_group_barrier" => Self::Barrier(BarrierKind::SubGroup),
            "wait_group_events" => Self::Collective(BarrierKind::CopyWait),
            "async_work_group_copy" | "async_work_group_strided_copy" => Self::Copy,
            "fract" | "frexp" | "lgamma_r" | "modf" | "remquo" | "sincos" | "atomic_init" => {
                Self::PointerAccess(Op::Store, Role::Plain)
            }
            "__builtin_nontemporal_load" => Self::PointerAccess(Op::Load, Role::Plain),
            "__builtin_nontemporal_store" => Self::PointerAccess(Op::Store, Role::Plain),
            "printf" | "prefetch" | "to_global" | "to_local" | "to_private" | "get_fence" => {
                Self::NoAccess
            }
            _ if name.starts_with("work_group_") => Self::Collective(BarrierKind::Collective),
            _ if name.starts_with("read_image") => Self::Image(Op::Load),
            _ if name.starts_with("write_image") => Self::Image(Op::Store),
            _ => atomic(name)
                .or_else(|| vector(name))
                .or_else(|| vendor_position(name))
                .unwrap_or(Self::Other),
        }
    }

    /// Whether it is an error for only some of a group's items to call it.
    pub fn needs_whole_group(self) -> bool {
        matches!(
            self,
            Self::Barrier(BarrierKind::Group)
                | Self::VendorBarrier
                | Self::Exchange
                | Self::CountBarrier
                | Self::Collective(_)
                | Self::Copy
        )
    }
}

/// Whether equal arguments may give the items of a group different results.
pub fn varies_by_item(name: &str) -> bool {
    let per_item = ["get_local_id", "get_global_id", "get_local_linear_id", "get_global_linear_id"];
    per_item.contains(&name)
        || name.contains("sub_group")
        || is_vendor_specific(name)
        || name.starts_with("work_group_scan")
        || matches!(
            Builtin::named(name),
            Builtin::PointerAccess(..)
                | Builtin::Vector { .. }
                | Builtin::Image(_)
                | Builtin::Exchange
        )
}

/// Whether only one vendor's compiler has a function of this name.
pub fn is_vendor_specific(name: &str) -> bool {
    ["__builtin_amdgcn_", "__nvvm_", "__ockl_", "__builtin_IB_", "intel_", "qcom_"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
}

/// Whether some of the function's arguments may have to be constants. Those must get no hooks.
pub fn may_need_constants(name: &str) -> bool {
    name.starts_with("__builtin_") || is_vendor_specific(name)
}

fn vendor_position(name: &str) -> Option<Builtin> {
    let (stem, axis) = name.rsplit_once('_')?;
    let function = match stem {
        "__builtin_amdgcn_workgroup_id" | "__nvvm_read_ptx_sreg_ctaid" => "get_group_id",
        "__builtin_amdgcn_grid_size" => "get_global_size",
        "__nvvm_read_ptx_sreg_nctaid" => "get_num_groups",
        _ => return None,
    };
    Some(Builtin::VendorWorkItem { function, axis: "xyz".find(axis)? })
}

fn atomic(name: &str) -> Option<Builtin> {
    let operation = name.strip_prefix("atomic_").or(name.strip_prefix("atom_"))?;
    let role = match operation.trim_end_matches("_explicit") {
        "cmpxchg" | "compare_exchange_weak" | "compare_exchange_strong" => Role::CompareExchange,
        "load" => Role::Read,
        "store" | "xchg" | "exchange" | "flag_clear" => Role::Overwrite,
        _ => Role::Plain,
    };
    Some(Builtin::PointerAccess(Op::Atomic, role))
}

fn vector(name: &str) -> Option<Builtin> {
    let load = name.strip_prefix("vload").map(|rest| (Op::Load, rest));
    let (op, rest) = load.or(name.strip_prefix("vstore").map(|rest| (Op::Store, rest)))?;
    let count = rest.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(1usize);
    let stride = if rest.starts_with('a') { count.next_power_of_two() } else { count };
    Some(Builtin::Vector { op, count, stride })
}
