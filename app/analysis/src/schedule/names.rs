//! Memories and commands as sentences name them.

use std::sync::Arc;

use foldhash::HashMap;
use lanescope_trace::timeline::{Command, CommandKind, MemoryKind};
use lanescope_trace::{Launch, Timeline};

use crate::{Witness, words};

/// Programs do not name their memories, so each goes by the first argument that it was.
pub fn of_memories(timeline: &Timeline, launches: &[Arc<Launch>]) -> Vec<String> {
    let signatures: HashMap<_, _> =
        launches.iter().map(|launch| (&*launch.info.kernel, &launch.info.parameters)).collect();
    let mut roles = vec![None; timeline.memories.len()];
    for command in &timeline.commands {
        for used in &command.uses {
            let role = &mut roles[used.memory.index()];
            *role = role.or(used.argument.map(|argument| (&*command.name, argument as usize)));
        }
    }
    let name = |(index, role): (usize, Option<(&str, usize)>)| {
        let noun = match timeline.memories[index].kind {
            MemoryKind::Shared => "allocation",
            kind => kind.name(),
        };
        let Some((kernel, argument)) = role else { return format!("{noun} {index}") };
        match signatures.get(kernel).and_then(|parameters| parameters.get(argument)) {
            Some(parameter) => format!("{noun} {index} (`{}` of `{kernel}`)", parameter.name),
            None => format!("{noun} {index} (argument {argument} of `{kernel}`)"),
        }
    };
    roles.into_iter().enumerate().map(name).collect()
}

/// A C++ kernel's name can fill a screen. The JSON has all of it.
pub fn shortened(name: &str) -> String {
    const LONGEST: usize = 64;
    let cut = name.char_indices().nth(LONGEST);
    cut.map_or(name.to_owned(), |(at, _)| format!("{}…", &name[..at]))
}

/// A name as code, to go in a sentence.
pub fn quoted(name: &str) -> String {
    format!("`{}`", shortened(name).replace('`', "'"))
}

/// Each distinct name once, and by command the index of its call's name and of its own.
pub fn numbered(timeline: &Timeline) -> (Vec<Arc<str>>, Vec<[u32; 2]>) {
    let mut names = Vec::new();
    let mut known = HashMap::<&str, u32>::default();
    let numbers = timeline.commands.iter().map(|command| {
        [command.call_name(), &command.name].map(|name| {
            *known.entry(name).or_insert_with(|| {
                names.push(name.into());
                names.len() as u32 - 1
            })
        })
    });
    let numbers = numbers.collect();
    (names, numbers)
}

/// "`scale`", or "a read".
pub fn of_command(command: &Command) -> String {
    match command.kind {
        CommandKind::Launch | CommandKind::Other => format!("`{}`", command.name),
        CommandKind::Unmap => "an unmap".to_owned(),
        CommandKind::Migrate => "a migration".to_owned(),
        kind => format!("a {kind}"),
    }
}

/// "`out[3]` at scale.cl:7".
pub fn of_access(launch: &Launch, witness: Witness) -> String {
    let site = witness.site(launch);
    let image = site.image.and_then(|image| launch.object(image)).map(|image| image.name.clone());
    let what = image.unwrap_or_else(|| words::element(launch, witness.address(launch)));
    format!("`{what}` at {}", words::place(launch, site.at))
}
