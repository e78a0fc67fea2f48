//! A whole launch file, with its variants.

use std::io::Read;
use std::path::{Path, PathBuf};

use lanescope_text::did_you_mean;
use lanescope_trace::Language;

use super::document;
use super::setting::{Setting, Table, Value};
use super::spec::LaunchSpec;
use crate::Error;

/// A variant may have all of these but the last.
const KEYS: [&str; 15] = [
    "source", "kernel", "options", "global", "local", "grid", "block", "offset", "shared", "warp",
    "params", "defines", "args", "guessed", "variants",
];

const MAX_MIB: u64 = 16;

pub struct LaunchFile {
    folder: PathBuf,
    root: Setting,
    variants: Table,
    text: String,
}

impl LaunchFile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        if Language::is_source_file(path) {
            return Err(Error(format!(
                "{name} is a kernel, and this needs a launch file. `lanescope init {name}` writes one"
            )));
        }
        let mut bytes = Vec::new();
        let length = std::fs::File::open(path)
            .and_then(|file| file.take((MAX_MIB << 20) + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error(format!("cannot read {name}: {cause}")))?;
        if length as u64 > MAX_MIB << 20 {
            return Err(Error(format!(
                "{name} is larger than a launch file may be, {MAX_MIB} MiB. \
                 Put a buffer's numbers in a file of their own: `file = \"x.npy\"`"
            )));
        }
        Self::parse(path, &encoding_rs::UTF_8.decode(&bytes).0)
    }

    /// `text` stands for the file at `path`. If that is a kernel's, the text is a guess for it.
    pub fn parse(path: &Path, text: &str) -> Result<Self, Error> {
        let is_guess = Language::is_source_file(path);
        let name =
            if is_guess { "the guessed launch".to_owned() } else { path.display().to_string() };
        let root = document::parse(&name, text)?;
        let variants = root
            .table_with_keys(&KEYS)?
            .get("variants")
            .map(Setting::table)
            .transpose()?
            .cloned()
            .unwrap_or_default();
        for variant in variants.values() {
            variant.table_with_keys(&KEYS[..KEYS.len() - 1])?;
            check_params(&root, variant)?;
        }
        let folder =
            path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok(Self { folder: folder.to_owned(), root, variants, text: text.to_owned() })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The launches to record: those `wanted`, or else all. A file without variants has one, `None`.
    pub fn select(&self, wanted: &[String]) -> Result<Vec<Option<String>>, Error> {
        let names = || self.variants.keys().map(String::as_str);
        if let Some(unknown) = wanted.iter().find(|&name| !self.variants.contains_key(name)) {
            let known = if self.variants.is_empty() {
                "none".to_owned()
            } else {
                names().collect::<Vec<_>>().join(", ")
            };
            let message = format!(
                "there is no variant `{unknown}`{} (it has: {known})",
                did_you_mean(unknown, names())
            );
            return Err(self.root.error(message));
        }
        let chosen =
            names().filter(|name| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name));
        Ok(if self.variants.is_empty() {
            vec![None]
        } else {
            chosen.map(|name| Some(name.to_owned())).collect()
        })
    }

    /// The kernels and input files that any variant names.
    pub fn files(&self) -> Vec<PathBuf> {
        let tables = [&self.root].into_iter().chain(self.variants.values());
        let named = tables.filter_map(|keys| keys.table().ok()).flat_map(|keys| {
            let args = keys.get("args").and_then(|args| args.table().ok());
            let inputs = args.into_iter().flat_map(Table::values);
            let tables = inputs.filter_map(|arg| arg.table().ok());
            tables
                .flat_map(|own| own.get("file").into_iter().chain(own.get("expect")))
                .chain(keys.get("source"))
        });
        named.filter_map(|setting| Some(self.folder.join(setting.text().ok()?))).collect()
    }

    /// Applies a variant, whose tables merge one level deep, and then `--set`.
    pub fn resolve(
        &self,
        variant: Option<&str>,
        sets: &[(String, String)],
    ) -> Result<LaunchSpec, Error> {
        let mut keys = self.root.table()?.clone();
        let overrides =
            variant.and_then(|name| self.variants.get(name)).map(Setting::table).transpose()?;
        for (key, setting) in overrides.into_iter().flatten() {
            match (keys.get_mut(key).map(|base| &mut base.value), &setting.value) {
                (Some(Value::Table(base)), Value::Table(table)) => base.extend(table.clone()),
                _ => drop(keys.insert(key.clone(), setting.clone())),
            }
        }
        // Variants of other kernels may share one table of arguments, and use only part of it.
        let changes_kernel = |variant: &Setting| {
            variant.table().is_ok_and(|keys| {
                ["kernel", "source", "defines"].iter().any(|&key| keys.contains_key(key))
            })
        };
        let shared =
            self.root.table()?.get("args").filter(|_| self.variants.values().any(changes_kernel));
        let optional_args = shared
            .map(Setting::table)
            .transpose()?
            .into_iter()
            .flat_map(Table::keys)
            .cloned()
            .collect();
        LaunchSpec::new(&self.root, self.folder.clone(), keys, sets, optional_args)
    }
}

/// Refuses a variant's param that nothing uses and that looks like a misspelt top-level param.
fn check_params(root: &Setting, variant: &Setting) -> Result<(), Error> {
    let [shared, own] = [root, variant].map(|keys| keys.table().ok()?.get("params")?.table().ok());
    let (Some(shared), Some(own)) = (shared, own) else { return Ok(()) };
    for (name, setting) in own.iter().filter(|&(name, _)| !shared.contains_key(name)) {
        let hint = did_you_mean(name, shared.keys().map(String::as_str));
        if !hint.is_empty() && !root.mentions(name) {
            return Err(setting.error(format!("no expression uses this param{hint}")));
        }
    }
    Ok(())
}
