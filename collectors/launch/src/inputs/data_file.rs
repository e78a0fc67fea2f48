//! Reads a buffer's contents from a file, in whichever format that is.

use std::io::{Cursor, Read};
use std::path::Path;

use lanescope_instrument::Type;

use super::arrange::arrange;
use super::npy::{self, Array};
use super::text_array;
use crate::Error;
use crate::file::{LaunchSpec, Setting, Table};

/// The keys that [`read`] takes, beside the one that names the file.
pub const FILE_KEYS: [&str; 2] = ["format", "array"];

/// How other programs' files start, and what to do with them.
const OTHER_FORMATS: [(&[u8], &str); 5] = [
    (b"\x1f\x8b\x08", "it is compressed with gzip; unpack it"),
    (b"\x89HDF\r\n", "it is an HDF5 file; save the array with numpy.save"),
    (b"MATLAB 5.0", "it is a MATLAB file; save the array with numpy.save"),
    (
        b"\x89PNG\r\n",
        "it is a picture, which only an image argument takes; save its pixels with numpy.save",
    ),
    (b"version https://git-lfs", "it is only a Git LFS pointer; run `git lfs pull`"),
];

#[derive(Clone, Copy, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
enum Format {
    Raw,
    Text,
    Npy,
    Npz,
}

/// The bytes for a buffer of `element`s. `size` is the buffer's, if the launch file gives it.
pub fn read(
    spec: &LaunchSpec,
    name: &str,
    keys: &Table,
    file: &Setting,
    element: &Type,
    size: Option<usize>,
) -> Result<Vec<u8>, Error> {
    let path = spec.folder.join(file.text()?);
    let format = keys.get("format").map(Setting::choice).transpose()?;
    let member = keys.get("array").map(Setting::text).transpose()?;
    let load = || {
        let bytes = std::fs::read(&path).map_err(|cause| cause.to_string())?;
        let array = match format.map_or_else(|| format_of(&path, &bytes, element), Ok)? {
            Format::Raw => return Ok(bytes),
            Format::Text => text_array::parse(&bytes)?,
            Format::Npy => Array::parse(&bytes)?,
            Format::Npz => from_archive(&bytes, member, name)?,
        };
        arrange(array, element, size)
    };
    load().map_err(|cause: String| file.error(format!("cannot use {}: {cause}", path.display())))
}

fn format_of(path: &Path, bytes: &[u8], element: &Type) -> Result<Format, String> {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_named_text = ["csv", "tsv", "txt"].contains(&&*ending);
    // Any file at all is a fair input for a kernel that takes bytes.
    let takes_bytes = element.size() <= 1;
    let is_zip = bytes.starts_with(b"PK\x03\x04");
    let other = OTHER_FORMATS.iter().find(|(start, _)| bytes.starts_with(start));
    let is_table = || text_array::looks_like_text(bytes) && text_array::parse(bytes).is_ok();
    Ok(match other {
        _ if bytes.starts_with(npy::MAGIC) => Format::Npy,
        _ if is_zip && (ending == "npz" || !takes_bytes) => Format::Npz,
        _ if ending == "npy" => Format::Npy,
        _ if ending == "npz" => Format::Npz,
        _ if takes_bytes && is_named_text && is_table() => Format::Text,
        _ if takes_bytes && ending != "csv" => Format::Raw,
        Some((_, advice)) => {
            return Err(format!("{advice}, or add format = \"raw\" to take its bytes"));
        }
        None if is_named_text && text_array::looks_like_text(bytes) || is_table() => Format::Text,
        None => Format::Raw,
    })
}

/// The array `wanted`, or else the only one, or else the one that has the parameter's name.
fn from_archive(bytes: &[u8], wanted: Option<&str>, parameter: &str) -> Result<Array, String> {
    let damaged = |cause: &dyn std::fmt::Display| format!("it is not a .npz file ({cause})");
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|cause| damaged(&cause))?;
    let mut arrays = Vec::new();
    for index in 0..zip.len() {
        let member = zip.by_index_raw(index).map_err(|cause| damaged(&cause))?;
        let name = String::from_utf8_lossy(member.name_raw());
        arrays.extend(name.strip_suffix(".npy").map(|name| (name.to_owned(), index)));
    }
    let names = Vec::from_iter(arrays.iter().map(|(name, _)| name.as_str())).join(", ");
    let named = arrays.iter().find(|(name, _)| name == wanted.unwrap_or(parameter));
    let index = match (named, &arrays[..], wanted) {
        (Some((_, index)), ..) | (_, [(_, index)], None) => *index,
        (_, [], _) => {
            return Err(
                "it is a zip file without NumPy arrays; save the array with numpy.save".to_owned()
            );
        }
        (.., Some(wanted)) => return Err(format!("it has no array `{wanted}` (it has: {names})")),
        _ => {
            return Err(format!(
                "it has several arrays ({names}); choose one with array = \"NAME\""
            ));
        }
    };
    let mut member = zip.by_index_raw(index).map_err(|cause| damaged(&cause))?;
    let crc = member.crc32();
    let mut contents = Vec::new();
    let read = match member.compression() == zip::CompressionMethod::Stored {
        true => member.read_to_end(&mut contents),
        false => flate2::read::DeflateDecoder::new(member).read_to_end(&mut contents),
    };
    read.map_err(|cause| damaged(&cause))?;
    if crc32fast::hash(&contents) != crc {
        return Err("its array fails its checksum".to_owned());
    }
    Array::parse(&contents)
}
