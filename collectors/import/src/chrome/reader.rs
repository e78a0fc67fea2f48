//! Joins the begin and end events of slices, and keeps the arguments that some producer uses.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use lanescope_trace::timeline::Arguments;
use serde::Deserialize;

use super::event::{Args, Event, Field};
use super::stream::{self, Item};
use crate::builder::Builder;
use crate::decimal::{self, MICROSECONDS};
use crate::error::FileProblem;
use crate::extension;
use crate::slices::{self, ArrowEnd, RareArgs, Slice, Slices};
use crate::source::Source;

/// Flows of these categories only repeat what their slices' arguments say.
const REPEATED_FLOWS: [&str; 5] =
    ["ac2g", "async_gpu", "async_cpu_to_gpu", "Commands", extension::FLOWS];

/// How the categories start whose flows lead from a call to its work: rocprof's, and unitrace's.
const ISSUING_FLOWS: [&str; 3] = ["DataFlow", "Flow_H2D", "CL_Flow_H2D"];

pub fn read(source: &mut Source, out: &mut Builder) -> Result<Slices, FileProblem> {
    let mut reader = Reader {
        file: Slices::default(),
        out,
        last_row: 0,
        open: BTreeMap::new(),
        sizes: HashMap::default(),
    };
    let is_whole = stream::read(source, |item| match item {
        Item::Event(event) => reader.event(event),
        Item::Stray => reader.out.not_understood("with the wrong form for an event"),
        Item::Key(key, value) => reader.key(key, Field(Some(value))),
    })?;
    let Reader { file, open, .. } = reader;
    if !is_whole {
        out.incomplete("the file stops before its closing bracket");
    }
    open.values().flatten().for_each(|_| out.never_ends());
    Ok(file)
}

struct Reader<'a> {
    file: Slices,
    out: &'a mut Builder,
    last_row: usize,
    /// Slices that have begun, by what their end will have in common with them.
    open: BTreeMap<Opening, Vec<Slice>>,
    /// A launch's sizes in words, by how the file spells its grid and then its block.
    sizes: HashMap<String, HashMap<String, Arc<str>>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Opening {
    Row(usize),
    /// The `pid`, category and id of an asynchronous slice.
    Id([String; 3]),
}

fn time(field: Field) -> Option<i64> {
    decimal::scaled(&field.text(), MICROSECONDS)
}

