//! Nsight Systems' SQLite export. Its records of CUDA come from CUPTI, as PyTorch's do, so they are
//! read as the slices that PyTorch would have written.

mod database;
mod names;
mod reader;

use std::path::Path;

use crate::error::FileProblem;
use crate::imported::Imported;
use crate::producers;
use database::Database;

pub fn read(path: &Path) -> Result<Imported, FileProblem> {
    let damaged = |error: rusqlite::Error| FileProblem::Damaged(format!("SQLite says: {error}"));
    let database = Database::open(path).map_err(damaged)?;
    if database.tables.iter().any(|name| name.starts_with("rocpd_")) {
        let command = format!("rocpd convert --output-format pftrace -i {}", quoted(path));
        return Err(FileProblem::NeedsExport { what: "a database of rocprofv3", command });
    }
    if !database.has("StringIds") {
        return Err(FileProblem::Unknown("It is an SQLite database, but has no table `StringIds`"));
    }
    let (file, out) = reader::read(&database).map_err(damaged)?;
    Ok(producers::interpret_translated(file, out))
}

/// The refusal of a `.nsys-rep`, whose format is not published.
pub fn report(path: &Path) -> FileProblem {
    let [output, input] = [&path.with_extension("sqlite"), path].map(quoted);
    let command = format!("nsys export --type sqlite --output {output} {input}");
    FileProblem::NeedsExport { what: "a report of Nsight Systems", command }
}

fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).map_or_else(|_| text.to_string(), String::from)
}
