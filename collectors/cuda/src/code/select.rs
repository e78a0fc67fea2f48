//! Chooses the OpenCL C for each step.
//!
//! A pointer into one address space has that space's type. One that may lead into several is an integer
//! with the space in its top bits, and so is any pointer that is kept in memory.

use std::collections::{BTreeSet, HashMap};
use std::convert::Infallible;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use super::blocks::Block;
use super::line::{Code, Line, Lines};
use crate::flat::{
    Action, Atom, Effect, Kind, Memory, ObjectId, Pointers, Program, Slots, Step, Targets,
};
use crate::front::Role;
use crate::refusal::At;
use crate::tree::{Node, Test, Translate};

const TAG_SHIFT: u32 = 60;

/// A variable, and how it holds its value.
type Held = (usize, Form);

/// How a value is held.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Number(Kind),
    Pointer(Memory),
    /// A pointer to one place in an object that was split. It needs no code.
    Known,
}

const TAGGED: Form = Form::Number(Kind::Integer(8));

impl Form {
    fn name(self) -> String {
        match self {
            Self::Number(kind) => kind.name().to_owned(),
            Self::Pointer(memory) => format!("__{} uchar *", memory.name()),
            Self::Known => String::new(),
        }
    }

    fn in_memory(kind: Kind) -> Self {
        if kind == Kind::Pointer { TAGGED } else { Self::Number(kind) }
    }

    /// The same bits in another form.
    fn convert(self, code: Code, to: Self) -> Code {
        match (self, to) {
            _ if self == to => code,
            (Self::Pointer(Memory::Global), TAGGED) => code.within("(long)$0"),
            (Self::Pointer(memory), TAGGED) => {
                code.within(&format!("(long)$0 | {}L << {TAG_SHIFT}", memory as u8))
            }
            (TAGGED, Self::Pointer(Memory::Global)) => code.within(&format!("({})$0", to.name())),
            (TAGGED, Self::Pointer(_)) => {
                code.within(&format!("({})($0 & ~(3L << {TAG_SHIFT}))", to.name()))
            }
            (Self::Number(_), Self::Number(kind)) => {
                code.within(&format!("as_{}($0)", kind.name()))
            }
            _ => TAGGED.convert(self.convert(code, TAGGED), to),
        }
    }
}

pub struct Selector<'a> {
    program: &'a Program,
    pointers: &'a Pointers<'a>,
    slots: &'a Slots,
    /// By variable. The program's own come first.
    pub types: Vec<String>,
    /// The variables that hold the parts of split objects.
    pub named: Range<usize>,
    pub blocks: BTreeSet<Block>,
    slot_variables: HashMap<(ObjectId, i64), Held>,
    at: At,
}

impl Translate<Step, Atom> for Selector<'_> {
    type Step = Line;
    type Value = Code;
    type Error = Infallible;

    fn step(&mut self, Step { action, at }: &Step, out: &mut Lines) -> Result<(), Infallible> {
        self.at = *at;
        let used = self.used_by(action).iter().flat_map(|atom| self.value(atom).0.0);
        out.push(self.line(None, Code(used.collect()), Effect::Use, Role::Operand));
        match action {
            Action::Move(result, atom) => self.assign(self.target(*result), self.value(atom), out),
            Action::Compute { result, code, arguments, effect } => {
                self.compute(*result, code, arguments, *effect, out)
            }
            Action::Offset { result, base, index, bytes } => {
                self.offset(*result, base, index.as_ref(), *bytes, out)
            }
            Action::Load { result, from, is_volatile, is_packed } => {
                let kind = self.program.variables[*result];
                let value = match self.slot(from, 0) {
                    Some((variable, form)) => (Code::variable(variable), form),
                    None => {
                        let loaded = self.temporary(kind.name());
                        self.access(
                            from,
                            &scalar(kind, *is_volatile, *is_packed),
                            Role::Operand,
                            out,
                            |place| (Some(loaded), place),
                        );
                        (Code::variable(loaded), Form::in_memory(kind))
                    }
                };
                self.assign(self.target(*result), value, out);
            }
            Action::Store { value, to, is_volatile, is_packed } => {
                let kind = self.program.kind(value);
                match (self.slot(to, 0), self.value(value)) {
                    (Some(slot), value) => self.assign(slot, value, out),
                    (None, (_, Form::Known)) => {}
                    (None, (code, form)) => self.store(
                        to,
                        &scalar(kind, *is_volatile, *is_packed),
                        form.convert(code, Form::in_memory(kind)),
                        out,
                    ),
                }
            }
            Action::Copy { to, from, size, aligns } => self.copy(to, from, *size, *aligns, out),
            Action::Fill { to, bytes, align } => self.fill(to, bytes, *align, out),
        }
        Ok(())
    }

    fn test(&mut self, test: &Test<Atom>, _: &mut Lines) -> Result<Test<Code>, Infallible> {
        Ok(test.with(self.value(&test.value).0))
    }
}

