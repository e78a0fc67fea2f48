//! A launch that is being guessed.

use lanescope_text::{Draft, Guess};
use lanescope_trace::Space;

use super::groups::GroupSize;
use super::names::Role;
use super::outline::Outline;

/// The param that all sizes follow.
pub const SIZE: &str = "N";

#[derive(Clone)]
pub struct Proposal<'a> {
    pub outline: &'a Outline,
    pub size: u64,
    pub why_size: &'static str,
    /// An expression for each dimension.
    pub global: Vec<&'static str>,
    pub group: GroupSize,
    pub arguments: Vec<Argument>,
    /// The bytes of dynamic shared memory.
    pub shared: Option<String>,
}

#[derive(Clone)]
pub struct Argument {
    pub name: String,
    pub value: Value,
    pub why: &'static str,
}

#[derive(Clone)]
pub enum Value {
    /// An expression.
    Integer(Role, String),
    Buffer(Buffer),
    /// As TOML.
    Other(String),
}

#[derive(Clone)]
pub struct Buffer {
    pub space: Space,
    pub element_bytes: u64,
    /// Whether its numbers are wide enough to be indices.
    pub has_integers: bool,
    /// An expression.
    pub len: String,
    /// The keys that fill it. Empty for zeros.
    pub init: String,
}

/// As TOML.
pub fn expression(text: &str) -> String {
    if text.parse::<i64>().is_ok() { text.to_owned() } else { quoted(text) }
}

pub fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

impl Proposal<'_> {
    pub fn buffers(&mut self) -> impl Iterator<Item = (&str, &mut Buffer, &mut &'static str)> {
        self.arguments.iter_mut().filter_map(|Argument { name, value, why }| match value {
            Value::Buffer(buffer) => Some((name.as_str(), buffer, why)),
            _ => None,
        })
    }

    /// The size for trial runs: two groups along each axis, so that groups can race.
    pub fn trial_size(&self) -> u64 {
        let widest = self.group.extents.iter().copied().max().unwrap_or(1);
        if self.global == ["N * N"] { 32.max(widest / 8) } else { 2 * widest.max(8) }
    }

    /// A trial is not marked as guessed, so that its bugs count.
    pub fn draft(&self, is_trial: bool) -> Draft {
        let Outline { source, kernel, kernels, defines, is_opencl, .. } = self.outline;
        let list = |parts: Vec<String>| format!("[{}]", parts.join(", "));
        let mut draft = Draft::default();
        draft.kernel.clone_from(&kernel.name);
        draft.kernels.clone_from(kernels);
        let mut add = |table, key: &str, value, why: &str| {
            draft.guesses.push(Guess::new(table, key, value, why));
        };
        add("", "source", quoted(source), "");
        let others = Vec::from_iter(kernels.iter().filter(|own| **own != kernel.name).cloned());
        let why = match others.len() {
            0 => String::new(),
            1..=4 => format!("the file also has {}", others.join(", ")),
            count => format!("the file has {count} others"),
        };
        add("", "kernel", quoted(&kernel.name), &why);
        if !is_trial {
            add(
                "",
                "guessed",
                "true".into(),
                "remove this once the rest is right, to see every bug as one",
            );
        }
        let global = list(self.global.iter().map(|own| quoted(own)).collect());
        let item = if *is_opencl { "work-item" } else { "thread" };
        add("", "global", global, &format!("one {item} for each element"));
        add(
            "",
            "local",
            list(self.group.extents.iter().map(u64::to_string).collect()),
            &self.group.why,
        );
        if let Some(bytes) = &self.shared {
            add("", "shared", expression(bytes), "what a trial run used");
        }
        add("params", SIZE, self.size.to_string(), self.why_size);
        for (name, value) in defines {
            add("defines", name, expression(value), "the file uses it, and does not define it");
        }
        for Argument { name, value, why } in &self.arguments {
            let value = match value {
                Value::Integer(_, value) => expression(value),
                Value::Other(value) => value.clone(),
                Value::Buffer(Buffer { len, init, .. }) => {
                    let comma = if init.is_empty() { "" } else { ", " };
                    format!("{{ len = {}{comma}{init} }}", expression(len))
                }
            };
            let is_bare = name.chars().all(|own| own.is_ascii_alphanumeric() || own == '_');
            add("args", &if is_bare { name.clone() } else { quoted(name) }, value, why);
        }
        draft
    }
}
