//! The bits of `cl_mem_flags`.

pub const WRITE_ONLY: u64 = 1 << 1;
pub const READ_ONLY: u64 = 1 << 2;
pub const USE_HOST_PTR: u64 = 1 << 3;
pub const COPY_HOST_PTR: u64 = 1 << 5;
