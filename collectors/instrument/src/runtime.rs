//! The OpenCL C that goes before the instrumented program.

use lanescope_trace::{Address, ObjectId};

use crate::abi::{self, Control};

/// The parts of the runtime that a program uses. The rest is left out, to build and run faster.
#[derive(Default)]
pub struct Needs {
    /// Some pointer's object is found by its value.
    pub lookup: bool,
    pub generic: bool,
    /// A constant pointer may lead into a string literal.
    pub strings: bool,
    pub snapshots: bool,
    /// The widest access, in bytes.
    pub widest: usize,
    /// Bytes of local variables that called kernels declare.
    pub hoisted: usize,
}

/// Beyond this many probes, inlining every hook costs more in the driver's build than it saves.
const INLINED_PROBES: usize = 24;

pub fn source(needs: &Needs, control: Control, predicated: bool) -> String {
    let constants: [(&str, u64); 22] = [
        ("OBJECTS", control.objects as u64),
        ("SIZES", abi::Plan::SIZES as u64),
        ("SINK", control.sink_bytes as u64),
        ("HOISTED", needs.hoisted as u64),
        ("PATIENCE", abi::PATIENCE.into()),
        ("COUNTER", control.counter() as u64),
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
        ("PREDICATED", predicated.into()),
    ];
    let defines = constants.map(|(name, value)| format!("#define __ls_{name} {value}u\n")).concat();
    let hook = if control.probes <= INLINED_PROBES { "__ls_INLINE" } else { "__ls_RARE" };
    format!("{defines}#define __ls_HOOK {hook}\n\n{}\n", include_str!("runtime.cl"))
}
