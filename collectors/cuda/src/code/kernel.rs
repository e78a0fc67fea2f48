//! Puts the lowered file together.

use std::collections::{BTreeMap, BTreeSet};

use super::blocks::Block;
use super::fold::fold;
use super::library::needed_by;
use super::line::{Code, Lines};
use super::print::Printer;
use super::select::Selector;
use super::unset::{self, WITNESS};
use crate::flat::{Effect, Memory, Pointers, Program, Slots};
use crate::front::Role;
use crate::refusal::{At, Refusal};
use crate::tree::{Node, Translate, descendants, steps};

/// The lowered kernel's name.
pub const KERNEL: &str = "lowered_kernel";

pub enum Parameter {
    /// OpenCL C.
    Declared(String),
    /// A struct that is passed by value.
    Bytes { name: String, size: u64, align: u64 },
}

pub struct Written {
    pub text: String,
    /// By line, from 0.
    pub origins: Vec<(At, Role)>,
    /// Definitions that must not be instrumented.
    pub library: String,
    /// Whether a warp's threads exchange values, or wait for each other.
    pub has_exchanges: bool,
}

pub fn write(program: &Program, parameters: &[Parameter], fuses: bool) -> Result<Written, Refusal> {
    let pointers = Pointers::new(program);
    let slots = Slots::new(program, &pointers);
    let mut selector = Selector::new(program, &pointers, &slots);
    let Ok(mut lines) = selector.nodes(&program.nodes);
    unset::check(&mut lines, selector.named.clone(), &mut selector.types);
    fold(&mut lines, selector.types.len());
    let mut body = Printer::default();
    body.statements(&lines)?;
    let code = String::from_iter(body.lines.iter().flat_map(|(text, ..)| [text, "\n"]));
    let [declarations, library] = needed_by(&code);

    let mut blocks = selector.blocks.clone();
    let declare = |parameter: &Parameter| match parameter {
        Parameter::Declared(text) => text.clone(),
        Parameter::Bytes { name, size, align } => {
            blocks.insert(Block::new(*size, *align));
            format!("{} {name}", Block::new(*size, *align).name())
        }
    };
    let signature = Vec::from_iter(parameters.iter().map(declare)).join(", ");
    let mut head = String::from(if fuses { "" } else { "#pragma OPENCL FP_CONTRACT OFF\n" });
    for part in
        ["base", "extended"].iter().filter(|_| code.contains("atom_") || library.contains("atom_"))
    {
        head += &format!("#pragma OPENCL EXTENSION cl_khr_int64_{part}_atomics : enable\n");
    }
    head += "typedef long __cu_hidden;\ntypedef uint __cu_block_fence;\n";
    head += &format!("typedef int {WITNESS};\n");
    for ty in ["char", "short", "int", "long", "float", "double"]
        .iter()
        .filter(|ty| ["any", "packed"].iter().any(|kind| code.contains(&format!("{kind}_{ty}"))))
    {
        head += &format!("typedef {ty} __attribute__((may_alias)) any_{ty};\n");
        head += &format!("typedef {ty} __attribute__((may_alias, aligned(1))) packed_{ty};\n");
    }
    head.extend(blocks.iter().map(|block| block.definition() + "\n"));
    head += &format!("{declarations}__kernel void {KERNEL}({signature}) {{\n");
    for (object, slots) in program.objects.iter().zip(&slots.0) {
        if matches!(object.memory, Memory::Local | Memory::Private)
            && slots.is_none()
            && !object.is_parameter
        {
            head += &format!(
                "__{} uchar {}[{}] __attribute__((aligned(16)));\n",
                object.memory.name(),
                object.name,
                object.size.max(1)
            );
        }
    }
    head += &variables(&lines, &selector.types);

    let mut origins = vec![(None, Role::Operand); head.lines().count()];
    origins.extend(body.lines.iter().map(|&(_, at, role)| (at, role)));
    let has_exchanges = steps(&lines)
        .any(|line| line.effect == Effect::Meeting && line.code.to_string().contains("__cu_"));
    Ok(Written { text: format!("{head}{code}}}\n"), origins, library, has_exchanges })
}

/// Declares those that are left, a line for each type. They start as 0, since a thread may pass one that it
/// never set to a shuffle, and a compiler would then take that thread's path to be impossible.
fn variables(lines: &Lines, types: &[String]) -> String {
    let mut used = BTreeSet::new();
    for node in descendants(lines) {
        used.extend(node.test().into_iter().flat_map(|test| test.value.variables()));
        if let Node::Step(line) = node {
            used.extend(line.code.variables().chain(line.target));
        }
    }
    let mut by_type = BTreeMap::<_, Vec<_>>::new();
    for variable in used {
        let (ty, star) =
            types[variable].strip_suffix('*').map_or((&*types[variable], ""), |ty| (ty, "*"));
        let start = if Block::is_name(ty) || ty == WITNESS { "" } else { " = 0" };
        by_type.entry(ty).or_default().push(format!("{star}{}{start}", Code::variable(variable)));
    }
    by_type.iter().map(|(ty, names)| format!("{ty} {};\n", names.join(", "))).collect()
}
