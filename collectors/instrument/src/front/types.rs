//! Types and their layout, read from the names that clang prints.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use lanescope_trace::{Scalar, Space};

use super::ast::{Id, Node};
use super::lexer::{is_identifier, lex};
use super::tokens::Tokens;

#[derive(Clone, Debug, PartialEq)]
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
    pub fields: Vec<Field>,
    size: usize,
    align: usize,
    packed: bool,
}

#[derive(Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Qualified {
    pub ty: Type,
    pub memory: Memory,
    pub is_const: bool,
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

    /// The recorded spaces that it may stand for.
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
    /// 0 where there is no layout.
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
        let (mut element, mut shape) = (self, Vec::new());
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

/// The typedefs and records in scope.
#[derive(Clone, Default)]
pub struct Types {
    named: HashMap<String, Qualified>,
    untagged: HashMap<Id, Type>,
}

impl Types {
    pub fn new(declarations: &[Node], tokens: &Tokens) -> Self {
        let mut types = Self::default();
        declarations.iter().for_each(|node| types.declare(node, tokens));
        types
    }

    /// With the types that a function declares.
    pub fn within(&self, function: &Node, tokens: &Tokens) -> Cow<'_, Self> {
        let mut types = Cow::Borrowed(self);
        let statements = function.descendants().filter(|node| node.is("DeclStmt"));
        for node in statements.flat_map(|statement| &statement.inner) {
            if node.is("RecordDecl") || node.is("TypedefDecl") {
                types.to_mut().declare(node, tokens);
            }
        }
        types
    }

    pub fn of(&self, node: &Node) -> Qualified {
        let (sugared, desugared) = (&node.ty.qual_type, &node.ty.desugared_qual_type);
        let computed = sugared.contains("typeof") && !desugared.is_empty();
        self.parse(if computed { desugared } else { sugared })
    }

    fn declare(&mut self, node: &Node, tokens: &Tokens) {
        if node.is("RecordDecl") && !node.inner.is_empty() {
            node.inner.iter().for_each(|child| self.declare(child, tokens));
            let record = self.lay_out(node, tokens);
            let name = match &*node.name {
                "" => format!("@{}", node.position),
                tag => format!("tag {tag}"),
            };
            self.untagged.extend(node.name.is_empty().then(|| (node.id, record.clone())));
            self.named.insert(name, record.into());
        } else if node.is("TypedefDecl") {
            // Clang calls an untagged record by the name of its typedef.
            let mut records = node.descendants().filter_map(|part| part.referenced_decl.as_ref());
            if let Some(record) = records.find_map(|record| self.untagged.get(&record.id)) {
                self.named.insert(format!("tag {}", node.name), record.clone().into());
                self.named.insert(node.name.to_string(), record.clone().into());
            }
            let mut ty = self.of(node);
            ty.align = alignment(node).or(ty.align);
            self.named.insert(node.name.to_string(), ty);
        }
    }

    fn lay_out(&self, node: &Node, tokens: &Tokens) -> Type {
        let has = |node: &Node, kind| node.inner.iter().any(|child| child.is(kind));
        let limit =
            has(node, "MaxFieldAlignmentAttr").then(|| pragma_pack(tokens, node.span.first));
        let mut record = Record { fields: Vec::new(), size: 0, align: 1, packed: false };
        for field in node.inner.iter().filter(|child| child.is("FieldDecl")) {
            let declared = self.of(field);
            let natural = declared.align.unwrap_or(declared.ty.align());
            let packed = has(node, "PackedAttr") || has(field, "PackedAttr");
            let align = if packed { 1 } else { natural }
                .max(alignment(field).unwrap_or(1))
                .min(limit.unwrap_or(usize::MAX));
            let offset =
                if &*node.detail == "union" { 0 } else { record.size.next_multiple_of(align) };
            record.size = record.size.max(offset + declared.ty.size());
            record.align = record.align.max(align);
            record.packed |= align < natural;
            record.fields.push(Field { name: field.name.to_string(), offset, ty: declared.ty });
        }
        record.align = record.align.max(alignment(node).unwrap_or(1));
        record.size = record.size.next_multiple_of(record.align);
        Type::Record(Arc::new(record))
    }

    /// Reads specifiers, then an abstract declarator.
    fn parse(&self, name: &str) -> Qualified {
        let (mut words, mut width): (Vec<_>, _) = (lex(name).collect(), None);
        // Clang prints a vector's attribute after any `*` or `[]`, though it belongs to the base.
        while let Some(start) = words.iter().position(|&word| word == "__attribute__") {
            let attribute: Vec<_> =
                words.drain(start..=start + bracketed(&words[start + 1..]).len()).collect();
            if attribute.contains(&"ext_vector_type") {
                width = attribute.iter().find_map(|word| word.parse().ok());
            }
        }
        let mut rest = &words[..];
        let mut result = Qualified::from(Type::Void);
        let mut base = Vec::<String>::new();
        while let [word, after @ ..] = rest {
            let bracketed = bracketed(after);
            rest = match *word {
                "_Atomic" => {
                    base.extend(
                        bracketed.iter().filter(|w| is_identifier(w)).map(|w| w.to_string()),
                    );
                    &after[bracketed.len()..]
                }
                "(" if matches!(after, ["unnamed" | "anonymous", ..]) => {
                    let whole = self::bracketed(rest);
                    if let [.., line, ":", column, ")"] = whole {
                        base.retain(|word| word == "enum");
                        base.push(format!("@{line}:{column}"));
                    }
                    &rest[whole.len()..]
                }
                "*" | "(" | "[" => break,
                ":" => after,
                word => {
                    base.extend((!result.qualify(word)).then(|| word.to_owned()));
                    after
                }
            };
        }
        let named = self.base(&base);
        result.ty = match (named.ty, width) {
            (Type::Scalar(scalar), Some(count)) => Type::Vector(scalar, count),
            (ty, _) => ty,
        };
        if result.memory == Memory::Private {
            result.memory = named.memory;
        }
        result.is_const |= named.is_const;
        result.align = named.align;
        declarator(result, rest)
    }

    fn base(&self, words: &[String]) -> Qualified {
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let known = match words[..] {
            ["void"] => Some(Type::Void.into()),
            ["bool" | "_Bool"] => Some(Type::Bool.into()),
            ["enum", ..] => Some(Type::Scalar(Scalar::Int).into()),
            ["struct" | "union", .., tag] => self.named.get(&format!("tag {tag}")).cloned(),
            [name @ ("sampler_t" | "event_t")] => Some(Type::Opaque(name.into()).into()),
            [name] => self.named.get(name).cloned().or_else(|| builtin(name).map(Into::into)),
            ["unsigned", name, ..] => builtin(&format!("u{name}")).map(Into::into),
            ["signed" | "long", name] => builtin(name).map(Into::into),
            _ => None,
        };
        known.unwrap_or_else(|| Type::Opaque(words.join(" ")).into())
    }
}

