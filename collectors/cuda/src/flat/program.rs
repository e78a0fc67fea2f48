//! Steps on variables and memory.

use crate::ir::Type;
use crate::refusal::{At, Refusal, refuse};
use crate::tree::Node;

pub type Variable = usize;
pub type ObjectId = usize;
pub type Nodes = Vec<Node<Step, Atom>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    /// Of this many bytes.
    Integer(u64),
    Float,
    Double,
    Pointer,
}

impl Kind {
    /// An aggregate is handled as a pointer to a copy of it.
    pub fn new(ty: &Type, at: At) -> Result<Self, Refusal> {
        Ok(match ty {
            Type::Integer(1) => Self::Bool,
            Type::Integer(8 | 16 | 32 | 64) => Self::Integer(ty.size()),
            Type::Float => Self::Float,
            Type::Double => Self::Double,
            Type::Pointer | Type::Array(..) | Type::Struct { .. } => Self::Pointer,
            Type::Integer(bits) => {
                return refuse(
                    at,
                    format!(
                        "an integer or a run of bit-fields of {bits} bits is not supported. Use 8, 16, 32 or 64"
                    ),
                );
            }
            Type::Other(name) => {
                return refuse(
                    at,
                    format!(
                        "{name} is not supported. Use CUDA's own types, such as `float4` and `__half`"
                    ),
                );
            }
            Type::Void => return refuse(at, "this has no value"),
        })
    }

    pub fn size(self) -> u64 {
        match self {
            Self::Bool => 1,
            Self::Integer(bytes) => bytes,
            Self::Float => 4,
            Self::Double | Self::Pointer => 8,
        }
    }

    /// In OpenCL C. Integers are signed, and a pointer is given as what holds its bits.
    pub fn name(self) -> &'static str {
        match self {
            Self::Integer(1) => "char",
            Self::Integer(2) => "short",
            Self::Bool | Self::Integer(4) => "int",
            Self::Integer(_) | Self::Pointer => "long",
            Self::Float => "float",
            Self::Double => "double",
        }
    }

    /// A literal with these bits.
    pub fn literal(self, bits: u64) -> Atom {
        let unused = 64 - 8 * self.size();
        let whole = (bits << unused) as i64 >> unused;
        let text = match self {
            Self::Bool => (bits & 1).to_string(),
            Self::Float if f32::from_bits(bits as u32).is_finite() => {
                format!("{:?}f", f32::from_bits(bits as u32))
            }
            Self::Double if f64::from_bits(bits).is_finite() => {
                format!("{:?}", f64::from_bits(bits))
            }
            Self::Float => format!("as_float({}u)", bits as u32),
            Self::Double => format!("as_double({bits}UL)"),
            Self::Integer(4) if whole != i64::from(i32::MIN) => whole.to_string(),
            Self::Integer(8) | Self::Pointer if whole != i64::MIN => format!("{whole}L"),
            _ => format!("(({}){}UL)", self.name(), whole as u64),
        };
        Atom::Literal(if text.starts_with('-') { format!("({text})") } else { text }, self)
    }
}

#[derive(Clone, Debug)]
pub enum Atom {
    Variable(Variable),
    /// OpenCL C.
    Literal(String, Kind),
    Address(ObjectId),
    /// A pointer to it. Only inlining knows which function that is.
    Function(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Memory {
    Global,
    Local,
    Constant,
    Private,
}

impl Memory {
    pub fn name(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Local => "local",
            Self::Constant => "constant",
            Self::Private => "private",
        }
    }
}

/// A variable in memory, or a buffer.
pub struct Object {
    /// In the lowered code.
    pub name: String,
    pub memory: Memory,
    pub size: u64,
    /// Whether the kernel's signature declares it.
    pub is_parameter: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It may be moved, or left out.
    Pure,
    Other,
    /// Marks the values that the next step needs to have been set.
    Use,
    /// Threads meet: a barrier, a shuffle or a vote.
    Meeting,
    /// An annotation. Its expressions start after the last `Open`, and a `When` may come before.
    Pragma,
    Open,
    When,
    /// The ends of what an annotation applies to.
    Enter,
    Leave,
}

#[derive(Clone, Debug)]
pub enum Action {
    /// It also converts between pointers and integers.
    Move(Variable, Atom),
    /// `$0` stands for the first argument, `@` for its address space, and `#0` for its object's name.
    Compute {
        result: Option<Variable>,
        code: String,
        arguments: Vec<Atom>,
        effect: Effect,
    },
    /// Adds `bytes`, times the index if there is one.
    Offset {
        result: Variable,
        base: Atom,
        index: Option<Atom>,
        bytes: i64,
    },
    Load {
        result: Variable,
        from: Atom,
        is_volatile: bool,
        /// It may be less aligned than its type, as in a packed struct.
        is_packed: bool,
    },
    Store {
        value: Atom,
        to: Atom,
        is_volatile: bool,
        /// It may be less aligned than its type, as in a packed struct.
        is_packed: bool,
    },
    Copy {
        to: Atom,
        from: Atom,
        size: u64,
        aligns: [u64; 2],
    },
    Fill {
        to: Atom,
        bytes: Vec<u8>,
        align: u64,
    },
}

#[derive(Clone, Debug)]
pub struct Step {
    pub action: Action,
    pub at: At,
}

pub struct Program {
    pub variables: Vec<Kind>,
    /// The first stands for a null pointer, and for one that was loaded from a buffer.
    pub objects: Vec<Object>,
    pub nodes: Nodes,
}

impl Program {
    pub const NOWHERE: ObjectId = 0;

    pub fn kind(&self, atom: &Atom) -> Kind {
        match atom {
            Atom::Variable(variable) => self.variables[*variable],
            Atom::Literal(_, kind) => *kind,
            Atom::Address(_) | Atom::Function(_) => Kind::Pointer,
        }
    }

    pub fn variable(&mut self, kind: Kind) -> Variable {
        self.variables.push(kind);
        self.variables.len() - 1
    }

    pub fn object(&mut self, memory: Memory, size: u64) -> ObjectId {
        let id = self.objects.len();
        self.objects.push(Object {
            name: format!("{}{id}", memory.name()),
            memory,
            size,
            is_parameter: false,
        });
        id
    }
}

impl Default for Program {
    fn default() -> Self {
        let mut program = Self { variables: Vec::new(), objects: Vec::new(), nodes: Vec::new() };
        program.object(Memory::Global, 0);
        program
    }
}
