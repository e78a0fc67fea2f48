//! Paje traces: nested containers, the states that each is in, and links between them.

mod containers;
mod links;
mod records;
mod starpu;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use lanescope_trace::Timeline;
use lanescope_trace::timeline::{CommandKind, Sample, TrackId};

use crate::builder::{self, Builder, Outcome};
use crate::decimal::{self, MILLISECONDS, SECONDS};
use crate::error::FileProblem;
use crate::source::Source;
use containers::{Containers, State};
use links::{End, LinkId, Links};
use records::{Definitions, Field, Record};

#[derive(Default)]
struct Reader {
    out: Builder,
    /// Names by alias.
    types: HashMap<String, Arc<str>>,
    /// For each type's name, the names of its values by alias.
    values: HashMap<Arc<str>, HashMap<String, Arc<str>>>,
    containers: Containers,
    links: Links,
    /// By container and type.
    variables: BTreeMap<(usize, Arc<str>), Vec<Sample>>,
    is_starpu: bool,
    latest: u64,
}

pub fn read(source: &mut Source) -> Result<Timeline, FileProblem> {
    let mut reader = Reader::default();
    let mut definitions = Definitions::default();
    let mut buffer = Vec::new();
    while let Some(line) = source.line(&mut buffer)? {
        let outcome = match line.strip_prefix('%') {
            _ if line.starts_with('#') => continue,
            Some(_) if source.lacks_line_break() => Err("in the header"),
            Some(line) => {
                Ok(definitions.define(line).map_err(|detail| source.malformed(detail))?)
            }
            None => definitions.record(line).and_then(|record| reader.record(&record)),
        };
        if let Err(why) = outcome {
            reader.out.not_understood(why);
            if source.lacks_line_break() {
                reader.out.incomplete("the file stops inside a record");
            }
        }
    }
    Ok(reader.finish())
}

impl Reader {
    fn record(&mut self, record: &Record) -> Outcome {
        match record.event {
            "PajeDefineContainerType"
            | "PajeDefineStateType"
            | "PajeDefineLinkType"
            | "PajeDefineEventType"
            | "PajeDefineVariableType" => {
                let name = record.get(Field::Name)?;
                self.is_starpu |= name == starpu::WORKER_STATE;
                self.types.insert(record.alias()?.to_owned(), self.out.shared(name));
            }
            "PajeDefineEntityValue" => {
                let kind = self.kind(record)?;
                let name = self.out.shared(record.get(Field::Name)?);
                self.values.entry(kind).or_default().insert(record.alias()?.to_owned(), name);
            }
            "PajeCreateContainer" => {
                let kind = self.kind(record)?;
                let parent = record.get(Field::Container)?;
                let id = self.containers.create(
                    record.alias()?,
                    record.get(Field::Name)?,
                    kind,
                    parent,
                )?;
                if self.is_starpu {
                    self.containers.add_worker(id, &mut self.out);
                }
            }
            "PajeDestroyContainer" => {
                let time = self.time(record)?;
                let id = self.containers.find(record.get(Field::Name)?)?;
                for (id, state) in self.containers.destroy(id) {
                    self.leave(id, state, time);
                }
            }
            "PajeSetState" | "PajePushState" | "PajePopState" | "PajeResetState" => {
                self.state(record)?
            }
            "PajeStartLink" | "PajeEndLink" => self.link(record)?,
            "PajeNewEvent" => self.out.leave_out("instant events"),
            "PajeSetVariable" | "PajeAddVariable" | "PajeSubVariable" => self.variable(record)?,
            _ => return Err("of an unknown event"),
        }
        Ok(())
    }

    /// The format has no unit. StarPU writes milliseconds, and most others seconds.
    fn time(&mut self, record: &Record) -> Outcome<u64> {
        let time = decimal::scaled(
            record.get(Field::Time)?,
            if self.is_starpu { MILLISECONDS } else { SECONDS },
        );
        let time = time.and_then(|time| time.try_into().ok()).ok_or("without a valid time")?;
        self.latest = self.latest.max(time);
        Ok(time)
    }

    /// The name of the record's type. A record may give a type or a value by its alias or by its
    /// name.
    fn kind(&mut self, record: &Record) -> Outcome<Arc<str>> {
        let word = record.get(Field::Type)?;
        Ok(self.types.get(word).cloned().unwrap_or_else(|| self.out.shared(word)))
    }

