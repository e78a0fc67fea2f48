//! One source that is built again, with the same options and for the same devices.

use std::collections::HashSet;

use lanescope_trace::timeline::CommandKind;

use crate::findings::facts::{Facts, Wording};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::program_search::{CommandSets, FoundInProgram, ProgramSearch, Saving, total};
use crate::findings::rule::{Check, Finder, Rule};
use crate::schedule::command_ids;
use crate::words::{counted, duration};

pub const RULE: Rule = Rule {
    label: "Repeated build",
    is_bug: false,
    measure: None,
    checks: &[Check { find: Finder::Program(find), manual: MANUAL }],
};

const MANUAL: ManualEntry = ManualEntry {
    found_when: "A process builds one source again, with the same options and for the same devices.",
    note_when: None,
    example: Example::Program {
        diff: "
+cl_kernel kernel = build(source);
 for (int step = 0; step < 8; step++) {
-    cl_kernel kernel = build(source);
     clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL);
 }",
        message: || {
            RepeatedBuild { sources: 1, repeats: 7, ns: 840_000_000 }.wording().for_manual()
        },
    },
};

#[derive(Debug)]
struct RepeatedBuild {
    sources: u64,
    repeats: u64,
    ns: u64,
}

fn find(search: &ProgramSearch) -> Vec<FoundInProgram> {
    let timeline = search.schedule.timeline;
    let mut built = HashSet::new();
    let builds = command_ids(timeline)
        .zip(&timeline.commands)
        .filter(|(_, own)| own.kind == CommandKind::Build && own.failure.is_none());
    let repeats = Vec::from_iter(
        builds.filter(|(_, build)| build.hash.is_some_and(|hash| !built.insert(hash))),
    );
    if repeats.is_empty() {
        return Vec::new();
    }
    let ns = total(repeats.iter().filter_map(|(_, build)| Some(build.call?.1.duration())));
    let sources = HashSet::<_>::from_iter(repeats.iter().map(|(_, build)| build.hash)).len() as u64;
    let occurrences = CommandSets::new(repeats.iter().map(|(id, _)| std::slice::from_ref(id)));
    let facts = RepeatedBuild { sources, repeats: occurrences.count, ns };
    vec![FoundInProgram::new(facts, occurrences, Saving { ns, ..Saving::default() })]
}

impl Facts for RepeatedBuild {
    fn wording(&self) -> Wording {
        let Self { sources, repeats, ns } = *self;
        let what = if sources == 1 { "one source".to_owned() } else { counted(sources, "source") };
        Wording {
            cause: format!("The program builds {what} again, with the same options."),
            cost: format!(
                "{} took {} (measured).",
                counted(repeats, "repeated build"),
                duration(ns)
            ),
            advice: Some("Build it once, and keep the program and its kernels.".to_owned()),
        }
    }
}
