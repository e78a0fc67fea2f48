//! OpenCL C's types, with the sizes that they have on a 64-bit device.

mod layout;
mod names;
mod scope;

use std::sync::Arc;

use lanescope_trace::{Scalar, Space};

pub use scope::Types;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Type {
    Void,
    Bool,
    Scalar(Scalar),
    Vector(Scalar, usize),
    Pointer(Box<Qualified>),
    Array(Box<Type>, usize),
    Record(Arc<Record>),
    /// Images, samplers, events and whatever else has no layout, by name.
    Opaque(String),
}

#[derive(Debug, PartialEq)]
pub struct Record {
    fields: Vec<Field>,
    size: usize,
    align: usize,
    packed: bool,
}

#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    pub name: String,
    pub offset: usize,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Qualified {
    pub(crate) ty: Type,
    pub(crate) memory: Memory,
    pub(crate) is_const: bool,
    /// From an `aligned` attribute on a typedef.
    align: Option<usize>,
}

/// An address space, as the language has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Private,
    Global,
    Local,
    Constant,
    Generic,
}

impl Memory {
    pub fn name(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::Global => "global",
            Self::Local => "local",
            Self::Constant => "constant",
            Self::Generic => "generic",
        }
    }

    /// The recorded spaces that a pointer into it may lead to.
    pub fn spaces(self) -> &'static [Space] {
        match self {
            Self::Private => &[],
            Self::Global => &[Space::Global],
            Self::Local => &[Space::Local],
            Self::Constant => &[Space::Constant],
            Self::Generic => &[Space::Global, Space::Local],
        }
    }

    /// The qualifier, in code. The generic space is the one without.
    pub fn qualifier(self) -> String {
        if self == Self::Generic { String::new() } else { format!("__{} ", self.name()) }
    }
}

impl Type {
    /// A struct or union of this many bytes. Each field is a name, an offset and a type.
    pub fn record(fields: Vec<(String, usize, Type)>, size: usize) -> Self {
        let fields = fields.into_iter().map(|(name, offset, ty)| Field { name, offset, ty });
        Self::Record(Arc::new(Record { fields: fields.collect(), size, align: 1, packed: false }))
    }

    /// The size in bytes, or 0 for a type without a layout.
    pub fn size(&self) -> usize {
        match self {
            Self::Void | Self::Opaque(_) => 0,
            Self::Bool => 1,
            Self::Scalar(scalar) => scalar.bytes(),
            Self::Vector(scalar, count) => scalar.bytes() * count.next_power_of_two(),
            Self::Pointer(_) => 8,
            Self::Array(element, count) => element.size() * count,
            Self::Record(record) => record.size,
        }
    }

    fn align(&self) -> usize {
        match self {
            Self::Array(element, _) => element.align(),
            Self::Record(record) => record.align,
            _ => self.size().max(1),
        }
    }

    /// Whether all its parts have a known size.
    pub(crate) fn has_layout(&self) -> bool {
        let fields = self.flatten().0.fields().unwrap_or_default();
        self.size() > 0 && fields.iter().all(|field| field.ty.has_layout())
    }

    /// A struct's or union's fields.
    pub fn fields(&self) -> Option<&[Field]> {
        match self {
            Self::Record(record) => Some(&record.fields),
            _ => None,
        }
    }

    /// The number type and how many of it, for a scalar or vector.
    pub fn numbers(&self) -> Option<(Scalar, usize)> {
        match *self {
            Self::Bool => Some((Scalar::UChar, 1)),
            Self::Scalar(scalar) => Some((scalar, 1)),
            Self::Vector(scalar, count) => Some((scalar, count)),
            _ => None,
        }
    }

    /// The element under every array dimension, and those dimensions.
    pub fn flatten(&self) -> (&Self, Vec<u64>) {
        let mut element = self;
        let mut shape = Vec::new();
        while let Self::Array(inner, count) = element {
            shape.push(*count as u64);
            element = inner;
        }
        (element, shape)
    }

    pub(crate) fn pointee(&self) -> Option<&Qualified> {
        match self {
            Self::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    pub(crate) fn is_packed(&self) -> bool {
        matches!(self, Self::Record(record) if record.packed)
    }

    /// Code for the type that is valid anywhere in the program, if there is any.
    pub(crate) fn spell(&self) -> Option<String> {
        Some(match self {
            Self::Void => "void".into(),
            Self::Bool => "bool".into(),
            Self::Scalar(scalar) => scalar.name().into(),
            Self::Vector(scalar, count) => format!("{scalar}{count}"),
            Self::Pointer(to) => format!("{}{} *", to.memory.qualifier(), to.ty.spell()?),
            Self::Opaque(name) => name.clone(),
            Self::Array(..) | Self::Record(_) => return None,
        })
    }
}

/// A scalar or vector type by its OpenCL name.
pub fn builtin(name: &str) -> Option<Type> {
    let base = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let scalar = match base {
        "size_t" | "uintptr_t" => Scalar::ULong,
        "ptrdiff_t" | "intptr_t" => Scalar::Long,
        _ => Scalar::from_name(base)?,
    };
    match &name[base.len()..] {
        "" => Some(Type::Scalar(scalar)),
        count @ ("2" | "3" | "4" | "8" | "16") => Some(Type::Vector(scalar, count.parse().ok()?)),
        _ => None,
    }
}

impl Qualified {
    pub(crate) fn alignment(&self) -> usize {
        self.align.unwrap_or(self.ty.align())
    }
}

impl From<Type> for Qualified {
    fn from(ty: Type) -> Self {
        Self { ty, memory: Memory::Private, is_const: false, align: None }
    }
}