impl Reader<'_> {
    fn key(&mut self, key: &str, value: Field) {
        #[derive(Default, Deserialize)]
        #[serde(default, bound(deserialize = "'de: 'a"))]
        struct Properties<'a> {
            id: Field<'a>,
            name: Field<'a>,
            rank: Field<'a>,
        }
        let file = &mut self.file;
        match key {
            "baseTimeNanoseconds" => file.base = decimal::scaled(&value.text(), 0),
            "beginningOfTime" => file.base = time(value),
            "distributedInfo" => {
                file.rank = value.parse().and_then(|Properties { rank, .. }| rank.number())
            }
            "deviceProperties" => {
                let devices = value.parse::<Vec<Properties>>().into_iter().flatten();
                file.devices = devices
                    .map(|device| (device.id.text().into(), device.name.text().into()))
                    .collect();
            }
            _ => {}
        }
    }

    fn event(&mut self, event: &Event) {
        let understood = match &*event.ph.text() {
            "X" => time(event.dur).and_then(|duration| self.add(event, duration.try_into().ok()?)),
            "i" | "I" | "n" | "R" => self.add(event, 0),
            "B" | "b" => self.slice(event, 0).map(|slice| {
                let opening = self.opening(event);
                self.open.entry(opening).or_default().push(slice);
            }),
            "E" | "e" => self.end(event),
            "M" => return self.metadata(event),
            "s" | "t" | "f" if REPEATED_FLOWS.contains(&&*event.cat.text()) => return,
            "s" | "t" | "f"
                if ISSUING_FLOWS.iter().any(|start| event.cat.text().starts_with(start)) =>
            {
                self.arrow(event)
            }
            "s" | "t" | "f" => return self.out.leave_out("ends of arrows"),
            "C" => self.counter(event),
            // XLA closes its array with `{}`.
            "" if !event.name.is_given() && !event.ts.is_given() => return,
            _ => return self.out.not_understood("with an unknown `ph`"),
        };
        if understood.is_none() {
            self.out.not_understood("without a valid `ts` or `dur`");
        }
    }

    fn row(&mut self, event: &Event) -> usize {
        let pid = event.pid.text();
        let tid = event.tid.text();
        let rows = &self.file.rows;
        if rows.get(self.last_row).is_none_or(|row| *row.tid != *tid || *row.pid != *pid) {
            self.last_row = self.file.row(self.out.shared(&pid), self.out.shared(&tid));
        }
        self.last_row
    }

    fn arrow(&mut self, event: &Event) -> Option<()> {
        let end = ArrowEnd {
            id: FixedState::default().hash_one((event.cat.text(), event.id.text())),
            is_start: event.ph.text() == "s",
            time: time(event.ts)?,
            row: self.row(event),
        };
        self.file.arrows.push(end);
        Some(())
    }

    fn opening(&mut self, event: &Event) -> Opening {
        match &*event.ph.text() {
            "B" | "E" => Opening::Row(self.row(event)),
            _ => Opening::Id([event.pid, event.cat, event.id].map(|field| field.text().into())),
        }
    }

    fn add(&mut self, event: &Event, duration: u64) -> Option<()> {
        self.slice(event, duration).map(|slice| self.file.slices.push(slice))
    }

    fn end(&mut self, event: &Event) -> Option<()> {
        let end = time(event.ts)?;
        let opening = self.opening(event);
        let Some(mut slice) = self.open.get_mut(&opening).and_then(Vec::pop) else {
            self.out.not_understood("ending a slice that never began");
            return Some(());
        };
        slice.duration = end.checked_sub(slice.start)?.try_into().ok()?;
        if let Some(args) = &event.args {
            let added = self.arguments(args);
            slice.arguments = self.out.joined(&slice.arguments, added.iter());
        }
        self.file.slices.push(slice);
        Some(())
    }

    /// Each argument is a counter of its own, which is named as in Perfetto unless it is `value`.
    fn counter(&mut self, event: &Event) -> Option<()> {
        let time = time(event.ts)?;
        let pid = self.out.shared(&event.pid.text());
        let mut title = event.name.text();
        if event.id.is_given() {
            title = format!("{title} id: {}", event.id.text()).into();
        }
        for (series, value) in event.args.iter().flat_map(Args::texts) {
            let Some(value) = value.parse().ok().filter(|value: &f64| value.is_finite()) else {
                self.out.not_understood("with a counter's value that is no number");
                continue;
            };
            let is_plain = series.is_empty() || series == "value" || series == title;
            let name = if is_plain { title.to_string() } else { format!("{title} {series}") };
            self.file.counters.entry((pid.clone(), name)).or_default().push((time, value));
        }
        Some(())
    }

    fn slice(&mut self, event: &Event, duration: u64) -> Option<Slice> {
        let link = |args: &Args| {
            [args.correlation, args.correlation_id, args.id].into_iter().find_map(Field::number)
        };
        Some(Slice {
            start: time(event.ts)?,
            duration,
            row: self.row(event),
            name: self.out.shared(&event.name.text()),
            category: self.text(event.cat),
            link: event.args.as_ref().and_then(link),
            arguments: event.args.as_ref().map(|args| self.arguments(args)).unwrap_or_default(),
            rare_args: event.args.as_ref().and_then(|args| self.rare_args(args)),
        })
    }

    fn arguments(&mut self, args: &Args) -> Arguments {
        if args.lanescope.is_given() {
            let own = args.arguments.parse::<Args>().unwrap_or_default();
            return self.out.pool.arguments(own.texts());
        }
        self.out.pool.arguments(args.texts())
    }

    fn text(&mut self, field: Field) -> Option<Arc<str>> {
        field.0.map(|_| self.out.shared(&field.text()))
    }

    fn rare_args(&mut self, args: &Args) -> Option<Box<RareArgs>> {
        let said = [args.detail, args.memcpy_details, args.memset_details, args.hlo_module];
        let said = said.into_iter().find(|field| field.is_given()).unwrap_or_default();
        let rare = [
            said,
            args.grid,
            args.bytes,
            args.size,
            args.hlo_op,
            args.count,
            args.wait_on_stream,
            args.lanescope,
        ];
        if !rare.into_iter().any(Field::is_given) {
            return None;
        }
        Some(Box::new(RareArgs {
            detail: self.sizes(args).or_else(|| self.text(said)),
            bytes: args.bytes.number().or(args.size.number()).unwrap_or(0),
            operation_on: args.hlo_op.0.map(|_| args.device_ordinal.number().unwrap_or(0)),
            count: args.count.number(),
            awaits: args
                .wait_on_stream
                .number()
                .zip(args.wait_on_cuda_event_record_corr_id.number()),
            own: args.lanescope.parse(),
        }))
    }

    fn sizes(&mut self, args: &Args) -> Option<Arc<str>> {
        let grid = args.grid.0?.get();
        let block = args.block.0?.get();
        if let Some(known) = self.sizes.get(grid).and_then(|blocks| blocks.get(block)) {
            return Some(known.clone());
        }
        let words = self.out.shared(&slices::sizes(args.grid.parse()?, args.block.parse()?));
        self.sizes.entry(grid.into()).or_default().insert(block.into(), words.clone());
        Some(words)
    }

    fn metadata(&mut self, event: &Event) {
        let Some(args) = &event.args else { return };
        let name = Some(args.name.text().trim().to_owned()).filter(|name| !name.is_empty());
        match &*event.name.text() {
            "process_name" => {
                self.file.processes.extend(name.map(|name| (event.pid.text().into(), name)))
            }
            "thread_name" => {
                let row = self.row(event);
                self.file.rows[row].name = name;
            }
            "clintercept_start_time" => self.file.intercept_start = time(args.start_time),
            extension::HEAD => self.file.own = args.lanescope.parse(),
            _ => {}
        }
    }
}
