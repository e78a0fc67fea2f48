//! Holds the outputs against `expect`, and finds the store that wrote the first wrong number.

use lanescope_instrument::Instrumented;
use lanescope_launch::inputs::Expected;
use lanescope_trace::{Address, Fault, FaultKind, Launch, Mismatch, Op};

use super::faults;
use super::recorder::{Recorder, Recording};
use crate::Error;

/// Call it while the device still has the outputs of `recording`. It records again if the writer's
/// group is not in the sample.
pub fn check(
    recorder: &mut Recorder,
    program: &Instrumented,
    expectations: &[Expected],
    recording: &mut Recording,
) -> Result<(), Error> {
    if expectations.is_empty() {
        return Ok(());
    } else if recording.launch.info.sample_only {
        recording
            .launch
            .info
            .notes
            .push("`expect` was not checked, as not every group ran.".to_owned());
        return Ok(());
    }
    let compare = |recorder: &mut Recorder| {
        let mismatches = recorder.arguments.view_each(|object, _, actual| {
            expectations.iter().find(|own| own.object == object)?.mismatch(actual)
        });
        mismatches.map(|all| Vec::from_iter(all.into_iter().flatten()))
    };
    let mut mismatches = compare(recorder)?;
    let launch = &recording.launch;
    let mut unseen = Vec::from_iter(mismatches.iter().filter(|own| writer(launch, own).is_none()));
    if launch.is_sampled() && !unseen.is_empty() {
        recorder.progress.stage("looking for the writer of a wrong output");
        let all = Vec::from_iter(0..launch.info.geometry.group_count() as u32);
        for part in all.chunks(launch.steps.groups().len()) {
            let other = recorder.record_alone(program, part)?;
            unseen.retain(|own| {
                let found = writer(&other, own).map(|fault| recorder.also.push(fault.group));
                found.is_none()
            });
            if unseen.is_empty() {
                break;
            }
        }
        *recording = recorder.record(program)?;
        mismatches = compare(recorder)?;
    }
    let launch = &mut recording.launch;
    for Expected { object, .. } in expectations {
        match mismatches.iter().find(|own| own.object == *object) {
            Some(own) => launch
                .info
                .faults
                .push(writer(launch, own).unwrap_or_else(|| unwritten(launch, own))),
            None => {
                launch.info.as_expected.push(launch.objects[usize::from(object.0)].name.clone())
            }
        }
    }
    Ok(())
}

/// The last recorded store or atomic that covers the wrong number.
fn writer(launch: &Launch, mismatch: &Mismatch) -> Option<Fault> {
    let wrong = Address::new(mismatch.object, mismatch.offset as i64).0;
    let steps = &launch.steps;
    steps.groups().iter().rev().find_map(|group| {
        group.steps.clone().rev().map(|index| steps.get(index)).find_map(|step| {
            let site = launch.site(step.site);
            let access = site.access().filter(|own| own.op != Op::Load)?;
            let covers = |&(_, address): &(usize, i64)| {
                access.runs().any(|(start, bytes)| {
                    (0..bytes.into())
                        .contains(&wrong.wrapping_sub(address).wrapping_sub(start.into()))
                })
            };
            let (item, _) = steps.values(step).filter(covers).last()?;
            let kind =
                FaultKind::WrongOutput { mismatch: mismatch.clone(), writer: Some(access.op) };
            Some(faults::at_site(kind, site, (group.index, item as u32), mismatch.wrong))
        })
    })
}

/// It is reported where other elements of that buffer are written, or else at the first site.
fn unwritten(launch: &Launch, mismatch: &Mismatch) -> Fault {
    let steps = &launch.steps;
    let store = (0..steps.len()).map(|index| steps.get(index)).find(|&step| {
        launch.site(step.site).access().is_some_and(|own| own.op != Op::Load)
            && steps.values(step).any(|(_, value)| Address(value).object() == mismatch.object)
    });
    let site = store.map(|step| launch.site(step.site)).or(launch.sites.first());
    let (at, length) = site.map(|own| (own.at, own.length)).unwrap_or_default();
    let kind = FaultKind::WrongOutput { mismatch: mismatch.clone(), writer: None };
    let mut fault = Fault::new(kind, at, length, String::new());
    fault.count = mismatch.wrong;
    fault
}
