//! What differs for a kernel that was lowered from CUDA or HIP.
//!
//! Such a kernel is a single function. It may declare and call these, which `warps.cl` defines:
//!
//! ```c
//! ulong __cu_shuffle(ulong mask, ulong value, uint lane);
//! ulong __cu_ballot(ulong mask, int vote);
//! void __cu_warp_barrier(ulong mask);
//! int __cu_count_barrier(int vote);
//! ```
//!
//! A condition that is cast to the type `__cu_hidden` is no branch of the user's. An item that has
//! returned does not hold up a barrier.

/// The type that marks a condition.
pub const HIDDEN: &str = "__cu_hidden";

/// The type that the flags of a fence are cast to, if it holds only within the group.
pub const BLOCK_FENCE: &str = "__cu_block_fence";

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lowering {
    /// Lanes in a warp.
    pub warp: u32,
    /// Items in a group.
    pub items: usize,
    /// Definitions of further functions that the kernel only declares. They are not instrumented, so
    /// one whose name starts with `atomic_` counts as a single atomic.
    pub library: String,
}

impl Lowering {
    pub fn new(warp: u32, items: usize, library: String) -> Self {
        Self { warp, items, library }
    }

    /// The code that must come before the kernel, after `__ls_PREDICATED` is defined.
    pub(crate) fn runtime(&self, has_exchanges: bool) -> String {
        format!(
            "#define __ls_WARP {}u\n#define __ls_EXCHANGING {}u\n{}\n\
             #define __ls_any(self, willing) __ls_any_thread(&__ls_w, willing)\n",
            self.warp,
            if has_exchanges { self.items } else { 1 },
            include_str!("runtime/warps.cl")
        )
    }
}
