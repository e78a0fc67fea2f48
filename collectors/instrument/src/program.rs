//! The functions that the chosen kernels can call, and which parts of them hold barriers.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use crate::builtin::Builtin;
use crate::front::annotations::{Marker, MarkerKind};
use crate::front::ast::{Id, Kind, Node};
use crate::front::preprocess::Preprocessed;
use crate::front::tokens::Tokens;
use crate::front::types::Types;
use crate::{Error, assembly};

pub struct Program<'a> {
    pub source: &'a Preprocessed,
    pub tokens: &'a Tokens,
    pub types: Types,
    /// Each function comes after all those that it calls.
    pub functions: Vec<Function<'a>>,
    /// The definitions of functions that no chosen kernel calls.
    pub unused: Vec<&'a Node>,
    /// Variables at program scope.
    pub variables: Vec<&'a Node>,
    /// A function's position in `functions`, by the id of any of its declarations.
    index: HashMap<Id, usize>,
    /// The first token of each barrier, and of each other call that all the items of a group must
    /// reach together.
    barriers: BTreeSet<usize>,
}

pub struct Function<'a> {
    pub node: &'a Node,
    pub body: &'a Node,
    /// The definition and its prototypes.
    pub declarations: Vec<&'a Node>,
    /// Whether it is an *entry*: a kernel that the host launches. A kernel that another one calls
    /// is a helper instead.
    pub is_entry: bool,
    local_types: Option<Types>,
}

impl<'a> Function<'a> {
    pub fn params(&self) -> impl Iterator<Item = &'a Node> + use<'a> {
        self.node.inner.iter().filter(|child| child.is(Kind::ParmVarDecl))
    }
}

fn body(function: &Node) -> Option<&Node> {
    function.child(Kind::CompoundStmt)
}

pub fn is_kernel(function: &Node) -> bool {
    // Clang 21 renamed the attribute.
    function.has(Kind::OpenCLKernelAttr) || function.has(Kind::DeviceKernelAttr)
}

/// Every declaration of each function, by the id of any of them.
struct Declarations<'a> {
    first: HashMap<Id, Id>,
    all: HashMap<Id, Vec<&'a Node>>,
}

impl<'a> Declarations<'a> {
    fn new(own: impl Iterator<Item = &'a Node>) -> Self {
        let mut first = HashMap::new();
        let mut all = HashMap::<_, Vec<_>>::new();
        let declarations = own.flat_map(Node::descendants);
        for node in declarations.filter(|node| node.is(Kind::FunctionDecl) && !node.is_implicit) {
            let earlier = node.previous_decl.and_then(|previous| first.get(&previous).copied());
            first.insert(node.id, earlier.unwrap_or(node.id));
            all.entry(earlier.unwrap_or(node.id)).or_default().push(node);
        }
        Self { first, all }
    }

    fn of(&self, id: Id) -> &[&'a Node] {
        self.first.get(&id).map_or(&[], |first| &self.all[first])
    }

    fn definition(&self, id: Id) -> Option<&'a Node> {
        self.of(id).iter().copied().find(|node| body(node).is_some())
    }
}

