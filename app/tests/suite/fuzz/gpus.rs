//! GPUs' model files with extreme figures.

use super::{any, misbehaviour, seeds};
use crate::support::{Scratch, kept_trace_of, repository};

#[test]
fn a_gpu_is_refused_or_gives_an_estimate() {
    const FIGURES: &str =
        "0 1 3 -1 0.5 1e-300 1e300 nan inf 65537 4294967295 9223372036854775807 true 'x'";
    let figures = Vec::from_iter(FIGURES.split(' '));
    let scratch = Scratch::new();
    scratch.write("k.lanes", std::fs::read(kept_trace_of(2, "launch")).unwrap());
    let whole = std::fs::read_to_string(repository("assets/models/v100.toml")).unwrap();
    let mut faults = Vec::new();
    let mut estimated = 0;
    for (seed, mut random) in seeds(0..300) {
        let mut lines = Vec::from_iter(whole.lines().map(str::to_owned));
        let at = random.usize(..lines.len());
        let Some((key, _)) = lines[at].split_once(" = ") else { continue };
        lines[at] = format!("{key} = {}", any(&mut random, &figures));
        scratch.write("gpu.toml", lines.join("\n"));
        let fault = misbehaviour(&scratch, "report k.lanes --model gpu.toml >report.txt");
        let report = std::fs::read_to_string(scratch.path("report.txt")).unwrap();
        let nonsense = report
            .lines()
            .find(|line| ["NaN%", "inf%", "NaN×"].iter().any(|own| line.contains(own)));
        let fault = fault.or(nonsense.map(str::to_owned));
        faults.extend(fault.map(|fault| format!("seed {seed}, `{}`: {fault}", lines[at])));
        estimated += usize::from(report.contains("(estimated)"));
    }
    assert!(faults.is_empty() && estimated > 0, "{}", faults.join("\n"));
}
