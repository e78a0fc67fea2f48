//! Converts a timeline to Arrow tables, and back.

use std::sync::Arc;

use arrow::datatypes::{Float64Type, UInt32Type, UInt64Type};
use foldhash::HashMap;

use super::{
    Arguments, Command, CommandId, CommandKind, Counter, Memory, MemoryId, MemoryKind, Sample,
    Setup, Span, Timeline, Tracing, TrackId, Usage, Use,
};
use crate::columns::{Columns, Table, flags, lists, numbers, optional, texts};
use crate::error::{Damage, ensure};
use crate::steps::Lists;

pub(crate) fn encode(timeline: &Timeline) -> [(&'static str, Columns); 7] {
    let mut rows = HashMap::default();
    let mut setups = Vec::new();
    for setup in timeline.commands.iter().filter_map(|command| command.setup.as_deref()) {
        rows.entry(setup).or_insert_with(|| {
            setups.push(setup);
            setups.len() as u32 - 1
        });
    }
    let [names, arguments] = encode_arguments(&timeline.commands);
    [
        ("setups", encode_setups(&setups)),
        ("memories", encode_memories(timeline)),
        ("commands", encode_commands(&timeline.commands, &rows)),
        ("uses", encode_uses(&timeline.commands)),
        ("argument_names", names),
        ("arguments", arguments),
        ("samples", encode_samples(&timeline.counters)),
    ]
}

/// Fills in what the manifest does not hold. Format 1 has no arguments.
pub(crate) fn decode(
    timeline: &mut Timeline,
    has_arguments: bool,
    mut table: impl FnMut(&str) -> Result<Table, Damage>,
) -> Result<(), Damage> {
    let memories = table("memories")?;
    timeline.memories = decode_memories(&memories)?;
    let flags = memories.or_default("flags", Table::optional::<UInt64Type>)?;
    timeline.memory_flags = flags.into_iter().map_while(|flags| flags).collect();
    let setups = decode_setups(&table("setups")?)?;
    timeline.commands = decode_commands(&table("commands")?, &setups)?;
    if has_arguments {
        decode_arguments(&table("argument_names")?, &table("arguments")?, &mut timeline.commands)?;
    }
    if !timeline.counters.is_empty() {
        decode_samples(&table("samples")?, &mut timeline.counters)?;
    }
    decode_uses(&table("uses")?, &mut timeline.commands)
}

fn unknown(word: &str) -> Damage {
    Damage(format!("the timeline has `{word}`, which is of no known kind"))
}

fn encode_memories(timeline: &Timeline) -> Columns {
    let memories = &timeline.memories;
    let flags = (0..memories.len()).map(|row| timeline.memory_flags.get(row).copied());
    let parents = || memories.iter().map(|memory| memory.parent);
    vec![
        ("kind", texts(memories.iter().map(|memory| Some(memory.kind.name())))),
        ("bytes", numbers::<UInt64Type>(memories.iter().map(|memory| memory.bytes).collect())),
        ("parent", optional::<UInt32Type>(parents().map(|parent| Some(parent?.0.0)))),
        ("offset", optional::<UInt64Type>(parents().map(|parent| Some(parent?.1)))),
        ("flags", optional::<UInt64Type>(flags)),
    ]
}

fn decode_memories(table: &Table) -> Result<Vec<Memory>, Damage> {
    let kind = table.texts("kind")?;
    let bytes = table.numbers::<UInt64Type>("bytes")?;
    let parent = table.optional::<UInt32Type>("parent")?;
    let offset = table.optional::<UInt64Type>("offset")?;
    let memory = |row: usize| {
        Ok(Memory {
            kind: MemoryKind::from_name(kind[row]).ok_or_else(|| unknown(kind[row]))?,
            bytes: bytes[row],
            parent: parent[row].map(MemoryId).zip(offset[row]),
        })
    };
    (0..table.rows()).map(memory).collect()
}

fn encode_setups(setups: &[&Setup]) -> Columns {
    let list = |of: fn(&Setup) -> &[u64]| {
        lists::<UInt64Type>(&Lists::of(setups.iter().map(|setup| of(setup).iter().copied())))
    };
    vec![
        ("program", optional::<UInt64Type>(setups.iter().map(|setup| setup.program))),
        ("global", list(|setup| &setup.global)),
        ("local", list(|setup| &setup.local)),
        ("offset", list(|setup| &setup.offset)),
        ("values", list(|setup| &setup.values)),
    ]
}

fn decode_setups(table: &Table) -> Result<Vec<Arc<Setup>>, Damage> {
    let program = table.optional::<UInt64Type>("program")?;
    let list = Table::lists::<UInt64Type>;
    let columns = [
        list(table, "global")?,
        list(table, "local")?,
        list(table, "offset")?,
        list(table, "values")?,
    ];
    let setup = |row: usize| {
        let [global, local, offset, values] = columns.each_ref().map(|lists| lists.get(row).into());
        Arc::new(Setup { program: program[row], global, local, offset, values })
    };
    Ok((0..table.rows()).map(setup).collect())
}

fn encode_commands(commands: &[Command], setups: &HashMap<&Setup, u32>) -> Columns {
    let text = |of: fn(&Command) -> Option<&str>| texts(commands.iter().map(of));
    let index = |of: fn(&Command) -> Option<u32>| optional::<UInt32Type>(commands.iter().map(of));
    let long = |of: fn(&Command) -> Option<u64>| optional::<UInt64Type>(commands.iter().map(of));
    let waits = Lists::of(commands.iter().map(|command| command.waits.iter().map(|id| id.0)));
    let launch = index(|command| match command.tracing {
        Tracing::Traced(launch) => Some(launch as u32),
        _ => None,
    });
    let setup = |command: &Command| Some(setups[command.setup.as_deref()?]);
    let untraced = text(|command| match &command.tracing {
        Tracing::Failed(reason) => Some(reason),
        _ => None,
    });
    vec![
        ("kind", text(|command| Some(command.kind.name()))),
        ("name", text(|command| Some(&command.name))),
        ("detail", text(|command| command.detail.as_deref())),
        ("thread", index(|command| Some(command.call?.0.0))),
        ("called", long(|command| Some(command.call?.1.start))),
        ("returned", long(|command| Some(command.call?.1.end))),
        ("queue", index(|command| Some(command.queue?.0))),
        ("queued", long(|command| command.queued)),
        ("started", long(|command| Some(command.run?.start))),
        ("ended", long(|command| Some(command.run?.end))),
        ("blocking", flags(commands.iter().map(|command| command.blocking))),
        ("bytes", long(|command| Some(command.bytes))),
        ("waits", lists::<UInt32Type>(&waits)),
        ("launch", launch),
        ("untraced", untraced),
        ("failure", text(|command| command.failure.as_deref())),
        ("hash", long(|command| command.hash)),
        ("watched", flags(commands.iter().map(|command| command.watched))),
        ("setup", optional::<UInt32Type>(commands.iter().map(setup))),
        ("writable", flags(commands.iter().map(|command| command.is_writable))),
        ("source_changed", flags(commands.iter().map(|command| command.source_changed))),
    ]
}

fn decode_commands(table: &Table, setups: &[Arc<Setup>]) -> Result<Vec<Command>, Damage> {
    let kind = table.texts("kind")?;
    let name = table.texts("name")?;
    let detail = table.texts("detail")?;
    let untraced = table.texts("untraced")?;
    let failure = table.texts("failure")?;
    let index = |name| table.optional::<UInt32Type>(name);
    let thread = index("thread")?;
    let queue = index("queue")?;
    let launch = index("launch")?;
    let time = |name| table.optional::<UInt64Type>(name);
    let called = time("called")?;
    let returned = time("returned")?;
    let queued = time("queued")?;
    let started = time("started")?;
    let ended = time("ended")?;
    let blocking = table.flags("blocking")?;
    let bytes = table.numbers::<UInt64Type>("bytes")?;
    let waits = table.lists::<UInt32Type>("waits")?;
    let hash = table.optional::<UInt64Type>("hash")?;
    let watched = table.flags("watched")?;
    let setup = index("setup")?;
    let is_writable = table.or_default("writable", Table::flags)?;
    let source_changed = table.or_default("source_changed", Table::flags)?;
    let is_there = |&row: &u32| (row as usize) < setups.len();
    ensure(setup.iter().flatten().all(is_there), "a launch's setup is missing")?;

    // A long timeline repeats a few texts very often.
    let mut known: HashMap<&str, Arc<str>> = HashMap::default();
    let mut shared = |text| {
        (!str::is_empty(text)).then(|| known.entry(text).or_insert_with(|| text.into()).clone())
    };
    let span = |start: Option<u64>, end: Option<u64>| Some(Span { start: start?, end: end? });
    let command = |row: usize| {
        Ok(Command {
            kind: CommandKind::from_name(kind[row]).ok_or_else(|| unknown(kind[row]))?,
            name: shared(name[row]).unwrap_or_default(),
            detail: shared(detail[row]),
            call: thread[row].map(TrackId).zip(span(called[row], returned[row])),
            queue: queue[row].map(TrackId),
            queued: queued[row],
            run: span(started[row], ended[row]),
            blocking: blocking[row],
            bytes: bytes[row],
            uses: Box::default(),
            waits: waits.get(row).iter().copied().map(CommandId).collect(),
            tracing: match launch[row] {
                Some(launch) => Tracing::Traced(launch as usize),
                None => shared(untraced[row]).map_or(Tracing::NotChosen, Tracing::Failed),
            },
            failure: shared(failure[row]),
            hash: hash[row],
            watched: watched[row],
            setup: setup[row].map(|row| setups[row as usize].clone()),
            is_writable: is_writable[row],
            source_changed: source_changed[row],
            arguments: Arguments::default(),
        })
    };
    (0..table.rows()).map(command).collect()
}

fn encode_uses(commands: &[Command]) -> Columns {
    let each = || commands.iter().flat_map(|command| &command.uses);
    let rows = (0..).zip(commands).flat_map(|(row, command)| command.uses.iter().map(move |_| row));
    vec![
        ("command", numbers::<UInt32Type>(rows.collect())),
        ("memory", numbers::<UInt32Type>(each().map(|used| used.memory.0).collect())),
        ("usage", texts(each().map(|used| Some(used.usage.name())))),
        ("offset", numbers::<UInt64Type>(each().map(|used| used.offset).collect())),
        ("bytes", numbers::<UInt64Type>(each().map(|used| used.bytes).collect())),
        ("argument", optional::<UInt32Type>(each().map(|used| used.argument))),
    ]
}

fn decode_uses(table: &Table, commands: &mut [Command]) -> Result<(), Damage> {
    let command = table.numbers::<UInt32Type>("command")?;
    let usage = table.texts("usage")?;
    let long = |name| table.numbers::<UInt64Type>(name);
    let offset = long("offset")?;
    let bytes = long("bytes")?;
    let memory = table.numbers::<UInt32Type>("memory")?;
    let argument = table.optional::<UInt32Type>("argument")?;
    ensure(
        command.is_sorted() && command.last().is_none_or(|&last| (last as usize) < commands.len()),
        "the uses do not match the commands",
    )?;
    let used = |row: usize| {
        Ok(Use {
            memory: MemoryId(memory[row]),
            usage: Usage::from_name(usage[row]).ok_or_else(|| unknown(usage[row]))?,
            offset: offset[row],
            bytes: bytes[row],
            argument: argument[row],
        })
    };
    let mut first = 0;
    for run in command.chunk_by(|a, b| a == b) {
        let rows = first..first + run.len();
        first = rows.end;
        commands[run[0] as usize].uses = rows.map(used).collect::<Result<_, Damage>>()?;
    }
    Ok(())
}

/// The distinct lists of names, and a row for each command that has arguments.
fn encode_arguments(commands: &[Command]) -> [Columns; 2] {
    let given = || (0..).zip(commands).filter(|(_, command)| !command.arguments.is_empty());
    let mut rows = HashMap::default();
    let mut lists = Vec::new();
    let names = given().map(|(_, command)| {
        *rows.entry(&command.arguments.names).or_insert_with(|| {
            lists.push(command.arguments.names.as_deref());
            lists.len() as u32 - 1
        })
    });
    let arguments = vec![
        ("command", numbers::<UInt32Type>(given().map(|(row, _)| row).collect())),
        ("names", numbers::<UInt32Type>(names.collect())),
        ("values", texts(given().map(|(_, command)| command.arguments.values.as_deref()))),
    ];
    [vec![("names", texts(lists.into_iter()))], arguments]
}

fn decode_arguments(lists: &Table, table: &Table, commands: &mut [Command]) -> Result<(), Damage> {
    let lists: Vec<Arc<str>> = lists.texts("names")?.into_iter().map(Arc::from).collect();
    let command = table.numbers::<UInt32Type>("command")?;
    let names = table.numbers::<UInt32Type>("names")?;
    for (row, values) in table.texts("values")?.into_iter().enumerate() {
        let found = commands.get_mut(command[row] as usize).zip(lists.get(names[row] as usize));
        let (command, names) =
            found.ok_or_else(|| Damage("an argument's command or name is missing".into()))?;
        command.arguments = Arguments { names: Some(names.clone()), values: Some(values.into()) };
    }
    Ok(())
}

fn encode_samples(counters: &[Counter]) -> Columns {
    let each = || counters.iter().flat_map(|counter| &counter.samples);
    let rows =
        (0..).zip(counters).flat_map(|(row, counter)| counter.samples.iter().map(move |_| row));
    vec![
        ("counter", numbers::<UInt32Type>(rows.collect())),
        ("time", numbers::<UInt64Type>(each().map(|sample| sample.time).collect())),
        ("value", numbers::<Float64Type>(each().map(|sample| sample.value).collect())),
    ]
}

fn decode_samples(table: &Table, counters: &mut [Counter]) -> Result<(), Damage> {
    let time = table.numbers::<UInt64Type>("time")?;
    let value = table.numbers::<Float64Type>("value")?;
    for (row, &counter) in table.numbers::<UInt32Type>("counter")?.iter().enumerate() {
        let counter = counters.get_mut(counter as usize);
        let counter = counter.ok_or_else(|| Damage("a sample's counter is missing".into()))?;
        counter.samples.push(Sample { time: time[row], value: value[row] });
    }
    Ok(())
}
