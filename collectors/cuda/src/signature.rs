//! The lowered kernel's parameters: the source's own, the pointers in its structs, and the variables that it uses.

use lanescope_instrument::Type;
use lanescope_trace::{Object, Scalar, Space};

use crate::code::Parameter;
use crate::flat::{Action, Atom, Effect, Inliner, Kind, Memory, ObjectId, Step};
use crate::ir::{self, Body, Metadata, Operand};
use crate::refusal::{Refusal, refuse};
use crate::source_types::SourceTypes;
use crate::tree::Node;

/// One that the launch file gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Argument {
    /// A pointer in a struct has a name such as `matrix.data`.
    pub name: String,
    pub kind: ArgumentKind,
    /// Of a value or a whole variable, or of a buffer's elements.
    pub ty: Type,
    /// Whether it holds `bfloat16`. Then `ty` has floats in their place, which must be rounded.
    pub is_bfloat16: bool,
    pub(crate) declared: String,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ArgumentKind {
    Value,
    Buffer,
    /// `__constant__` or `__device__`, with the bytes that the source gives it.
    Variable(Vec<u8>),
}

pub struct Signature<'a> {
    types: SourceTypes<'a>,
    /// These two go in pairs.
    pub arguments: Vec<Argument>,
    pub parameters: Vec<Parameter>,
    /// How the source has each buffer and array, with its name in the lowered code.
    pub objects: Vec<(String, Object)>,
}

impl<'a> Signature<'a> {
    pub fn new(metadata: &'a Metadata<'a>) -> Self {
        Self {
            types: SourceTypes(metadata),
            arguments: Vec::new(),
            parameters: Vec::new(),
            objects: Vec::new(),
        }
    }

    /// Returns the values of the kernel's own parameters.
    pub fn add_parameters(
        &mut self,
        body: &Body,
        inliner: &mut Inliner,
    ) -> Result<Vec<Atom>, Refusal> {
        let metadata = self.types.0;
        let list = metadata
            .list(body.debug.and_then(|own| metadata.node(metadata.node(own, "type")?, "types")));
        if list.len() != body.parameters.len() + 1 {
            return refuse(
                None,
                "the kernel must return nothing, and take only numbers, pointers and structs",
            );
        }
        body.parameters
            .iter()
            .zip(&list[1..])
            .map(|(parameter, &node)| self.add_parameter(parameter, node, inliner))
            .collect()
    }

    fn add_parameter(
        &mut self,
        parameter: &ir::Argument,
        node: Option<u32>,
        inliner: &mut Inliner,
    ) -> Result<Atom, Refusal> {
        let name = if let Operand::Local(name) = &parameter.value.operand {
            name.clone()
        } else {
            String::new()
        };
        if self.types.is_pointer(node) {
            return Ok(self.add_buffer(name, node, parameter.is_restricted, inliner));
        }
        let mut pointers = Vec::new();
        let ty = self.types.with_pointers(node, Some(&mut pointers));
        let size = ty.size() as u64;
        self.add_argument(name.clone(), ArgumentKind::Value, ty, node);
        let step = |inliner: &mut Inliner, action| {
            inliner.prologue.push(Node::Step(Step { action, at: None }))
        };
        let kind = Kind::new(&parameter.value.ty, None)?;
        if kind != Kind::Pointer {
            let own = format!("value{}", self.parameters.len());
            self.parameters.push(Parameter::Declared(format!(
                "{} {own}",
                if kind == Kind::Bool { "char" } else { kind.name() }
            )));
            let result = inliner.program.variable(kind);
            let code = if kind == Kind::Bool { own + " != 0" } else { own };
            step(
                inliner,
                Action::Compute {
                    result: Some(result),
                    code,
                    arguments: Vec::new(),
                    effect: Effect::Pure,
                },
            );
            return Ok(Atom::Variable(result));
        }
        let [given, copy] = [(); 2].map(|()| inliner.program.object(Memory::Private, size));
        let align = parameter.align.min(4);
        inliner.program.objects[given].is_parameter = true;
        self.parameters.push(Parameter::Bytes {
            name: inliner.program.objects[given].name.clone(),
            size,
            align,
        });
        step(
            inliner,
            Action::Copy {
                to: Atom::Address(copy),
                from: Atom::Address(given),
                size,
                aligns: [align; 2],
            },
        );
        for field in pointers {
            let value =
                self.add_buffer(format!("{name}{}", field.path), field.pointer, false, inliner);
            let result = inliner.program.variable(Kind::Pointer);
            step(
                inliner,
                Action::Offset {
                    result,
                    base: Atom::Address(copy),
                    index: None,
                    bytes: field.offset as i64,
                },
            );
            step(
                inliner,
                Action::Store {
                    value,
                    to: Atom::Variable(result),
                    is_volatile: false,
                    is_packed: false,
                },
            );
        }
        Ok(Atom::Address(copy))
    }

    fn add_argument(&mut self, name: String, kind: ArgumentKind, ty: Type, node: Option<u32>) {
        let floats = self
            .types
            .bfloat16s(node)
            .filter(|_| matches!(kind, ArgumentKind::Value | ArgumentKind::Buffer));
        let ty = floats.map_or(ty, |count| {
            if count == 1 {
                Type::Scalar(Scalar::Float)
            } else {
                Type::Vector(Scalar::Float, count)
            }
        });
        let declared =
            self.types.element_name(node) + if kind == ArgumentKind::Buffer { " *" } else { "" };
        self.arguments.push(Argument { name, kind, ty, is_bfloat16: floats.is_some(), declared });
    }

