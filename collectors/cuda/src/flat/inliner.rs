//! What all of a kernel's inlined calls share: the program so far, the functions, and the global variables.

use std::collections::HashMap;
use std::rc::Rc;

use super::program::{Action, Atom, Memory, Nodes, ObjectId, Program, Step};
use crate::ir::{Body, Global, Module, Value, structure};
use crate::refusal::{At, Refusal, refuse};
use crate::tree::{Label, Node};

pub struct Inliner<'a> {
    pub(super) module: &'a Module<'a>,
    pub program: Program,
    /// The variables that the kernel uses, other than the compiler's own constants.
    pub globals: Vec<(String, ObjectId, Global)>,
    /// Each of the compiler's constants is a private array, which these steps fill.
    pub prologue: Nodes,
    objects: HashMap<String, ObjectId>,
    bodies: HashMap<String, Rc<Body>>,
    /// The private variables that were stored to, each with its function if it is a pointer to one.
    pub(super) stored: HashMap<ObjectId, Option<String>>,
    /// The functions that are being inlined.
    pub(super) callers: Vec<String>,
    labels: Label,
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

    pub(super) fn new_label(&mut self) -> Label {
        self.labels += 1;
        self.labels
    }

    pub(super) fn body(&mut self, name: &str) -> Option<Rc<Body>> {
        if !self.bodies.contains_key(name) {
            self.bodies
                .insert(name.to_owned(), structure(self.module.function(name)?, false).into());
        }
        self.bodies.get(name).cloned()
    }

    /// The bytes of one of the compiler's own constants.
    pub(super) fn constant(&self, value: &Value) -> Option<Vec<u8>> {
        self.module.global(value.global()?).filter(|global| global.space == 0)?.value?.bytes()
    }

    pub(super) fn text(&self, value: &Value) -> Option<Vec<u8>> {
        Some(self.constant(value)?.split(|&byte| byte == 0).next()?.to_vec())
    }

    pub(super) fn global(&mut self, name: &str, at: At) -> Result<ObjectId, Refusal> {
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