/// The type of an access. Like those of blocks, it may alias any other.
fn scalar(kind: Kind, is_volatile: bool, is_packed: bool) -> String {
    let volatile = if is_volatile { "volatile " } else { "" };
    format!("{volatile}{}_{}", if is_packed { "packed" } else { "any" }, kind.name())
}

impl<'a> Selector<'a> {
    pub fn new(program: &'a Program, pointers: &'a Pointers, slots: &'a Slots) -> Self {
        let mut own = Self {
            program,
            pointers,
            slots,
            types: Vec::new(),
            named: 0..0,
            blocks: BTreeSet::new(),
            slot_variables: HashMap::new(),
            at: None,
        };
        own.types =
            (0..program.variables.len()).map(|variable| own.target(variable).1.name()).collect();
        for (object, offsets) in slots.0.iter().enumerate() {
            for (&offset, &kind) in offsets.iter().flatten() {
                let form = own.form(kind, || pointers.contents(object, Some(offset)));
                let variable = own.temporary(&form.name());
                own.slot_variables.insert((object, offset), (variable, form));
            }
        }
        own.named = program.variables.len()..own.types.len();
        own
    }

    /// What it does more with than copy. A thread may give a shuffle a value that no other reads.
    fn used_by<'s>(&self, action: &'s Action) -> &'s [Atom] {
        let is_private =
            |to| self.pointers.memories(&self.pointers.targets(to)).contains(&Memory::Private);
        match action {
            Action::Compute { code, .. } if code.starts_with("as_") => &[],
            // Setting a bit-field starts by masking the old bits.
            Action::Compute { code, arguments, .. }
                if code.contains("$0 & $1") && matches!(arguments[..], [_, Atom::Literal(..)]) =>
            {
                &[]
            }
            Action::Compute { arguments, effect: Effect::Pure | Effect::Other, .. } => arguments,
            Action::Offset { index, .. } => index.as_slice(),
            Action::Store { value, to, .. } if !is_private(to) => std::slice::from_ref(value),
            _ => &[],
        }
    }

    fn form(&self, kind: Kind, targets: impl FnOnce() -> Targets) -> Form {
        if kind != Kind::Pointer {
            return Form::Number(kind);
        }
        let targets = targets();
        match (self.pointers.fixed(&targets), &self.pointers.memories(&targets)[..]) {
            (Some((object, _)), _) if self.slots.0[object].is_some() => Form::Known,
            (_, &[memory]) => Form::Pointer(memory),
            _ => TAGGED,
        }
    }

    fn target(&self, variable: usize) -> Held {
        (variable, self.value(&Atom::Variable(variable)).1)
    }

    fn value(&self, atom: &Atom) -> (Code, Form) {
        let form = self.form(self.program.kind(atom), || self.pointers.targets(atom));
        match atom {
            Atom::Variable(variable) => (Code::variable(*variable), form),
            Atom::Literal(text, kind) => (Code::text(text), Form::in_memory(*kind)),
            // Not null, and unlike any other's.
            Atom::Function(name) => {
                let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(name);
                (Code::text(format!("{}L", hash >> 8 | 1)), TAGGED)
            }
            Atom::Address(object) => {
                let own = &self.program.objects[*object];
                let sign = if own.is_parameter && own.memory == Memory::Private { "&" } else { "" };
                (Code::text(format!("(({}){sign}{})", form.name(), own.name)), form)
            }
        }
    }

    fn temporary(&mut self, ty: &str) -> usize {
        self.types.push(ty.to_owned());
        self.types.len() - 1
    }

    /// The place that a pointer has, if its object was split.
    fn place(&self, pointer: &Atom) -> Option<(ObjectId, i64)> {
        self.pointers
            .fixed(&self.pointers.targets(pointer))
            .filter(|&(object, _)| self.slots.0[object].is_some())
    }

    fn slot(&self, pointer: &Atom, distance: i64) -> Option<Held> {
        let (object, offset) = self.place(pointer)?;
        self.slot_variables.get(&(object, offset + distance)).copied()
    }

    /// The slots of a run of bytes, each with its distance from the start.
    fn run(&self, pointer: &Atom, size: u64) -> Option<Vec<(u64, Kind, Held)>> {
        let (object, start) = self.place(pointer)?;
        let slots = self.slots.within(object, start..start + size as i64).into_iter();
        Some(
            slots
                .map(|(offset, kind)| {
                    ((offset - start) as u64, kind, self.slot_variables[&(object, offset)])
                })
                .collect(),
        )
    }

    fn line(
        &self,
        target: Option<usize>,
        code: Code,
        effect: Effect,
        role: Role,
    ) -> Node<Line, Code> {
        Node::Step(Line { target, code, effect, at: self.at, role })
    }

    fn assign(&self, (target, to): Held, (code, from): (Code, Form), out: &mut Lines) {
        if to != Form::Known && from != Form::Known {
            out.push(self.line(Some(target), from.convert(code, to), Effect::Pure, Role::Operand));
        }
    }

    /// Adds a line for each space that the pointer may lead into, under a test if there are several.
    fn by_space(
        &self,
        pointer: &Atom,
        out: &mut Lines,
        line: impl Fn(Memory, Code) -> Node<Line, Code>,
    ) {
        let (code, form) = self.value(pointer);
        let mut chain = Vec::new();
        for memory in self.pointers.memories(&self.pointers.targets(pointer)) {
            let then = vec![line(memory, form.convert(code.clone(), Form::Pointer(memory)))];
            let test = Test {
                at: self.at,
                ..Test::hidden(code.within(&format!("$0 >> {TAG_SHIFT} == {}", memory as u8)))
            };
            chain = if chain.is_empty() {
                then
            } else {
                vec![Node::If { test, then, otherwise: chain }]
            };
        }
        out.append(&mut chain);
    }

    fn access(
        &self,
        pointer: &Atom,
        ty: &str,
        role: Role,
        out: &mut Lines,
        line: impl Fn(Code) -> (Option<usize>, Code),
    ) {
        self.by_space(pointer, out, |memory, pointer| {
            let (target, code) =
                line(Code::new(&format!("*(__{} {ty} *)$0", memory.name()), &[&pointer]));
            // A pointer that leads there only when it is read.
            let code = if memory == Memory::Constant && target.is_none() {
                Code::text("(void)0")
            } else {
                code
            };
            self.line(target, code, Effect::Other, role)
        });
    }

    fn store(&self, to: &Atom, ty: &str, value: Code, out: &mut Lines) {
        self.access(to, ty, Role::Operand, out, |place| {
            (None, Code::new("$0 = $1", &[&place, &value]))
        });
    }

    fn compute(
        &self,
        result: Option<usize>,
        template: &str,
        arguments: &[Atom],
        effect: Effect,
        out: &mut Lines,
    ) {
        let codes = Vec::from_iter(arguments.iter().map(|atom| self.value(atom).0));
        let line = |template: &str, first: Option<Code>| {
            let codes = Vec::from_iter(first.iter().chain(&codes[usize::from(first.is_some())..]));
            self.line(result, Code::new(template, &codes), effect, Role::Operand)
        };
        match arguments.first().filter(|atom| self.program.kind(atom) == Kind::Pointer) {
            Some(pointer) => {
                let object =
                    self.pointers.targets(pointer).into_keys().next_back().unwrap_or_default();
                let template = template.replace("#0", &self.program.objects[object].name);
                self.by_space(pointer, out, |memory, pointer| {
                    line(&template.replace('@', memory.name()), Some(pointer))
                });
            }
            None => out.push(line(template, None)),
        }
    }

    fn offset(
        &self,
        result: usize,
        base: &Atom,
        index: Option<&Atom>,
        bytes: i64,
        out: &mut Lines,
    ) {
        let (base, form) = self.value(base);
        let index = index.map(|atom| self.value(atom).0);
        let template = match (form, &index, bytes) {
            (_, None, _) => format!("($0 + {bytes}L)"),
            // As an index of elements, a compiler can see which accesses are neighbours.
            (Form::Pointer(memory), _, 2 | 4 | 8 | 16) => {
                let element = ["short", "int", "long", "int4"][bytes.ilog2() as usize - 1];
                format!("(({})((__{} {element} *)$0 + $1))", form.name(), memory.name())
            }
            _ => format!("($0 + $1 * {bytes}L)"),
        };
        self.assign(
            self.target(result),
            (Code::new(&template, &[&base, &index.unwrap_or_default()]), form),
            out,
        );
    }

    fn block(&mut self, size: u64, align: u64) -> Block {
        let block = Block::new(size, align);
        self.blocks.insert(block);
        block
    }

    /// Some bytes of a variable that holds a block, and the kind that they have there.
    fn part(whole: &Code, block: Block, distance: u64, kind: Kind) -> (Code, Form) {
        match block.selector(distance, kind.size()) {
            Some(selector) => (
                Code::new(&format!("$0{selector}"), &[whole]),
                Form::Number(Kind::Integer(kind.size())),
            ),
            None => (
                whole.within(&format!(
                    "*(__private any_{} *)((__private uchar *)&$0 + {distance})",
                    kind.name()
                )),
                Form::in_memory(kind),
            ),
        }
    }

    /// Memory is read and written in one access, as the source has it.
    fn copy(&mut self, to: &Atom, from: &Atom, size: u64, aligns: [u64; 2], out: &mut Lines) {
        let align = match [self.place(to).is_some(), self.place(from).is_some()] {
            [true, false] => aligns[1],
            [false, true] => aligns[0],
            _ => aligns[0].min(aligns[1]),
        };
        let targets = self.run(to, size);
        let sources = self.run(from, size);
        if let (Some(targets), Some(sources)) = (&targets, &sources) {
            let pairs = targets.iter().zip(sources);
            return pairs.for_each(|(&(.., slot), &(.., (variable, form)))| {
                self.assign(slot, (Code::variable(variable), form), out)
            });
        }
        let parameter = match from {
            Atom::Address(object) => Some(&self.program.objects[*object])
                .filter(|own| own.is_parameter && own.memory == Memory::Private),
            _ => None,
        };
        let block = self.block(size, align);
        let variable = self.temporary(&block.name());
        let whole = parameter.map_or(Code::variable(variable), |own| Code::text(&own.name));
        match sources {
            Some(sources) => {
                out.push(self.line(
                    Some(variable),
                    Code::text(block.literal(&vec![0; size as usize])),
                    Effect::Other,
                    Role::Operand,
                ));
                for (distance, kind, (source, form)) in
                    sources.into_iter().filter(|&(.., (_, form))| form != Form::Known)
                {
                    let (part, to) = Self::part(&whole, block, distance, kind);
                    let code =
                        Code::new("$0 = $1", &[&part, &form.convert(Code::variable(source), to)]);
                    out.push(self.line(None, code, Effect::Other, Role::Operand));
                }
            }
            None if parameter.is_some() => {}
            None => self
                .access(from, &block.name(), Role::Original, out, |place| (Some(variable), place)),
        }
        match targets {
            Some(targets) => {
                for (distance, kind, slot) in targets {
                    let (part, form) = Self::part(&whole, block, distance, kind);
                    self.assign(slot, (part.within(&format!("({})$0", form.name())), form), out);
                }
            }
            None => self.store(to, &block.name(), whole, out),
        }
    }

    fn fill(&mut self, to: &Atom, bytes: &[u8], align: u64, out: &mut Lines) {
        let Some(targets) = self.run(to, bytes.len() as u64) else {
            let block = self.block(bytes.len() as u64, align);
            return self.store(to, &block.name(), Code::text(block.literal(bytes)), out);
        };
        for (distance, kind, slot) in targets {
            let own = &bytes[distance as usize..][..kind.size() as usize];
            self.assign(
                slot,
                self.value(
                    &kind.literal(own.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))),
                ),
                out,
            );
        }
    }
}
