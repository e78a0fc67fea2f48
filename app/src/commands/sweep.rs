use std::collections::HashSet;

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use lanescope_analysis::sweep::Results;
use lanescope_analysis::{report, words};
use lanescope_opencl::{Job, LaunchFile};
use lanescope_trace::sweep::{Axis, AxisKind, Point};
use lanescope_trace::{Sweep, Trace};

use super::run::summary;
use super::view::open_trace;
use crate::cli;
use crate::output::output_for;
use crate::progress;
use crate::recording::Recorder;
use crate::signals::defer_interrupts;
use crate::terminal::{print, tell, wants_colour};

const MAX_POINTS: usize = 4096;

pub fn run(request: &cli::Sweep) -> Result<()> {
    let axes = axes(request)?;
    // A mistake in the model must show before the long part.
    request.model.find([])?;
    let output = output_for(&request.launch_file, request.output.as_deref())?;

    let mut points = grid(&axes)?;
    let mut launches = Vec::new();
    let count = points.len();
    let recorder = Recorder::new()?;
    for (number, point) in (1..).zip(&mut points) {
        let job = job(request, &axes, point);
        let heading = format!("{} ({number} of {count})", point.name);
        match progress::show_until_interrupted(|on_stage| {
            recorder.record(&job, &mut |stage| on_stage(&format!("{heading}: {stage}")))
        }) {
            Ok(mut launch) => {
                launch.info.variant = Some(point.name.clone());
                point.launch = Some(launches.len());
                if launch.info.fallback.is_some() {
                    // The launch fell back to a CPU, whose time must not be ranked with the chosen
                    // device's.
                    launch.info.timing = None;
                }
                tell(&summary(&launch));
                launches.push(launch);
            }
            Err(error) => {
                tell(&format!("{}: failed", point.name));
                point.failure = Some(error.to_string());
            }
        }
    }
    drop(recorder);
    if launches.is_empty() {
        bail!(
            "every point failed. {}: {}",
            points[0].name,
            points[0].failure.as_deref().unwrap_or_default()
        );
    }
    let sweep = Sweep::new(axes, points, request.tolerance.rtol, request.tolerance.atol);
    let mut trace = Trace::new(launches);
    trace.sweep = Some(sweep.clone());
    defer_interrupts(|| trace.write(&output))?;
    tell(&format!("Wrote {}", output.display()));

    let launches: Vec<_> = trace.launches.into_iter().map(Arc::new).collect();
    let model = request.model.find(&launches)?;
    let results = Results::new(&sweep, &launches, &model);
    print(&match request.json {
        true => serde_json::to_string_pretty(&report::sweep_json(&results, &model))?,
        false => report::sweep_text(&results, &model, &request.metric, wants_colour()),
    })?;
    let differing = results.rows.iter().filter(|row| row.agrees == Some(false)).count() as u64;
    ensure!(
        !request.fail_on_mismatch || differing == 0,
        "the outputs differ at {}",
        words::counted(differing, "point")
    );
    if request.open { open_trace(&output) } else { Ok(()) }
}

fn axes(request: &cli::Sweep) -> Result<Vec<Axis>> {
    let axis = |kind, name: &str, values| Axis { kind, name: name.to_owned(), values };
    let variants = LaunchFile::read(&request.launch_file)?.select(&request.variant)?;
    let devices = request.job.device.iter().flat_map(|list| list.split(','));
    let devices: Vec<_> = devices.map(|device| device.trim().to_owned()).collect();
    devices.iter().try_for_each(|device| lanescope_opencl::check_device(device))?;

    let mut axes =
        vec![axis(AxisKind::Variant, "variant", variants.into_iter().flatten().collect())];
    axes.extend(request.set.iter().map(|(name, values)| axis(AxisKind::Set, name, values.clone())));
    axes.push(axis(AxisKind::Device, "device", devices));
    axes.retain(|axis| !axis.values.is_empty());
    ensure!(
        !axes.is_empty(),
        "there is nothing to sweep over; add --set NAME=V1,V2 or --device D1,D2"
    );
    let mut names = HashSet::new();
    for Axis { name, values, .. } in &axes {
        ensure!(names.insert(name), "`{name}` is given twice; list all its values at once");
        let mut seen = HashSet::new();
        if let Some(value) = values.iter().find(|&value| !seen.insert(value)) {
            bail!("`{name}` has the value {value} twice");
        }
    }
    Ok(axes)
}

/// One point for each combination of the axes' values.
fn grid(axes: &[Axis]) -> Result<Vec<Point>> {
    let count = axes.iter().map(|axis| axis.values.len()).fold(1, usize::saturating_mul);
    ensure!(count <= MAX_POINTS, "the grid has {count} points, and a sweep can have {MAX_POINTS}");
    let point = |number: usize| {
        let mut stride = count;
        let place = |axis: &Axis| {
            stride /= axis.values.len();
            number / stride % axis.values.len()
        };
        let at: Vec<_> = axes.iter().map(place).collect();
        let labels: Vec<_> = axes.iter().zip(&at).map(|(axis, &at)| axis.label(at)).collect();
        // In `TRACE@NAME`, a `/` or an `@` would be read as part of the path.
        let name = labels.join(",").replace('/', "÷").replace('@', "_");
        Point { name, at, launch: None, failure: None }
    };
    Ok((0..count).map(point).collect())
}

fn job(request: &cli::Sweep, axes: &[Axis], point: &Point) -> Job {
    let mut job = request.job.job(request.launch_file.clone());
    // A point that never ends must not be ranked.
    job.keeps_endless = false;
    job.sample_only = request.sample_only;
    for (axis, &at) in axes.iter().zip(&point.at) {
        let value = axis.values[at].clone();
        match axis.kind {
            AxisKind::Variant => job.variant = Some(value),
            AxisKind::Set => job.sets.push((axis.name.clone(), value)),
            AxisKind::Device => job.device = Some(value),
        }
    }
    job
}
