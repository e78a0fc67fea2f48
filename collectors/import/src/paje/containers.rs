//! The tree of containers, and the tracks that they become.

use std::ops::Index;
use std::sync::Arc;

use foldhash::HashMap;
use lanescope_trace::timeline::{Arguments, TrackId, TrackKind};

use super::starpu;
use crate::builder::{Builder, Outcome};

pub const ROOT: usize = 0;

pub struct Containers {
    all: Vec<Container>,
    /// By alias, and by name where no alias is the same.
    known: HashMap<String, usize>,
}

#[derive(Default)]
pub struct Container {
    pub name: String,
    pub kind: Arc<str>,
    pub parent: usize,
    /// The name of its StarPU program, or else of its outermost container.
    pub process: Arc<str>,
    states: Vec<State>,
    /// Where a worker's tasks go.
    pub queue: Option<TrackId>,
    /// For a memory node, the device of its first worker.
    pub device: Option<String>,
    thread: Option<TrackId>,
    children: Vec<usize>,
}

/// A state that a container has entered and not yet left.
pub struct State {
    pub kind: Arc<str>,
    pub name: Arc<str>,
    pub start: u64,
    pub arguments: Arguments,
}

impl Default for Containers {
    fn default() -> Self {
        let root =
            Container { name: "root".to_owned(), process: "root".into(), ..Container::default() };
        Self {
            all: vec![root],
            known: ["0", "/"].into_iter().map(|alias| (alias.to_owned(), ROOT)).collect(),
        }
    }
}

impl Index<usize> for Containers {
    type Output = Container;

    fn index(&self, id: usize) -> &Container {
        &self.all[id]
    }
}

impl Containers {
    pub fn find(&self, word: &str) -> Outcome<usize> {
        self.known.get(word).copied().ok_or("naming an unknown container")
    }

    /// The states that a container is in, oldest first.
    pub fn states(&mut self, id: usize) -> &mut Vec<State> {
        &mut self.all[id].states
    }

    pub fn create(
        &mut self,
        alias: &str,
        name: &str,
        kind: Arc<str>,
        parent: &str,
    ) -> Outcome<usize> {
        let id = self.all.len();
        let parent = self.find(parent)?;
        let is_process = parent == ROOT || &*kind == starpu::PROGRAM;
        let process = if is_process { name.into() } else { self.all[parent].process.clone() };
        self.all.push(Container {
            name: name.to_owned(),
            kind,
            parent,
            process,
            ..Container::default()
        });
        self.all[parent].children.push(id);
        self.known.entry(name.to_owned()).or_insert(id);
        self.known.insert(alias.to_owned(), id);
        Ok(id)
    }

    /// Gives a worker its queue at once, so that one which never gets a task shows as idle.
    pub fn add_worker(&mut self, id: usize, out: &mut Builder) {
        let worker = &mut self.all[id];
        if &*worker.kind != starpu::WORKER {
            return;
        }
        let device = starpu::device(&worker.name).to_owned();
        worker.queue =
            Some(out.track(TrackKind::Queue, &worker.process, &worker.name, Some(&device)));
        let parent = worker.parent;
        // A worker lies in its memory node, or in a thread of that.
        for node in [parent, self.all[parent].parent] {
            self.all[node].device.get_or_insert_with(|| device.clone());
        }
    }

    pub fn thread(&mut self, id: usize, out: &mut Builder) -> TrackId {
        let Container { thread, process, name, kind, .. } = &mut self.all[id];
        *thread.get_or_insert_with(|| match name.parse::<u64>() {
            Ok(number) => out.thread(process, &format!("{kind} {number}")),
            Err(_) => out.thread(process, name),
        })
    }

    /// The device whose memory a manager looks after, unless that is the host's.
    pub fn accelerator(&self, manager: usize) -> Option<String> {
        let node = self.all[manager].parent;
        self.all[node].device.clone().filter(|device| !starpu::is_cpu(device))
    }

    /// Removes and returns the states that a container, and all those inside it, are still in.
    pub fn destroy(&mut self, id: usize) -> Vec<(usize, State)> {
        let mut states = Vec::new();
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            states.extend(self.all[id].states.drain(..).map(|state| (id, state)));
            pending.extend(&self.all[id].children);
        }
        states
    }
}