impl<'a> Program<'a> {
    pub fn new(
        source: &'a Preprocessed,
        unit: &'a [Node],
        kernel: Option<&str>,
    ) -> Result<Self, Error> {
        let own = || unit.iter().filter(|node| node.is_users);
        let definitions =
            || own().filter(|node| node.is(Kind::FunctionDecl) && body(node).is_some());
        let kernels = || definitions().filter(|node| is_kernel(node));
        let entries: Vec<_> =
            kernels().filter(|node| kernel.is_none_or(|name| *node.name == *name)).collect();
        if let Some(name) = kernel.filter(|_| entries.is_empty()) {
            let names: Vec<_> = kernels().map(|node| format!("`{}`", node.name)).collect();
            let known = match &names[..] {
                [] => "It defines no kernel".to_owned(),
                names => format!("Set `kernel` to one of: {}", names.join(", ")),
            };
            let file = source.sources.0[0].name.clone();
            return Err(Error::NoSuchKernel { name: name.to_owned(), file, known });
        }
        let mut program = Self {
            source,
            tokens: &source.tokens,
            types: Types::new(unit, &source.tokens),
            functions: Vec::new(),
            unused: Vec::new(),
            variables: own().filter(|node| node.is(Kind::VarDecl)).collect(),
            index: HashMap::new(),
            barriers: BTreeSet::new(),
        };
        let declarations = Declarations::new(own());
        for entry in entries {
            program.add_with_callees(entry, &declarations, &mut Vec::new())?;
        }
        program.unused =
            definitions().filter(|node| !program.index.contains_key(&node.id)).collect();
        Ok(program)
    }

    fn add_with_callees(
        &mut self,
        node: &'a Node,
        all: &Declarations<'a>,
        callers: &mut Vec<Id>,
    ) -> Result<(), Error> {
        if let Some(&known) = self.index.get(&node.id) {
            self.functions[known].is_entry &= callers.is_empty();
            return Ok(());
        }
        if callers.contains(&node.id) {
            return Err(self.source.error(node.name_token, "OpenCL C does not allow recursion"));
        }
        let body = body(node).expect("only definitions are reached");
        callers.push(node.id);
        for part in body.descendants() {
            if let Some(callee) = part.callee().and_then(|callee| all.definition(callee.id)) {
                self.add_with_callees(callee, all, callers)?;
            }
            let is_barrier = match (self.callee(part), self.builtin(part)) {
                (Some(callee), _) => self.has_barrier(self.functions[callee].body),
                (_, Some(builtin)) => builtin.needs_whole_group(),
                _ if assembly::is_barrier(part, self.tokens) => true,
                _ => self.marker(part).is_some_and(|marker| marker.kind == MarkerKind::Snapshot),
            };
            self.barriers.extend(is_barrier.then_some(part.span.first));
        }
        callers.pop();
        let declarations = all.of(node.id).to_vec();
        self.index.extend(declarations.iter().map(|node| (node.id, self.functions.len())));
        let local_types = match self.types.within(node, self.tokens) {
            Cow::Owned(types) => Some(types),
            Cow::Borrowed(_) => None,
        };
        self.functions.push(Function {
            node,
            body,
            declarations,
            is_entry: callers.is_empty(),
            local_types,
        });
        Ok(())
    }

    pub fn types_in(&'a self, function: &'a Function) -> &'a Types {
        function.local_types.as_ref().unwrap_or(&self.types)
    }

    /// The index of the user's function that `node` calls.
    pub fn callee(&self, node: &Node) -> Option<usize> {
        self.index.get(&node.callee()?.id).copied()
    }

    /// The built-in function that `node` calls.
    pub fn builtin(&self, node: &Node) -> Option<Builtin> {
        node.callee()
            .filter(|_| self.callee(node).is_none())
            .map(|callee| Builtin::named(&callee.name))
    }

    pub fn marker(&self, node: &Node) -> Option<&'a Marker> {
        self.source.annotations.markers.get(&node.span.first).filter(|_| node.is(Kind::IfStmt))
    }

    /// Whether the node holds a barrier, or anything else that all the items of a group must reach
    /// together.
    pub fn has_barrier(&self, node: &Node) -> bool {
        self.barriers.range(node.span.first..=node.span.last).next().is_some()
    }

    /// `function` and all that it calls, directly or not.
    pub fn reached_from(&self, function: usize) -> BTreeSet<usize> {
        let mut reached = BTreeSet::from([function]);
        for caller in (0..=function).rev() {
            if reached.contains(&caller) {
                reached.extend(
                    self.functions[caller].body.descendants().filter_map(|node| self.callee(node)),
                );
            }
        }
        reached
    }
}
