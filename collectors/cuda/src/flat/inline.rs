//! Turns the kernel's instructions into steps, with each call replaced by the function's own.

use std::collections::HashMap;
use std::rc::Rc;

use super::arithmetic;
use super::builtins::{builtin, format_literal, is_idle, string_literal};
use super::program::{
    Action, Atom, Effect, Kind, Memory, Nodes, ObjectId, Program, Step, Variable,
};
use crate::ir::{
    Argument, Body, Global, Instruction, Module, Operand, Operation, Type, Value, structure,
};
use crate::refusal::{ALLOCATION, At, Refusal, refuse};
use crate::tree::{Label, Node, Test, TestKind, Translate, descendants};

/// No driver builds a larger kernel in bearable time.
const MOST_VARIABLES: usize = 2_000_000;

const POINTERS_TO_FUNCTIONS: &str = "virtual functions and pointers to functions that may change are not supported. Use a template or a `switch`";

pub struct Inliner<'a> {
    module: &'a Module<'a>,
    pub program: Program,
    /// The variables that the kernel uses, other than the compiler's own constants.
    pub globals: Vec<(String, ObjectId, Global)>,
    /// Each of the compiler's constants is a private array, which these steps fill.
    pub prologue: Nodes,
    objects: HashMap<String, ObjectId>,
    bodies: HashMap<String, Rc<Body>>,
    /// The private variables that were stored to, each with its function if it is a pointer to one.
    stored: HashMap<ObjectId, Option<String>>,
    /// The functions that are being inlined.
    callers: Vec<String>,
    labels: Label,
}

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
    pub fn new(module: &'a Module<'a>) -> Self {
        Self {
            module,
            program: Program::default(),
            globals: Vec::new(),
            prologue: Vec::new(),
            objects: HashMap::new(),
            bodies: HashMap::new(),
            stored: HashMap::new(),
            callers: Vec::new(),
            labels: 0,
        }
    }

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

    fn new_label(&mut self) -> Label {
        self.labels += 1;
        self.labels
    }

    fn body(&mut self, name: &str) -> Option<Rc<Body>> {
        if !self.bodies.contains_key(name) {
            self.bodies
                .insert(name.to_owned(), structure(self.module.function(name)?, false).into());
        }
        self.bodies.get(name).cloned()
    }

    /// The bytes of one of the compiler's own constants.
    fn constant(&self, value: &Value) -> Option<Vec<u8>> {
        self.module.global(value.global()?).filter(|global| global.space == 0)?.value?.bytes()
    }

    fn text(&self, value: &Value) -> Option<Vec<u8>> {
        Some(self.constant(value)?.split(|&byte| byte == 0).next()?.to_vec())
    }

    fn global(&mut self, name: &str, at: At) -> Result<ObjectId, Refusal> {
        if let Some(&id) = self.objects.get(name) {
            return Ok(id);
        }
        let Some(global) = self
            .module
            .global(name)
            .filter(|global| global.value.as_ref().is_none_or(|value| value.bytes().is_some()))
        else {
            return refuse(
                at,
                "virtual functions and variables that start as pointers are not supported. Use a template, a `switch` or an index",
            );
        };
        // All `extern __shared__` arrays are one memory.
        let is_dynamic = |global: &Global| global.space == 3 && global.value.is_none();
        let same = self
            .globals
            .iter()
            .find(|(_, _, other)| is_dynamic(other) && is_dynamic(&global))
            .map(|&(_, id, _)| id);
        let memory = match global.space {
            0 => Memory::Private,
            3 => Memory::Local,
            4 => Memory::Constant,
            _ => Memory::Global,
        };
        let id = same.unwrap_or_else(|| self.program.object(memory, global.ty.size()));
        self.objects.insert(name.to_owned(), id);
        match global.value.as_ref().and_then(Value::bytes) {
            Some(bytes) if memory == Memory::Private => {
                let action =
                    Action::Fill { to: Atom::Address(id), bytes, align: global.ty.align() };
                self.prologue.push(Node::Step(Step { action, at }));
            }
            None if memory == Memory::Private => {
                return refuse(at, format!("`{name}` is not defined in this file"));
            }
            _ if same.is_none() => self.globals.push((name.to_owned(), id, global)),
            _ => {}
        }
        Ok(id)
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

    fn call(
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
