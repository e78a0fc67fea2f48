//! Tests a clang that is newer than any known one, on a kernel whose sites are known. If it had
//! renamed a node of its syntax tree, accesses would otherwise go missing without any error.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use lanescope_trace::{Op, SiteKind};

use crate::deep_stack::with_deep_stack;
use crate::program::Program;
use crate::{BuildOptions, Clang, Error, Focus, Request, Target, front, rewrite};

const KERNEL: &str = "
typedef struct { char tag; float4 v; } Cell;
int twice(__local int *p) { return 2 * *p; }
__kernel void k(__global Cell *cells, __global float *f) {
    __local int tile[8];
    size_t t = get_local_id(0);
    tile[t] = cells[t].v.y;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 2; i++) f[t] += t ? vload2(t, f).x : 0;
    switch (sizeof(Cell) - t) { case 1: if (twice(tile)) atomic_inc(tile); }
}";
const SITES: SiteCounts = SiteCounts { loads: 4, stores: 2, atomics: 1, branches: 4, barriers: 1 };
const CELL_BYTES: u32 = 32;

#[derive(Default, PartialEq)]
struct SiteCounts {
    loads: usize,
    stores: usize,
    atomics: usize,
    branches: usize,
    barriers: usize,
}

pub fn check(clang: &Clang, version: u32) -> Result<(), Error> {
    let unwritable = |cause| Error::Temporary { folder: std::env::temp_dir(), cause };
    let folder = tempfile::tempdir().map_err(unwritable)?;
    std::fs::write(folder.path().join("trial.cl"), KERNEL).map_err(unwritable)?;
    let request = Request {
        path: Path::new("trial.cl"),
        folder: folder.path(),
        defines: &[],
        options: &BuildOptions::default(),
        driver: None,
    };
    tracing::info!("clang {version} is newer than any known one, so it gets a trial kernel");
    let trial = || with_deep_stack(|| gives_known_sites(clang, &request));
    match catch_unwind(AssertUnwindSafe(trial)) {
        Ok(Ok(true)) => Ok(()),
        _ => Err(Error::Clang(format!("clang {version} describes a known kernel in a new way"))),
    }
}

fn gives_known_sites(clang: &Clang, request: &Request) -> Result<bool, Error> {
    let (source, declarations) = front::parse(clang, request, None)?;
    let program = Program::new(&source, &declarations, Some("k"))?;
    let program = rewrite::instrument(&program, &Focus::default(), &Target::default())?;
    front::recheck::check(clang, &source.language, &program.source)?;
    let mut sites = SiteCounts::default();
    for site in &program.sites {
        match site.kind {
            SiteKind::Access(access) if access.op == Op::Load => sites.loads += 1,
            SiteKind::Access(access) if access.op == Op::Store => sites.stores += 1,
            SiteKind::Access(_) => sites.atomics += 1,
            SiteKind::Branch(_) => sites.branches += 1,
            _ => sites.barriers += 1,
        }
    }
    let cell = program.kernels[0].objects.first();
    Ok(sites == SITES && cell.is_some_and(|cell| cell.element_bytes == CELL_BYTES))
}
