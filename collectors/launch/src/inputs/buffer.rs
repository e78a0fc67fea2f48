//! The size and initial contents of a buffer.

use lanescope_instrument::Type;

use super::data_file::{self, FILE_KEYS};
use super::expected::EXPECT_KEYS;
use super::fill::{FILL_KEYS, fill};
use super::input::checked_size;
use super::numbers::scalars;
use crate::Error;
use crate::file::{LaunchSpec, Setting, Table, Value};

/// The size in bytes, from `len` or `bytes` if either is given.
fn size(
    spec: &LaunchSpec,
    keys: &Table,
    element: &Type,
    limit: u64,
) -> Result<Option<usize>, Error> {
    let (setting, unit) = match (keys.get("len"), keys.get("bytes")) {
        (Some(_), Some(bytes)) => return Err(bytes.error("give `len` or `bytes`, not both")),
        (Some(len), None) => (len, element.size().max(1)),
        (None, Some(bytes)) => (bytes, 1),
        (None, None) => return Ok(None),
    };
    checked_size(setting, u128::from(spec.count(setting, 0)?) * unit as u128, limit).map(Some)
}

pub fn local_size(
    spec: &LaunchSpec,
    setting: &Setting,
    element: &Type,
    limit: u64,
) -> Result<usize, Error> {
    let size = size(spec, setting.table_with_keys(&["len", "bytes"])?, element, limit)?;
    size.ok_or_else(|| setting.error("a __local pointer needs `len` or `bytes`"))
}

pub fn contents(
    spec: &LaunchSpec,
    name: &str,
    setting: &Setting,
    element: &Type,
    limit: u64,
) -> Result<Vec<u8>, Error> {
    let keys = setting.table_with_keys(
        &[&["len", "bytes", "file", "memory", "offset"], &FILL_KEYS[..], &FILE_KEYS, &EXPECT_KEYS]
            .concat(),
    )?;
    let size = size(spec, keys, element, limit)?;
    let scalars = scalars(element);
    let stride = element.size().max(1);
    let Some(file) = keys.get("file") else {
        let listed = keys.get("init").filter(|init| matches!(init.value, Value::List(_)));
        let size =
            size.or(listed.map(|init| init.list().len().div_ceil(scalars.len().max(1)) * stride));
        let expected = keys.get("expect").filter(|_| size.is_none());
        let expected = expected.map(|file| data_file::read(spec, name, keys, file, element, None));
        let size = size.or(expected.transpose()?.map(|bytes| bytes.len()));
        let mut bytes =
            vec![0; size.ok_or_else(|| setting.error("a buffer needs `len`, `bytes` or `file`"))?];
        fill(spec, name, keys, &scalars, stride, &mut bytes)?;
        return Ok(bytes);
    };
    if let Some(init) = keys.get("init") {
        return Err(init.error("give `init` or `file`, not both"));
    }
    let bytes = data_file::read(spec, name, keys, file, element, size)?;
    if let Some(size) = size.filter(|&size| size != bytes.len()) {
        let has = bytes.len() / stride;
        let needs = size / stride;
        return Err(file.error(format!("the file has {has} elements, and the buffer {needs}")));
    }
    checked_size(file, bytes.len() as u128, limit)?;
    Ok(bytes)
}

/// About how many bytes a buffer will have, without making it. 0 if its keys are wrong.
pub fn planned_bytes(spec: &LaunchSpec, setting: &Setting, element: &Type, limit: u64) -> u64 {
    let Ok(keys) = setting.table() else { return 0 };
    let of_file = || Some(spec.folder.join(keys.get("file")?.text().ok()?).metadata().ok()?.len());
    size(spec, keys, element, limit)
        .ok()
        .flatten()
        .map(|own| own as u64)
        .or_else(of_file)
        .unwrap_or(0)
}
