//! Reads the tables of an export. Which tables and columns it has depends on what was traced, and
//! on the version of Nsight Systems.

use std::borrow::Cow;
use std::path::Path;

use foldhash::HashMap;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Result};

pub struct Database {
    connection: Connection,
    /// Views are not among them, as one could run for ever.
    pub tables: Vec<String>,
}

pub struct Record<'a> {
    columns: &'a [String],
    places: &'a HashMap<&'a str, usize>,
    row: &'a rusqlite::Row<'a>,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        // A relative path that starts with `file:` would be taken for a URI.
        let path = Path::new(".").join(path);
        let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let query = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0";
        let tables =
            connection.prepare(query)?.query_map([], |row| row.get(0))?.collect::<Result<_>>()?;
        Ok(Self { connection, tables })
    }

    pub fn has(&self, table: &str) -> bool {
        self.tables.iter().any(|name| name == table)
    }

    /// Calls `take` for each row of the table, if there is one of this name.
    pub fn each(&self, table: &str, mut take: impl FnMut(&Record)) -> Result<()> {
        if !self.has(table) {
            return Ok(());
        }
        let mut statement = self.connection.prepare(&format!("SELECT * FROM {table}"))?;
        // The names are asked for as values, since those of a damaged file need not be UTF-8.
        let columns: Vec<String> = (self.connection)
            .prepare("SELECT name FROM pragma_table_xinfo(?)")?
            .query_map([table], |row| row.get(0))?
            .collect::<Result<_>>()?;
        let places = columns.iter().map(String::as_str).zip(0..).collect();
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            take(&Record { columns: &columns, places: &places, row });
        }
        Ok(())
    }
}

impl Record<'_> {
    fn value(&self, column: &str) -> Option<ValueRef<'_>> {
        self.row.get_ref(*self.places.get(column)?).ok()
    }

    pub fn integer(&self, column: &str) -> Option<i64> {
        self.value(column)?.as_i64().ok()
    }

    /// An integer that is not negative.
    pub fn count(&self, column: &str) -> Option<u64> {
        self.integer(column)?.try_into().ok()
    }

    /// Any value but a null or a blob.
    pub fn text(&self, column: &str) -> Option<Cow<'_, str>> {
        match self.value(column)? {
            ValueRef::Integer(number) => Some(number.to_string().into()),
            ValueRef::Real(number) => Some(number.to_string().into()),
            ValueRef::Text(bytes) => Some(String::from_utf8_lossy(bytes)),
            ValueRef::Null | ValueRef::Blob(_) => None,
        }
    }

    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(String::as_str)
    }
}
