//! The types that a program declares, and the layout of its records.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::{Field, Qualified, Record, Type, names};
use crate::front::ast::{Id, Node};
use crate::front::lexer::lex;
use crate::front::tokens::Tokens;

/// The typedefs and records in scope.
#[derive(Clone, Default)]
pub struct Types {
    named: names::Named,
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
        names::parse(if computed { desugared } else { sugared }, &self.named)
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
        let limit = node.has("MaxFieldAlignmentAttr").then(|| pragma_pack(tokens, node.span.first));
        let mut record = Record { fields: Vec::new(), size: 0, align: 1, packed: false };
        for field in node.inner.iter().filter(|child| child.is("FieldDecl")) {
            let declared = self.of(field);
            let natural = declared.align.unwrap_or(declared.ty.align());
            let packed = node.has("PackedAttr") || field.has("PackedAttr");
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
}

fn alignment(declaration: &Node) -> Option<usize> {
    let attribute = declaration.child("AlignedAttr")?;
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