    fn value(&mut self, kind: &str, record: &Record) -> Outcome<Arc<str>> {
        let word = record.get(Field::Value)?;
        let name = self.values.get(kind).and_then(|values| values.get(word));
        Ok(name.cloned().unwrap_or_else(|| self.out.shared(word)))
    }

    fn state(&mut self, record: &Record) -> Outcome {
        let time = self.time(record)?;
        let kind = self.kind(record)?;
        let id = self.containers.find(record.get(Field::Container)?)?;
        if self.is_starpu && starpu::repeats_tasks(&kind) {
            self.out.leave_out("states that repeat a task for its scheduling context");
            return Ok(());
        }
        let enters = matches!(record.event, "PajeSetState" | "PajePushState");
        let entered = enters.then(|| self.value(&kind, record)).transpose()?;
        let open = self.containers.states(id);
        let left: Vec<_> = match record.event {
            "PajePushState" => Vec::new(),
            "PajePopState" => {
                let at = open.iter().rposition(|state| state.kind == kind);
                vec![open.remove(at.ok_or("leaving a state that was not entered")?)]
            }
            _ => open.extract_if(.., |state| state.kind == kind).collect(),
        };
        let arguments = self.out.pool.arguments(record.others.iter().copied());
        open.extend(entered.clone().map(|name| State { kind, name, start: time, arguments }));
        // StarPU may set a task's state a second time, with its details.
        for state in left
            .into_iter()
            .filter(|state| state.start != time || Some(&state.name) != entered.as_ref())
        {
            self.leave(id, state, time);
        }
        Ok(())
    }

    fn variable(&mut self, record: &Record) -> Outcome {
        let time = self.time(record)?;
        let key = (self.containers.find(record.get(Field::Container)?)?, self.kind(record)?);
        let given = record.get(Field::Value)?.parse().ok().filter(|value: &f64| value.is_finite());
        let given = given.ok_or("with a variable's value that is no number")?;
        let samples = self.variables.entry(key).or_default();
        let last = samples.last().map_or(0.0, |sample| sample.value);
        let value = match record.event {
            "PajeAddVariable" => last + given,
            "PajeSubVariable" => last - given,
            _ => given,
        };
        samples.push(Sample { time, value });
        Ok(())
    }

    fn link(&mut self, record: &Record) -> Outcome {
        let time = self.time(record)?;
        let kind = self.kind(record)?;
        let value = self.value(&kind, record)?;
        let container = self.containers.find(record.get(Field::Peer)?)?;
        let end = End { is_start: record.event == "PajeStartLink", container, time };
        // One end may give the holder's alias, and the other its name.
        let holder = self.containers.find(record.get(Field::Container)?).ok();
        let id = LinkId { kind, holder, key: record.get(Field::Key)?.to_owned() };
        if let Some(link) = self.links.add_end(id, end, &mut self.out) {
            self.links.add_transfer(link, &value, &self.containers, self.is_starpu, &mut self.out);
        }
        Ok(())
    }

    /// The worker's queue, if the state is a task.
    fn queue_of(&self, id: usize, state: &State) -> Option<TrackId> {
        self.containers[id].queue.filter(|_| starpu::is_task(&state.kind, &state.name))
    }

    fn leave(&mut self, id: usize, state: State, end: u64) {
        let span = match builder::span(state.start, end) {
            Ok(span) => span,
            Err(why) => return self.out.not_understood(why),
        };
        let mut command = match self.queue_of(id, &state) {
            Some(queue) => builder::run(CommandKind::Launch, state.name, queue, span),
            None => {
                let thread = self.containers.thread(id, &mut self.out);
                builder::call(CommandKind::Other, state.name, thread, span)
            }
        };
        command.arguments = state.arguments;
        self.out.add(command);
    }

    fn finish(mut self) -> Timeline {
        for (id, state) in self.containers.destroy(containers::ROOT) {
            let Some(queue) = self.queue_of(id, &state) else {
                self.leave(id, state, self.latest);
                continue;
            };
            self.out.add(builder::unfinished(CommandKind::Launch, state.name, queue, state.start));
            self.out.incomplete("a task is still running at its end");
        }
        for ((id, kind), samples) in self.variables {
            let container = &self.containers[id];
            self.out.counter(&container.process, &format!("{kind} of {}", container.name), samples);
        }
        self.links.finish(&mut self.out);
        if !self.is_starpu {
            self.out.note("It is not from StarPU, so its times are taken to be seconds, and no state to be a kernel.");
        }
        self.out.sort_tracks();
        self.out.finish()
    }
}
