//! One launch, with its variant and overrides applied.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use lanescope_instrument::BuildOptions;
use lanescope_text::did_you_mean;
use lanescope_text::expression::{Dialect, Identifier, Number, evaluate};
use lanescope_trace::Source;

use super::setting::{Setting, Table, Value, has_word};
use crate::Error;

pub struct LaunchSpec {
    /// The folder that `source` and the other paths are relative to.
    pub folder: PathBuf,
    pub source: PathBuf,
    pub kernel: String,
    pub options_text: String,
    pub options: BuildOptions,
    pub(crate) args: Table,
    /// Arguments that the kernel need not have.
    pub(crate) optional_args: Vec<String>,
    /// The arguments that are variables of the program, with the bytes that it gives them.
    pub(crate) variables: BTreeMap<String, Vec<u8>>,
    /// Stands for the whole file in messages.
    pub(crate) file: Setting,
    pub(super) keys: Table,
    params: Table,
    defines: Table,
    /// Names from `--set` that the file does not have, and that no expression has used yet.
    unused_sets: RefCell<Vec<String>>,
    /// The value of each name so far. Without it, a chain of names that each use the next twice
    /// would take exponential time.
    evaluated: RefCell<BTreeMap<String, Number>>,
}

impl LaunchSpec {
    pub(super) fn new(
        file: &Setting,
        folder: PathBuf,
        keys: Table,
        sets: &[(String, String)],
        optional_args: Vec<String>,
    ) -> Result<Self, Error> {
        let table = |key| {
            keys.get(key)
                .map(Setting::table)
                .transpose()
                .map(|table| table.cloned().unwrap_or_default())
        };
        let required = |key, example| {
            keys.get(key).ok_or_else(|| {
                file.error(format!("`{key}` is missing; add a line like {key} = {example}"))
            })
        };
        let given = |pair: [&str; 2]| pair.into_iter().find_map(|key| keys.get(key));
        match (given(["global", "local"]), given(["grid", "block"])) {
            (Some(_), Some(setting)) => {
                return Err(
                    setting.error("give `global` and `local`, or `grid` and `block`, but not both")
                );
            }
            (None, Some(_)) => required("grid", "[64]").and(required("block", "[256]"))?,
            _ => required("global", "[1024]")?,
        };
        let mut params = table("params")?;
        let mut defines = table("defines")?;
        let mut args = table("args")?;
        let mut unused_sets = Vec::new();
        for (name, value) in sets {
            let setting =
                Setting::without_line(&format!("--set {name}={value}"), Value::Text(value.clone()));
            let mut named: Vec<_> =
                [params.get_mut(name), defines.get_mut(name)].into_iter().flatten().collect();
            if named.is_empty() {
                named.extend(args.get_mut(name));
            }
            if named.is_empty() {
                unused_sets.push(name.clone());
                defines.insert(name.clone(), setting);
            } else {
                named.into_iter().for_each(|old| *old = setting.clone());
            }
        }
        let options_text =
            keys.get("options").map(Setting::text).transpose()?.unwrap_or_default().to_owned();
        Ok(Self {
            folder,
            source: required("source", "\"kernel.cl\"")?.text()?.into(),
            kernel: required("kernel", "\"name\"")?.text()?.to_owned(),
            options: BuildOptions::parse(&options_text)
                .map_err(|error| keys["options"].error(error))?,
            options_text,
            args,
            optional_args,
            variables: BTreeMap::new(),
            file: file.clone(),
            params,
            defines,
            unused_sets: unused_sets.into(),
            evaluated: RefCell::default(),
            keys,
        })
    }

    pub fn defines(&self) -> Result<Vec<(String, String)>, Error> {
        let define = |(name, setting): (&String, &Setting)| match &setting.value {
            Value::Number(number) => Ok((name.clone(), number.to_string())),
            Value::Text(text) => {
                Ok((name.clone(), text.trim_end().lines().collect::<Vec<_>>().join(" \\\n")))
            }
            _ => Err(setting.error("a define is a number or text")),
        };
        self.defines.iter().map(define).collect()
    }

    pub fn is_guessed(&self) -> Result<bool, Error> {
        Ok(self.keys.get("guessed").map_or(Ok(0), |own| self.count(own, 0))? != 0)
    }

    pub fn params(&self) -> Result<BTreeMap<String, String>, Error> {
        self.params
            .iter()
            .map(|(name, setting)| Ok((name.clone(), self.number(setting)?.to_string())))
            .collect()
    }

    /// Refuses a `--set` that neither an expression nor the source uses. Call it once all
    /// expressions have been evaluated.
    pub fn check_sets(&self, sources: &[Source]) -> Result<(), Error> {
        let is_in_source = |name: &str| sources.iter().any(|source| has_word(&source.text, name));
        let unused_sets = self.unused_sets.borrow();
        let Some(name) = unused_sets.iter().find(|&name| !is_in_source(name)) else {
            return Ok(());
        };
        let known = self
            .params
            .keys()
            .chain(self.defines.keys())
            .filter(|known| !unused_sets.contains(known));
        let hint = did_you_mean(name, known.map(String::as_str));
        Err(self.defines[name]
            .error(format!("neither the launch file nor the kernel has `{name}`{hint}")))
    }

    pub(crate) fn number(&self, setting: &Setting) -> Result<Number, Error> {
        self.evaluate(setting, &[], 0).map_err(|message| setting.error(message))
    }

    /// `within` has the names whose definitions are being evaluated, to catch a circular one.
    fn evaluate(&self, setting: &Setting, within: &[&str], depth: usize) -> Result<Number, String> {
        let lookup = |identifier: Identifier| {
            let name = identifier.name;
            if let Some(&number) = self.evaluated.borrow().get(name) {
                return Ok(number);
            }
            let Some(named) = self.params.get(name).or(self.defines.get(name)) else {
                if let Some(truth) = identifier.as_boolean() {
                    return Ok(truth);
                }
                let hint = did_you_mean(
                    name,
                    self.params.keys().chain(self.defines.keys()).map(String::as_str),
                );
                return Err(format!("`{name}` is in neither [params] nor [defines]{hint}"));
            };
            if within.contains(&name) {
                return Err(format!("`{name}` is defined by itself"));
            }
            self.unused_sets.borrow_mut().retain(|unused_sets| unused_sets != name);
            let number = self
                .evaluate(named, &[within, &[name]].concat(), identifier.depth)
                .map_err(|message| format!("in `{name}`, {message}"))?;
            self.evaluated.borrow_mut().insert(name.to_owned(), number);
            Ok(number)
        };
        match &setting.value {
            Value::Number(number) => Ok(*number),
            Value::Text(text) => evaluate(text, &Dialect::LAUNCH_FILE, depth, &lookup),
            _ => Err("expected a number or an expression".to_owned()),
        }
    }

    /// A whole number from `min` to what a `u64` holds.
    pub(crate) fn count(&self, setting: &Setting, min: u64) -> Result<u64, Error> {
        let number = self.number(setting)?;
        let count = number
            .to_integer()
            .and_then(|whole| u64::try_from(whole).ok())
            .filter(|&count| count >= min);
        count.ok_or_else(|| {
            setting.error(format!("expected a whole number of {min} or more, and got {number}"))
        })
    }
}
