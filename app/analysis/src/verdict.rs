//! The first thing that is said about a launch: how long it takes, why, and what to try first.

use lanescope_trace::Launch;

use crate::dialect::in_language;
use crate::estimate::Estimate;
use crate::words::{about, counted, duration, percent};
use crate::{Finding, Kind, is_gpu, short_device_name};

/// `findings` are worst first.
pub fn verdict(launch: &Launch, estimate: Option<&Estimate>, findings: &[Finding]) -> String {
    let info = &launch.info;
    let measured = info.timing.as_ref().filter(|_| is_gpu(info));
    let mut sentences = Vec::from_iter(measured.map(|timing| {
        format!(
            "{} on {} (measured).",
            duration(timing.median_ns()),
            short_device_name(&info.device)
        )
    }));
    let bugs = findings.iter().filter(|finding| finding.kind.is_bug()).count() as u64;
    match estimate {
        Some(estimate) => {
            let gpu = estimate.gpu().with_article();
            sentences.push(format!(
                "About {} on {gpu} (estimated), bound by {}.",
                about(estimate.time_ns),
                estimate.bound_label()
            ));
        }
        None if sentences.is_empty() => {
            sentences.push("There is no estimate, as the model names no GPU.".to_owned())
        }
        None => {}
    }
    let best = findings.iter().find_map(|finding| Some((finding, finding.saving?)));
    if bugs > 0 {
        sentences.push(format!(
            "Mend its {} first.",
            if bugs == 1 { "bug".to_owned() } else { counted(bugs, "bug") }
        ));
    } else if findings.iter().any(|finding| finding.kind == Kind::ExceedsLimit) {
        sentences.push("But that GPU would refuse the launch.".to_owned());
    } else if let Some((finding, saving)) = best.filter(|(_, saving)| !saving.is_minor()) {
        sentences.push(format!("{} would save about {}.", finding.remedy(), percent(saving.share)));
    }
    in_language(info.language, &sentences.join(" "))
}
