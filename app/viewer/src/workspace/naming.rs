//! What the window and its pictures call the open launches, and where their numbers come from.

use std::collections::BTreeSet;

use lanescope_analysis::short_device_name;

use super::Workspace;
use crate::state::LaunchSlot;
use crate::view_kit::Subject;

impl Workspace {
    /// Each launch's name, extended as needed to tell A from B.
    pub fn names(&self) -> Vec<String> {
        let own = self.own_names().into_iter().zip(&self.given_names);
        own.map(|(own, given)| given.clone().unwrap_or(own)).collect()
    }

    fn own_names(&self) -> Vec<String> {
        let name = |slot: &LaunchSlot| slot.launch().name().to_owned();
        let run = |slot: &LaunchSlot| Some(&self.runs.all[self.runs.position(slot.launch())?]);
        match &self.slots[..] {
            [a, b]
                if a.opened.timeline.is_some()
                    && run(b).is_some_and(|own| own.number.is_some()) =>
            {
                vec![format!("{} as recorded", name(a)), format!("{} edited", name(b))]
            }
            [a, b] if run(a).zip(run(b)).is_some_and(|(a, b)| a.number != b.number) => {
                let in_run = |slot| match run(slot) {
                    Some(run) if run.number.is_some() => format!("{} {}", name(slot), run.name()),
                    _ => slot.opened.name.clone(),
                };
                vec![in_run(a), in_run(b)]
            }
            [a, b] if a.opened.path != b.opened.path || a.opened.name != b.opened.name => {
                [a, b].map(|side| format!("{}@{}", side.opened.name, name(side))).into()
            }
            sides => sides.iter().map(name).collect(),
        }
    }

    /// The names of what the current view shows, for a picture's caption.
    pub fn titles(&self) -> Vec<String> {
        if self.shows_programs() {
            let own = self.traces().into_iter().zip(&self.given_names);
            return own.map(|(trace, given)| given.clone().unwrap_or(trace.name)).collect();
        }
        if matches!(self.view.descriptor().subject, Subject::Trace | Subject::Sweep) {
            return self.slots.last().map(|slot| slot.opened.name.clone()).into_iter().collect();
        }
        let title = |(side, name): (&LaunchSlot, String)| match &side.launch().info.kernel {
            kernel
                if side.launch().name() == kernel
                    || self.given_names.contains(&Some(name.clone())) =>
            {
                name
            }
            kernel => format!("{name} ({kernel})"),
        };
        self.slots.iter().zip(self.names()).map(title).collect()
    }

    /// Where the numbers come from: the model, the sample and the device. The bottom bar and every
    /// picture show it.
    pub fn provenance(&self) -> String {
        if self.shows_programs() {
            let devices: BTreeSet<_> = self
                .programs
                .iter()
                .flat_map(|program| &program.timeline.devices)
                .map(|name| short_device_name(name))
                .collect();
            return match devices.len() {
                0 => "Measured on the host".to_owned(),
                count @ 1..=3 => {
                    let between = if count == 2 { " and " } else { ", " };
                    format!("Measured on {}", Vec::from_iter(devices).join(between))
                }
                count => format!("Measured on {count} devices"),
            };
        }
        let model = &self.model;
        let mut coverage: Vec<_> = self
            .slots
            .iter()
            .map(|slot| lanescope_analysis::words::coverage(slot.launch()))
            .collect();
        let mut devices: Vec<_> =
            self.slots.iter().map(|slot| short_device_name(&slot.launch().info.device)).collect();
        coverage.dedup();
        devices.dedup();
        // A view of many launches says itself which of them are sampled.
        let over = if matches!(self.view.descriptor().subject, Subject::Trace | Subject::Sweep) {
            String::new()
        } else {
            format!(" over {}", coverage.join(" and "))
        };
        format!("Modelled for {}{over} · recorded on {}", model.name, devices.join(" and "))
    }
}
