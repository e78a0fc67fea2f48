//! Turns the kernel's instructions into steps, with each call replaced by the function's own.

mod calls;

use std::collections::HashMap;

use super::arithmetic;
use super::builtins::builtin;
use super::inliner::Inliner;
use super::program::{Action, Atom, Effect, Kind, Memory, Nodes, Step, Variable};
use crate::ir::{Body, Instruction, Operand, Operation, Type, Value};
use crate::refusal::{At, Refusal, refuse};
use crate::tree::{Label, Node, Test, TestKind, Translate};

const POINTERS_TO_FUNCTIONS: &str = "virtual functions and pointers to functions that may change are not supported. Use a template or a `switch`";

/// One call.
struct Frame<'a, 'b> {
    inliner: &'b mut Inliner<'a>,
    values: HashMap<String, Atom>,
    /// The floats that were widened, by the name of the double.
    widened: HashMap<String, Atom>,
    labels: HashMap<Label, Label>,
    /// Of the call, for what has no place of its own.
    call_at: At,
    at: At,
    result: Option<Atom>,
    /// None in the kernel.
    end: Option<Label>,
}

impl<'a> Inliner<'a> {
    pub fn add_kernel(&mut self, body: &Body, arguments: Vec<Atom>) -> Result<(), Refusal> {
        let nodes = self.frame(body, arguments, None, None, None).nodes(&body.nodes)?;
        self.program.nodes = std::mem::take(&mut self.prologue).into_iter().chain(nodes).collect();
        Ok(())
    }

    fn frame<'b>(
        &'b mut self,
        body: &Body,
        arguments: Vec<Atom>,
        at: At,
        result: Option<Atom>,
        end: Option<Label>,
    ) -> Frame<'a, 'b> {
        let names = body.parameters.iter().map(|own| local_name(&own.value).to_owned());
        Frame {
            inliner: self,
            values: names.zip(arguments).collect(),
            widened: HashMap::new(),
            labels: HashMap::new(),
            call_at: at,
            at,
            result,
            end,
        }
    }
}

fn local_name(value: &Value) -> &str {
    if let Operand::Local(name) = &value.operand { name } else { "" }
}

impl Translate<Instruction, Value> for Frame<'_, '_> {
    type Step = Step;
    type Value = Atom;
    type Error = Refusal;

    fn step(
        &mut self,
        Instruction { result, operation, at }: &Instruction,
        out: &mut Nodes,
    ) -> Result<(), Refusal> {
        self.at = at.or(self.call_at).or(self.at);
        let name = result.as_deref().unwrap_or_default();
        let atom = self.operation(name, operation, out)?;
        self.values.extend(result.clone().zip(atom));
        Ok(())
    }

    fn test(&mut self, test: &Test<Value>, out: &mut Nodes) -> Result<Test<Atom>, Refusal> {
        let value = self.value(&test.value, out)?;
        Ok(self.placed(test.with(value)))
    }

    fn label(&mut self, label: Label) -> Label {
        *self.labels.entry(label).or_insert_with(|| self.inliner.new_label())
    }

    fn leave(&mut self) -> Node<Step, Atom> {
        self.end.map_or(Node::Return, Node::Goto)
    }
}

impl Frame<'_, '_> {
    /// A branch in the headers is none of the user's.
    fn placed(&self, mut test: Test<Atom>) -> Test<Atom> {
        if test.at.is_none() || test.at == self.call_at {
            test.kind = TestKind::Hidden;
            test.at = self.at;
        }
        test
    }

    fn push(&self, action: Action, out: &mut Nodes) {
        out.push(Node::Step(Step { action, at: self.at }));
    }

    fn variable(&mut self, ty: &Type) -> Result<Variable, Refusal> {
        Ok(self.inliner.program.variable(Kind::new(ty, self.at)?))
    }

    fn private(&mut self, ty: &Type) -> Atom {
        Atom::Address(self.inliner.program.object(Memory::Private, ty.size()))
    }

    fn compute(
        &mut self,
        ty: &Type,
        code: String,
        arguments: Vec<Atom>,
        effect: Effect,
        out: &mut Nodes,
    ) -> Result<Option<Atom>, Refusal> {
        let result = if *ty == Type::Void { None } else { Some(self.variable(ty)?) };
        self.push(Action::Compute { result, code, arguments, effect }, out);
        Ok(result.map(Atom::Variable))
    }

    fn moved(&mut self, ty: &Type, atom: Atom, out: &mut Nodes) -> Result<Atom, Refusal> {
        let result = self.variable(ty)?;
        self.push(Action::Move(result, atom), out);
        Ok(Atom::Variable(result))
    }