    fn add_pointer(&mut self, id: ObjectId, qualifiers: [&str; 2], inliner: &mut Inliner) {
        let object = &mut inliner.program.objects[id];
        object.is_parameter = true;
        self.parameters.push(Parameter::Declared(format!(
            "__{} {}uchar *{}{}",
            object.memory.name(),
            qualifiers[0],
            qualifiers[1],
            object.name
        )));
    }

    fn add_buffer(
        &mut self,
        name: String,
        pointer: Option<u32>,
        is_restricted: bool,
        inliner: &mut Inliner,
    ) -> Atom {
        let id = inliner.program.object(Memory::Global, 0);
        let node = self.types.pointee(pointer);
        let ty = self.types.of(node);
        let mut object = ty.describe(name.clone(), Space::Global, self.types.element_name(node));
        object.bytes = 0;
        object.shape.clear();
        self.objects.push((inliner.program.objects[id].name.clone(), object));
        self.add_argument(name, ArgumentKind::Buffer, ty, node);
        self.add_pointer(
            id,
            [
                if self.types.is_const(node) { "const " } else { "" },
                if is_restricted { "restrict " } else { "" },
            ],
            inliner,
        );
        Atom::Address(id)
    }

    /// `shared` is the bytes of dynamic shared memory.
    pub fn add_variables(
        &mut self,
        inliner: &mut Inliner,
        shared: Option<u64>,
    ) -> Result<(), Refusal> {
        let metadata = self.types.0;
        let mut unused = shared.filter(|&bytes| bytes > 0);
        for (symbol, id, global) in std::mem::take(&mut inliner.globals) {
            let node = global.debug.and_then(|own| metadata.node(own, "type"));
            let mut name = global
                .debug
                .and_then(|own| metadata.text(own, "name"))
                .unwrap_or_else(|| last_name(&symbol));
            while self.objects.iter().any(|(_, object)| object.name == name && global.space != 3) {
                name += "'";
            }
            let memory = inliner.program.objects[id].memory;
            let (ty, element) = match (node, global.value.is_some()) {
                (Some(_), true) => (self.types.of(node), self.types.element_name(node)),
                _ if memory != Memory::Local && global.ty.size() == 0 => {
                    return refuse(
                        None,
                        format!(
                            "`{name}` is `extern`, and its size is unknown. Define it in the file"
                        ),
                    );
                }
                _ => {
                    if memory == Memory::Local && global.value.is_none() {
                        let missing = format!(
                            "`{name}` is dynamic shared memory. Give its bytes in the launch file, as in shared = 1024"
                        );
                        inliner.program.objects[id].size =
                            unused.take().map_or_else(|| refuse(None, missing), Ok)?;
                    }
                    array_of(&global.ty, inliner.program.objects[id].size)
                }
            };
            let space = match memory {
                Memory::Local => Space::Local,
                Memory::Constant => Space::Constant,
                _ => Space::Global,
            };
            let mut object = ty.describe(name.clone(), space, element);
            object.bytes = inliner.program.objects[id].size;
            self.objects.push((inliner.program.objects[id].name.clone(), object));
            if memory != Memory::Local {
                let bytes = global
                    .value
                    .and_then(|value| value.bytes())
                    .unwrap_or_else(|| vec![0; ty.size()]);
                self.add_argument(name, ArgumentKind::Variable(bytes), ty, node);
                self.add_pointer(id, [""; 2], inliner);
            }
        }
        // It takes a unit's memory even if the kernel does not use it.
        if let Some(bytes) = unused {
            let id = inliner.program.object(Memory::Local, bytes);
            let ty = Type::Array(Type::Scalar(Scalar::UChar).into(), bytes as usize);
            self.objects.push((
                inliner.program.objects[id].name.clone(),
                ty.describe("shared".to_owned(), Space::Local, "char".to_owned()),
            ));
        }
        Ok(())
    }
}

/// The last name in a mangled one.
fn last_name(symbol: &str) -> String {
    let mut name = symbol;
    let mut rest = symbol.strip_prefix("_Z").unwrap_or_default();
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (digits, after) =
            rest[start..].split_at(rest[start..].find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
        let Some(parts) = digits.parse().ok().and_then(|length| after.split_at_checked(length))
        else {
            break;
        };
        (name, rest) = parts;
    }
    name.to_owned()
}

/// An `extern` array has no debugging information, so its elements are known only as LLVM has them.
fn array_of(ty: &ir::Type, bytes: u64) -> (Type, String) {
    let scalar = match ty {
        ir::Type::Array(_, element) => return array_of(element, bytes),
        ir::Type::Float => Scalar::Float,
        ir::Type::Double => Scalar::Double,
        ir::Type::Integer(16) => Scalar::Short,
        ir::Type::Integer(32) => Scalar::Int,
        ir::Type::Integer(64) => Scalar::Long,
        ir::Type::Struct { size, .. } => {
            let element = Type::record(Vec::new(), *size as usize);
            return (
                Type::Array(element.into(), (bytes / size.max(&1)) as usize),
                "struct".to_owned(),
            );
        }
        _ => Scalar::Char,
    };
    (Type::Array(Type::Scalar(scalar).into(), bytes as usize / scalar.bytes()), scalar.to_string())
}
