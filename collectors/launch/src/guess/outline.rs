//! What the source tells of a kernel.

use lanescope_instrument::Kernel;

pub struct Outline {
    /// The file's name, without its folder.
    pub source: String,
    /// All that the file defines.
    pub kernels: Vec<String>,
    /// Without the parameters that stand for a program's variables.
    pub kernel: Kernel,
    /// Of the kernel and the functions that it calls, as OpenCL C with its macros expanded.
    pub tokens: Vec<String>,
    /// The macros that the file uses and does not define, with the values that made it build.
    pub defines: Vec<(String, String)>,
    pub is_opencl: bool,
    pub has_dynamic_shared: bool,
    /// Whether a local id on the second axis, and on the third, can be the source's own. Lowered CUDA reads
    /// them all to find a lane.
    pub own_local_ids: [bool; 2],
}

impl Outline {
    pub(super) fn dimensions(&self) -> usize {
        let is_id = |name: &str| ["get_global_id", "get_local_id", "get_group_id"].contains(&name);
        let calls = self.tokens.windows(3).filter(|call| is_id(&call[0]));
        let axes = calls.filter_map(|call| {
            let axis = call[2].chars().next()?.to_digit(3)?;
            let is_own =
                axis == 0 || call[0] != "get_local_id" || self.own_local_ids[axis as usize - 1];
            is_own.then_some(axis)
        });
        let required = self.kernel.required_local.iter().flat_map(|sizes| (0..3).zip(sizes));
        let required = required.filter(|(_, size)| size.trim() != "1").map(|(axis, _)| axis);
        axes.chain(required).max().unwrap_or(0) as usize + 1
    }

    /// Whether these tokens follow each other somewhere.
    pub(super) fn has(&self, wanted: &[&str]) -> bool {
        self.tokens.windows(wanted.len()).any(|own| own == wanted)
    }
}