    fn value(&mut self, value: &Value, out: &mut Nodes) -> Result<Atom, Refusal> {
        let kind = Kind::new(&value.ty, self.at)?;
        let atom = match (&value.operand, value.bytes()) {
            (Operand::Local(name), _) => self.values.get(name).cloned(),
            (Operand::Global(name), _)
                if self.inliner.module.defines(name) || builtin(name).is_some() =>
            {
                Some(Atom::Function(name.clone()))
            }
            (Operand::Global(name), _) => Some(Atom::Address(self.inliner.global(name, self.at)?)),
            (Operand::Expression(operation), _) => self.operation("", operation, out)?,
            (_, Some(bytes)) if value.ty.is_aggregate() => {
                let to = self.private(&value.ty);
                self.push(Action::Fill { to: to.clone(), bytes, align: value.ty.align() }, out);
                Some(to)
            }
            (_, bytes) => bytes.map(|bytes| {
                kind.literal(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
            }),
        };
        atom.map_or_else(|| refuse(self.at, "Lanescope cannot follow where this value comes from. Write it with plainer C++"), Ok)
    }

    /// A pointer becomes an integer.
    fn number(&mut self, value: &Value, out: &mut Nodes) -> Result<Atom, Refusal> {
        let atom = self.value(value, out)?;
        if value.ty == Type::Pointer { self.moved(&Type::Integer(64), atom, out) } else { Ok(atom) }
    }

    fn offset(&mut self, base: Atom, index: Option<Atom>, bytes: i64, out: &mut Nodes) -> Atom {
        if bytes == 0 {
            return base;
        }
        let result = self.inliner.program.variable(Kind::Pointer);
        self.push(Action::Offset { result, base, index, bytes }, out);
        Atom::Variable(result)
    }

    fn load(
        &mut self,
        ty: &Type,
        from: Atom,
        align: u64,
        is_volatile: bool,
        out: &mut Nodes,
    ) -> Result<Atom, Refusal> {
        if ty.is_aggregate() {
            let to = self.private(ty);
            self.push(
                Action::Copy { to: to.clone(), from, size: ty.size(), aligns: [align; 2] },
                out,
            );
            return Ok(to);
        }
        if let Some(function) = self.held(&from) {
            return Ok(Atom::Function(function));
        }
        let result = self.variable(ty)?;
        self.push(Action::Load { result, from, is_volatile, is_packed: align < ty.size() }, out);
        Ok(Atom::Variable(result))
    }

    /// The function that a variable always points to.
    fn held(&self, pointer: &Atom) -> Option<String> {
        let Atom::Address(object) = pointer else { return None };
        self.inliner.stored.get(object)?.clone()
    }

    /// A pointer to a function is followed only through variables that are set once, as parameters are.
    fn note_store(&mut self, value: &Atom, to: &Atom) -> Result<(), Refusal> {
        if self.held(to).or(self.held(value)).is_some() {
            return refuse(self.at, POINTERS_TO_FUNCTIONS);
        } else if let Atom::Address(object) = *to {
            let is_private = self.inliner.program.objects[object].memory == Memory::Private;
            let function = if let Atom::Function(name) = value { Some(name.clone()) } else { None };
            self.inliner.stored.entry(object).or_insert(function.filter(|_| is_private));
        }
        Ok(())
    }

    fn operation(
        &mut self,
        name: &str,
        operation: &Operation,
        out: &mut Nodes,
    ) -> Result<Option<Atom>, Refusal> {
        let bool = Type::Integer(1);
        Ok(Some(match operation {
            Operation::Allocate(ty) => self.private(ty),
            Operation::Load { ty, from, align, is_volatile } => {
                let from = self.value(from, out)?;
                self.load(ty, from, *align, *is_volatile, out)?
            }
            Operation::Store { value: stored, to, align, is_volatile } => {
                let value = self.value(stored, out)?;
                let to = self.value(to, out)?;
                self.note_store(&value, &to)?;
                match stored.ty.is_aggregate() {
                    true => self.push(
                        Action::Copy {
                            to,
                            from: value,
                            size: stored.ty.size(),
                            aligns: [*align; 2],
                        },
                        out,
                    ),
                    false => self.push(
                        Action::Store {
                            value,
                            to,
                            is_volatile: *is_volatile,
                            is_packed: *align < stored.ty.size(),
                        },
                        out,
                    ),
                }
                return Ok(None);
            }
            Operation::Offset { ty, base, indices } => self.element(ty, base, indices, out)?,
            Operation::Cast { name: cast, value, to } => {
                return self.cast(name, cast, value, to, out);
            }
            Operation::Binary { name, wraps, left, right } => {
                let ty = if name.contains("cmp.") { &bool } else { &left.ty };
                let kind = Kind::new(&left.ty, self.at)?;
                let shift = arithmetic::shift(name, kind).filter(|_| right.integer().is_none());
                let Some(code) = shift.or_else(|| arithmetic::binary(name, kind, *wraps)) else {
                    return refuse(self.at, format!("LLVM's `{name}` is not supported"));
                };
                let mut arguments = vec![self.number(left, out)?, self.number(right, out)?];
                // As in the source, so that a literal is seen to bring the doubles.
                match [left, right]
                    .map(|own| self.widened.get(local_name(own)).filter(|_| name != "frem"))
                {
                    [Some(float), None] => arguments[0] = float.clone(),
                    [None, Some(float)] => arguments[1] = float.clone(),
                    _ => {}
                }
                return self.compute(ty, code, arguments, Effect::Pure, out);
            }
            Operation::Negate(value) => {
                let arguments = vec![self.value(value, out)?];
                return self.compute(&value.ty, "-$0".to_owned(), arguments, Effect::Pure, out);
            }
            Operation::Move(value) | Operation::Not(value) => {
                let mut atom = self.value(value, out)?;
                if matches!(operation, Operation::Not(_)) {
                    atom = self
                        .compute(&bool, "!$0".to_owned(), vec![atom.clone()], Effect::Pure, out)?
                        .unwrap_or(atom);
                }
                match self.values.get(name) {
                    Some(&Atom::Variable(known)) => self.push(Action::Move(known, atom), out),
                    _ => return self.moved(&value.ty, atom, out).map(Some),
                }
                return Ok(None);
            }
            Operation::Select { condition, then, otherwise } => {
                let result = self.variable(&then.ty)?;
                let test = Test {
                    value: self.value(condition, out)?,
                    is_negated: false,
                    kind: TestKind::Select,
                    at: self.at,
                };
                let mut arms = [Vec::new(), Vec::new()];
                for (arm, value) in arms.iter_mut().zip([then, otherwise]) {
                    let atom = self.value(value, arm)?;
                    self.push(Action::Move(result, atom), arm);
                }
                let [then, otherwise] = arms;
                out.push(Node::If { test: self.placed(test), then, otherwise });
                Atom::Variable(result)
            }
            Operation::Extract { from, indices } => {
                let part = indices.iter().try_fold((0, &from.ty), |(sum, ty), &index| {
                    ty.part(index).map(|(offset, ty)| (sum + offset, ty))
                });
                let Some((offset, ty)) = part else {
                    return refuse(self.at, "this takes apart what is no struct");
                };
                let whole = self.value(from, out)?;
                let from = self.offset(whole, None, offset as i64, out);
                self.load(ty, from, ty.align(), false, out)?
            }
            Operation::Call { ty, callee, arguments } => {
                return self.call(ty, callee, arguments, out);
            }
            Operation::Return(value) => {
                let from = self.value(value, out)?;
                match self.result.clone() {
                    Some(Atom::Variable(result)) => self.push(Action::Move(result, from), out),
                    Some(to) => self.push(
                        Action::Copy {
                            to,
                            from,
                            size: value.ty.size(),
                            aligns: [value.ty.align(); 2],
                        },
                        out,
                    ),
                    None => {}
                }
                return Ok(None);
            }
            Operation::Refused(message) => return refuse(self.at, message),
            Operation::Phi(_) => unreachable!("each phi has become moves"),
        }))
    }

    fn cast(
        &mut self,
        result: &str,
        name: &str,
        value: &Value,
        to: &Type,
        out: &mut Nodes,
    ) -> Result<Option<Atom>, Refusal> {
        let long = Type::Integer(64);
        if value.ty == Type::Pointer && *to == Type::Pointer {
            return self.value(value, out).map(Some);
        }
        let atom = self.number(value, out)?;
        let kinds = [Kind::new(&value.ty, self.at)?, Kind::new(to, self.at)?];
        if name == "fpext" {
            self.widened.insert(result.to_owned(), atom.clone());
        }
        let converted = self.compute(
            if *to == Type::Pointer { &long } else { to },
            arithmetic::cast(name, kinds[0], kinds[1]),
            vec![atom],
            Effect::Pure,
            out,
        )?;
        converted
            .map(|atom| if *to == Type::Pointer { self.moved(to, atom, out) } else { Ok(atom) })
            .transpose()
    }

    fn element(
        &mut self,
        ty: &Type,
        base: &Value,
        indices: &[Value],
        out: &mut Nodes,
    ) -> Result<Atom, Refusal> {
        let mut pointer = self.value(base, out)?;
        let mut ty = Type::Array(0, ty.clone().into());
        for index in indices {
            let field = index
                .integer()
                .and_then(|number| ty.part(number.max(0) as u64))
                .map(|(offset, ty)| (offset, ty.clone()));
            let (variable, bytes, inner) = match (&ty, index.integer(), field) {
                (Type::Array(_, element), Some(number), _) => {
                    (None, (number as i64).wrapping_mul(element.size() as i64), (**element).clone())
                }
                (Type::Array(_, element), None, _) => {
                    (Some(self.value(index, out)?), element.size() as i64, (**element).clone())
                }
                (_, _, Some((offset, inner))) => (None, offset as i64, inner),
                _ => return refuse(self.at, "this indexes what is neither an array nor a struct"),
            };
            if let Type::Other(_) = inner {
                Kind::new(&inner, self.at)?;
            }
            pointer = self.offset(pointer, variable, bytes, out);
            ty = inner;
        }
        Ok(pointer)
    }
}
