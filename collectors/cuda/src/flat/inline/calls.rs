//! Calls: of built-ins, which become steps, and of functions, which are inlined.

use super::{Frame, POINTERS_TO_FUNCTIONS};
use crate::flat::builtins::{builtin, format_literal, is_idle, string_literal};
use crate::flat::program::{Action, Atom, Effect, Kind, Nodes, Step};
use crate::ir::{Argument, Body, Operand, Type, Value};
use crate::refusal::{ALLOCATION, Refusal, refuse};
use crate::tree::{Node, Translate, descendants};

/// No driver builds a larger kernel in bearable time.
const MOST_VARIABLES: usize = 2_000_000;

impl Frame<'_, '_> {
    pub(super) fn call(
        &mut self,
        ty: &Type,
        callee: &Operand,
        arguments: &[Argument],
        out: &mut Nodes,
    ) -> Result<Option<Atom>, Refusal> {
        let name = match (callee.global(), callee) {
            (Some(name), _) => self.inliner.module.resolve(name),
            (_, Operand::Local(pointer))
                if let Some(Atom::Function(name)) = self.values.get(pointer) =>
            {
                name.clone()
            }
            _ => return refuse(self.at, POINTERS_TO_FUNCTIONS),
        };
        let first = arguments.first().map(|own| &own.value);
        match &*name {
            _ if is_idle(&name) => return Ok(None),
            _ if name.ends_with(" broken ") => {
                return Err(Refusal::Broken(first.and_then(Value::integer).unwrap_or(0) as usize));
            }
            _ if let Some((_, message)) = name.split_once(" refused ") => {
                return refuse(self.at, message);
            }
            _ if name.starts_with("llvm.mem") => {
                return self.copy(&name, arguments, out).map(|()| None);
            }
            "printf" => return self.print(ty, arguments, out),
            "llvm.trap" => {
                self.compute(ty, "assert(0)".to_owned(), Vec::new(), Effect::Pragma, out)?;
                out.push(Node::Return);
                return Ok(None);
            }
            _ => {}
        }
        if let Some((effect, code)) = builtin(&name) {
            if effect == Effect::Enter {
                let text = first.and_then(|value| self.inliner.text(value)).unwrap_or_default();
                let literal =
                    Atom::Literal(String::from_utf8_lossy(&text).into_owned(), Kind::Bool);
                return self.compute(ty, "$0".to_owned(), vec![literal], effect, out);
            }
            let code = match ty {
                Type::Integer(1) => format!("({code}) != 0"),
                Type::Integer(_) => format!("({})({code})", Kind::new(ty, self.at)?.name()),
                _ => code,
            };
            let arguments = arguments
                .iter()
                .map(|own| self.value(&own.value, out))
                .collect::<Result<_, _>>()?;
            return self.compute(ty, code, arguments, effect, out);
        }
        let Some(body) = self.inliner.body(&name) else {
            return refuse(
                self.at,
                match &*name {
                    _ if name.starts_with("llvm.") => {
                        "this built-in of clang's is not supported. Use CUDA's own function"
                    }
                    _ if name.starts_with("_Zn") || name.starts_with("_Zd") => ALLOCATION,
                    _ => {
                        "this function is declared, but not defined in the file. Include the file that defines it"
                    }
                },
            );
        };
        self.inline(name, &body, arguments, out)
    }

    fn inline(
        &mut self,
        name: String,
        body: &Body,
        arguments: &[Argument],
        out: &mut Nodes,
    ) -> Result<Option<Atom>, Refusal> {
        if self.inliner.callers.contains(&name) {
            return refuse(
                self.at,
                "recursion is not supported. Write it as a loop, or as a template",
            );
        } else if self.inliner.program.variables.len() > MOST_VARIABLES {
            return refuse(
                self.at,
                "the kernel is too large once its calls are inlined. Trace a part of it",
            );
        }
        let mut atoms = Vec::new();
        for Argument { value, copied, .. } in arguments {
            let atom = self.value(value, out)?;
            atoms.push(match copied {
                Some((ty, align)) => self.load(ty, atom, *align, false, out)?,
                None => atom,
            });
        }
        let result = match &body.result {
            Type::Void => None,
            ty if ty.is_aggregate() => Some(self.private(ty)),
            ty => Some(Atom::Variable(self.variable(ty)?)),
        };
        let end = self.inliner.new_label();
        self.inliner.callers.push(name);
        let nodes = self
            .inliner
            .frame(body, atoms, self.at, result.clone(), Some(end))
            .nodes(&body.nodes)?;
        self.inliner.callers.pop();
        let jumps =
            descendants(&nodes).iter().any(|node| matches!(node, Node::Goto(to) if *to == end));
        let enters = |node: &Node<Step, Atom>| {
            matches!(
                node,
                Node::Step(Step { action: Action::Compute { effect: Effect::Enter, .. }, .. })
            )
        };
        match jumps || nodes.iter().any(enters) {
            true => out.push(Node::Block(nodes)),
            false => out.extend(nodes),
        }
        out.extend(jumps.then_some(Node::Label(end)));
        Ok(result)
    }

    /// `memcpy`, `memmove` and `memset`.
    fn copy(&mut self, name: &str, arguments: &[Argument], out: &mut Nodes) -> Result<(), Refusal> {
        let [target, source, size, ..] = arguments else {
            return refuse(self.at, "this copy lacks an argument");
        };
        let constant = match name.starts_with("llvm.memset") {
            true => source
                .value
                .integer()
                .zip(size.value.integer())
                .map(|(byte, size)| vec![byte as u8; size as usize]),
            false => self.inliner.constant(&source.value),
        };
        let to = self.value(&target.value, out)?;
        let action = match (size.value.integer(), constant) {
            (Some(0), _) => return Ok(()),
            (Some(size), Some(mut bytes)) => {
                bytes.resize(size as usize, 0);
                Action::Fill { to, bytes, align: target.align }
            }
            (Some(size), None) if source.value.ty == Type::Pointer => Action::Copy {
                to,
                from: self.value(&source.value, out)?,
                size: size as u64,
                aligns: [target.align, source.align],
            },
            _ => {
                return refuse(
                    self.at,
                    "a built-in copy must have a constant size. Call `memcpy` or `memset`",
                );
            }
        };
        self.push(action, out);
        Ok(())
    }

    fn print(
        &mut self,
        ty: &Type,
        arguments: &[Argument],
        out: &mut Nodes,
    ) -> Result<Option<Atom>, Refusal> {
        let Some(format) = arguments.first().and_then(|own| self.inliner.text(&own.value)) else {
            return refuse(self.at, "the format of `printf` must be a literal");
        };
        let (format, strings) = format_literal(&format);
        let mut atoms = vec![Atom::Literal(format, Kind::Bool)];
        for (Argument { value, .. }, is_string) in arguments[1..].iter().zip(strings) {
            atoms.push(match self.inliner.text(value) {
                // OpenCL prints only literal strings.
                text if is_string => {
                    Atom::Literal(string_literal(&text.unwrap_or(b"?".to_vec())), Kind::Bool)
                }
                _ => self.number(value, out)?,
            });
        }
        let code = format!(
            "printf({})",
            Vec::from_iter((0..atoms.len()).map(|index| format!("${index}"))).join(", ")
        );
        self.compute(ty, code, atoms, Effect::Other, out)
    }
}