impl From<Type> for Qualified {
    fn from(ty: Type) -> Self {
        Self { ty, memory: Memory::Private, is_const: false, align: None }
    }
}

impl Qualified {
    /// Applies `word` if it is a qualifier.
    fn qualify(&mut self, word: &str) -> bool {
        match word {
            "__global" => self.memory = Memory::Global,
            "__local" => self.memory = Memory::Local,
            "__constant" => self.memory = Memory::Constant,
            "__generic" => self.memory = Memory::Generic,
            "const" => self.is_const = true,
            "__private" | "volatile" | "restrict" | "__restrict" => {}
            _ => return false,
        }
        true
    }
}

/// The words from a leading `(` to its partner; none if there is no leading `(`.
fn bracketed<'a>(words: &'a [&'a str]) -> &'a [&'a str] {
    let mut depth = 0;
    let closer = words.iter().position(|word| {
        depth += super::tokens::nesting(word);
        depth <= 0
    });
    if words.first() == Some(&"(") { &words[..=closer.unwrap_or(words.len() - 1)] } else { &[] }
}

fn declarator(mut inner: Qualified, words: &[&str]) -> Qualified {
    match words {
        [] => inner,
        ["*", rest @ ..] => declarator(Type::Pointer(Box::new(inner)).into(), rest),
        ["[", rest @ ..] => {
            let (count, rest) =
                rest.split_at(rest.iter().position(|&word| word == "]").unwrap_or(0));
            let element = declarator(inner, rest.get(1..).unwrap_or_default());
            let count = count.first().and_then(|count| count.parse().ok()).unwrap_or(0);
            Qualified { ty: Type::Array(Box::new(element.ty), count), ..element }
        }
        ["(", "*", ..] => {
            let group = bracketed(words);
            declarator(declarator(inner, &words[group.len()..]), &group[1..group.len() - 1])
        }
        [word, rest @ ..] if inner.qualify(word) => declarator(inner, rest),
        _ => Type::Opaque("function".into()).into(),
    }
}

fn alignment(declaration: &Node) -> Option<usize> {
    let attribute = declaration.inner.iter().find(|child| child.is("AlignedAttr"))?;
    let given = attribute.descendants().find_map(|node| node.value.as_str()?.parse().ok());
    // Without an argument it is the target's default, 16 for SPIR.
    Some(given.unwrap_or(16))
}

/// The `#pragma pack` in force at a token. The tree has the attribute without its value.
fn pragma_pack(tokens: &Tokens, at: usize) -> usize {
    let (mut current, mut saved) = (usize::MAX, Vec::new());
    for (pragma, _) in tokens.all()[..=at].iter().flat_map(|token| &token.pragmas) {
        let words: Vec<_> = lex(pragma).skip(2).collect();
        match words[..] {
            ["pack", "(", "push", ..] => saved.push(current),
            ["pack", "(", "pop", ..] => current = saved.pop().unwrap_or(usize::MAX),
            ["pack", ..] => current = usize::MAX,
            _ => continue,
        }
        current = words.iter().find_map(|word| word.parse().ok()).unwrap_or(current);
    }
    current
}
