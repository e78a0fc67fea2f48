//! The OpenCL C that goes before the instrumented program.

use std::collections::BTreeMap;

use lanescope_trace::{Address, ObjectId, Scalar};

use crate::abi::{self, Control};
use crate::checks::PRIVATE_OFFSET_BITS;
use crate::front::types::Memory;
use crate::{Probe, Target};

/// The parts of the runtime that a program uses. The rest is left out, to build and run faster.
#[derive(Default)]
pub struct Needs {
    /// The object of some pointer must be looked up by its address.
    pub lookup: bool,
    pub generic: bool,
    /// Whether these spaces are accessed, and so need a sink.
    pub local: bool,
    pub constant: bool,
    /// In a predicated kernel, waiting items run through stores to local memory. Those stores need
    /// a sink even if the kernel is correct.
    pub waiting_stores: bool,
    /// A constant pointer may lead into a string literal.
    pub strings: bool,
    pub snapshots: bool,
    /// The widest access, in bytes.
    pub widest: usize,
    /// The bytes of local memory that are declared by kernels which another kernel calls.
    pub hoisted: usize,
    pub alignments: bool,
    pub overflows: bool,
    pub private: bool,
    pub copies: bool,
    pub non_finite: bool,
    /// The definitions of the functions that exist for each type, by name.
    typed_functions: BTreeMap<String, String>,
}

impl Needs {
    /// Notes an access of this many bytes.
    pub fn add_access(&mut self, memory: Memory, bytes: usize) {
        self.generic |= memory == Memory::Generic;
        self.local |= memory == Memory::Local;
        self.constant |= memory == Memory::Constant;
        self.widest = self.widest.max(bytes);
    }

    /// The name of the function that the macro `__ls_FAMILY` defines for this type. It takes the item, so many
    /// `arguments` and a value, and returns the value.
    pub fn typed_function(
        &mut self,
        family: &str,
        scalar: Scalar,
        count: usize,
        arguments: usize,
    ) -> String {
        let ty = if count > 1 { format!("{scalar}{count}") } else { scalar.to_string() };
        let name = format!("__ls_{family}_{ty}");
        let mut definition = format!("__ls_{family}({ty}, {scalar}, {count})\n");
        if scalar == Scalar::Double {
            // A driver without doubles takes `0.5` for a float.
            let ignored = String::from_iter((0..=arguments).map(|index| format!("a{index}, ")));
            definition = format!(
                "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n{definition}\
                 #else\n#define {name}({ignored}x) (x)\n#endif\n"
            );
        }
        self.typed_functions.insert(name.clone(), definition);
        name
    }

    pub fn has_local_sink(&self, target: &Target) -> bool {
        self.local && (!target.local_is_full || self.waiting_stores)
    }
}

/// Beyond this many probes, inlining every hook costs a CPU's driver more in the build than it saves.
const INLINED_PROBES: usize = 24;
const INLINED_CHECKS: usize = 48;
/// Beyond this many, even the choice between an address and the sink is a call.
const MANY_PROBES: usize = 256;
/// The async copies that can be told apart while they are pending.
const EVENTS: u64 = 24;

pub fn source(
    needs: &Needs,
    control: Control,
    predicated: bool,
    target: &Target,
    implied: &BTreeMap<Probe, i64>,
) -> String {
    let local_sinks = if needs.has_local_sink(target) { 2 * control.sink_bytes } else { 0 };
    let has_few_probes = control.probes <= INLINED_PROBES && control.checks <= INLINED_CHECKS;
    // PoCL 3 miscompiles some predicated loops into which the hooks are inlined.
    let calls_hooks = target.calls_hooks || predicated;
    let constants: [(&str, u64); _] = [
        ("OBJECTS", control.objects as u64),
        ("SIZES", abi::Plan::SIZES as u64),
        ("SINK", control.sink_bytes as u64),
        ("LOCAL_SINKS", local_sinks as u64),
        ("CONSTANT_SINK", (needs.constant && !target.constant_is_full).into()),
        ("HOISTED", needs.hoisted as u64),
        ("PATIENCE", abi::PATIENCE.into()),
        ("COUNTER", control.counter() as u64),
        ("GATE", control.gate() as u64),
        ("GATE_CLOSED", Control::GATE_CLOSED.into()),
        ("HAS_GATE", target.has_gate.into()),
        ("FAULTS", control.faults() as u64),
        ("GROUPS", control.groups() as u64),
        ("GROUP_WORDS", Control::GROUP_WORDS as u64),
        ("VALUE_SHIFT", abi::VALUE_SHIFT.into()),
        ("LINK", abi::LINK.0.into()),
        ("END", abi::END.0.into()),
        ("CUT", abi::CUT.0.into()),
        ("UNRECORDED", abi::UNRECORDED.into()),
        ("OFFSET_BITS", Address::OFFSET_BITS.into()),
        ("UNNAMED", ObjectId::UNNAMED.0.into()),
        ("UNKNOWN", ObjectId::UNKNOWN.0.into()),
        ("LOOKUP", needs.lookup.into()),
        ("GENERIC", needs.generic.into()),
        ("STRINGS", needs.strings.into()),
        ("SNAPSHOTS", needs.snapshots.into()),
        ("CHECKS", control.checks() as u64),
        ("STUCK", control.stuck() as u64),
        ("LOOP_STEPS", target.loop_limit.map_or(0, |limit| limit.steps.into())),
        ("ALIGNMENTS", needs.alignments.into()),
        ("OVERFLOWS", needs.overflows.into()),
        ("PRIVATE_OFFSET_BITS", PRIVATE_OFFSET_BITS.into()),
        ("COPIES", needs.copies.into()),
        ("EVENTS", EVENTS),
        ("NON_FINITE", needs.non_finite.into()),
        ("PREDICATED", predicated.into()),
        ("MANY_PROBES", (control.probes > MANY_PROBES).into()),
        ("FEW_PROBES", (has_few_probes && !calls_hooks).into()),
    ];
    let mut defines =
        constants.map(|(name, value)| format!("#define __ls_{name} {value}u\n")).concat();
    if let Some((local, global)) = target.smaller_groups {
        for (name, [x, y, z]) in [("LOCAL_SIZE", local.map(u64::from)), ("GLOBAL_SIZE", global)] {
            defines +=
                &format!("#define __ls_{name}(axis) (axis == 0 ? {x} : axis == 1 ? {y} : {z})\n");
        }
    }
    if !implied.is_empty() {
        let value = |probe| implied.get(&Probe(probe as u16)).unwrap_or(&-1).to_string();
        let values = Vec::from_iter((0..control.probes).map(value)).join(", ");
        defines += &format!("#define __ls_IMPLIED {values}\n");
    }
    let files = [
        (true, include_str!("recording.cl")),
        (true, include_str!("checks.cl")),
        (needs.private, include_str!("private.cl")),
        (needs.copies, include_str!("copies.cl")),
        (needs.non_finite, include_str!("non_finite.cl")),
        (target.loop_limit.is_some(), include_str!("endless.cl")),
        (true, include_str!("finish.cl")),
    ];
    let files = files.into_iter().filter_map(|(is_needed, text)| is_needed.then_some(text));
    let typed = needs.typed_functions.values().map(String::as_str);
    Vec::from_iter([&*defines].into_iter().chain(files).chain(typed)).join("\n") + "\n"
}
