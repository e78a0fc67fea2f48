//! Calls that the driver refused. A program that ignores the code goes on without their work.

use std::collections::BTreeMap;

use lanescope_trace::timeline::{Command, CommandId, CommandKind};

use crate::findings::facts::{Facts, Wording};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::program_search::{CommandSets, FoundInProgram, ProgramSearch, Saving};
use crate::findings::rule::{Check, Finder, Rule};
use crate::schedule::command_ids;
use crate::words::counted;

pub const RULE: Rule = Rule {
    label: "Failed call",
    is_bug: false,
    measure: None,
    checks: &[Check { find: Finder::Program(find), manual: MANUAL }],
};

const MANUAL: ManualEntry = ManualEntry {
    found_when: "The driver refused an enqueue, a wait, a build, a kernel's argument, or the making of a queue, a memory, \
        a sampler or a kernel. Queries are left out, as programs try those on purpose.",
    note_when: None,
    example: Example::Program {
        diff: "
-size_t global = 100, local = 64;
+size_t global = 128, local = 64;
 clEnqueueNDRangeKernel(queue, scale, 1, NULL, &global, &local, 0, NULL, NULL);",
        message: || {
            let facts = FailedCall {
                call: "a launch of `scale`".to_owned(),
                arguments: Some("100 items in groups of 64".to_owned()),
                code: "CL_INVALID_WORK_GROUP_SIZE".to_owned(),
                has_partial_group: true,
                calls: 1,
            };
            facts.wording().for_manual()
        },
    },
};

#[derive(Debug)]
struct FailedCall {
    call: String,
    /// Of the first one.
    arguments: Option<String>,
    code: String,
    /// For a launch: whether its global size is no multiple of its local size.
    has_partial_group: bool,
    calls: u64,
}

fn find(search: &ProgramSearch) -> Vec<FoundInProgram> {
    let timeline = search.schedule.timeline;
    let mut refused = BTreeMap::<_, Vec<CommandId>>::new();
    for (id, command) in command_ids(timeline).zip(&timeline.commands) {
        command
            .refusal()
            .into_iter()
            .for_each(|code| refused.entry((&command.name, code)).or_default().push(id));
    }
    let describe = |((_, code), commands): ((_, &str), Vec<CommandId>)| {
        let first @ Command { name, kind, detail, .. } = timeline.command(commands[0]);
        let mut sizes = first.setup.iter().flat_map(|setup| setup.global.iter().zip(&setup.local));
        let facts = FailedCall {
            call: if *kind == CommandKind::Launch {
                format!("a launch of `{name}`")
            } else {
                format!("`{name}`")
            },
            arguments: detail.as_deref().map(str::to_owned),
            code: code.to_owned(),
            has_partial_group: sizes.any(|(global, &local)| !global.is_multiple_of(local)),
            calls: commands.len() as u64,
        };
        FoundInProgram::new(facts, CommandSets::new(commands.chunks(1)), Saving::default())
    };
    refused.into_iter().map(describe).collect()
}

impl FailedCall {
    fn likely_cause(&self) -> Option<&'static str> {
        let is_about = |word| self.call.contains(word);
        Some(match self.code.strip_prefix("CL_")? {
            "INVALID_WORK_GROUP_SIZE" if self.has_partial_group => {
                "The global size is no multiple of the local size. Round it up, and test the id in the kernel."
            }
            "INVALID_WORK_GROUP_SIZE" => {
                "The group is larger than the device or the kernel allows, or is not the kernel's reqd_work_group_size."
            }
            "INVALID_WORK_ITEM_SIZE" => {
                "The group is too long along one axis: see CL_DEVICE_MAX_WORK_ITEM_SIZES."
            }
            "INVALID_GLOBAL_WORK_SIZE" | "INVALID_WORK_DIMENSION" => {
                "A launch needs one to three global sizes, none of them 0."
            }
            "INVALID_KERNEL_ARGS" => {
                "An argument has not been set, perhaps because its clSetKernelArg failed."
            }
            "INVALID_ARG_SIZE" => {
                "The size is not that of the parameter's type. A buffer takes sizeof(cl_mem), and an `int` takes 4."
            }
            "INVALID_ARG_INDEX" => "The kernel has fewer parameters. They count from 0.",
            "INVALID_ARG_VALUE" => {
                "A __local pointer takes a size and NULL. Any other parameter needs a value."
            }
            "INVALID_KERNEL_NAME" => "The program has no kernel of that name.",
            "INVALID_PROGRAM_EXECUTABLE" => {
                "The program has not been built for this device, or its build failed."
            }
            "BUILD_PROGRAM_FAILURE" | "COMPILE_PROGRAM_FAILURE" | "LINK_PROGRAM_FAILURE" => {
                "The source has an error. clGetProgramBuildInfo gives the log."
            }
            "INVALID_BUILD_OPTIONS" | "INVALID_COMPILER_OPTIONS" => {
                "This driver does not know one of the options."
            }
            "MISALIGNED_SUB_BUFFER_OFFSET" => {
                "A sub-buffer must start at a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN, which is in bits."
            }
            "INVALID_BUFFER_SIZE" => "The size is 0, or more than CL_DEVICE_MAX_MEM_ALLOC_SIZE.",
            "INVALID_HOST_PTR" => {
                "A host pointer must be given with CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR, and only then."
            }
            "IMAGE_FORMAT_NOT_SUPPORTED" | "INVALID_IMAGE_FORMAT_DESCRIPTOR" => {
                "This device lacks the format: see clGetSupportedImageFormats."
            }
            "INVALID_IMAGE_SIZE" => "The image is empty, or larger than the device allows.",
            "MEM_COPY_OVERLAP" => "The source and the destination overlap.",
            "MEM_OBJECT_ALLOCATION_FAILURE" | "OUT_OF_HOST_MEMORY" => {
                "Memory has run out. Release what is no longer needed."
            }
            "OUT_OF_RESOURCES" => {
                "The kernel needs too many registers or too much local memory, or an earlier one faulted."
            }
            "INVALID_EVENT_WAIT_LIST" | "INVALID_EVENT" => {
                "An event was released or never set, or the count and the list disagree."
            }
            "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST" => {
                "A command that it waits for has failed."
            }
            "INVALID_CONTEXT" => {
                "The queue, the kernel, the memories and the events must all be of one context."
            }
            "INVALID_MEM_OBJECT"
            | "INVALID_KERNEL"
            | "INVALID_PROGRAM"
            | "INVALID_COMMAND_QUEUE"
            | "INVALID_SAMPLER" => {
                "The object was released, or the call that should have made it failed."
            }
            "INVALID_OPERATION" if is_about("Enqueue") => {
                "The memory's CL_MEM_HOST_ flags forbid it, or the device cannot do it."
            }
            "INVALID_VALUE" if is_about("Enqueue") || is_about("SubBuffer") => {
                "The range is empty or lies outside the memory, or a pointer is null. Sizes are in bytes."
            }
            "INVALID_VALUE" => "Flags that exclude each other are given, or a pointer is null.",
            _ => return None,
        })
    }
}

impl Facts for FailedCall {
    fn wording(&self) -> Wording {
        let Self { call, arguments, code, calls, .. } = self;
        let arguments = arguments.as_ref().map_or(String::new(), |own| format!(" ({own})"));
        Wording {
            cause: format!("The driver refused {call}{arguments} with {code}."),
            cost: format!("{} did nothing.", counted(*calls, "call")),
            advice: Some(
                self.likely_cause().unwrap_or("Check the code that each call returns.").to_owned(),
            ),
        }
    }
}
