//! Typed access to one Arrow IPC file that holds one record batch.

use std::io::{self, Write};
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BooleanArray, LargeBinaryArray, LargeListArray, PrimitiveArray,
    RecordBatch, StringArray,
};
use arrow::buffer::{Buffer, OffsetBuffer, ScalarBuffer};
use arrow::datatypes::{ArrowPrimitiveType, Field};
use arrow::error::ArrowError;
use arrow::ipc::reader::{FileDecoder, read_footer_length};
use arrow::ipc::writer::FileWriter;

use crate::error::{Damage, ensure};
use crate::steps::Lists;

pub(crate) type Columns = Vec<(&'static str, ArrayRef)>;

pub(crate) fn batch(columns: Columns) -> RecordBatch {
    let nullable = columns.into_iter().map(|(name, array)| (name, array, true));
    RecordBatch::try_from_iter_with_nullable(nullable).expect("columns have one length")
}

pub(crate) fn write(columns: Columns, out: impl Write) -> io::Result<()> {
    let batch = batch(columns);
    let written = FileWriter::try_new(out, &batch.schema()).and_then(|mut writer| {
        writer.write(&batch)?;
        writer.finish()
    });
    written.map_err(|error| match error {
        ArrowError::IoError(_, cause) => cause,
        other => io::Error::other(other),
    })
}

pub(crate) fn numbers<T: ArrowPrimitiveType>(values: ScalarBuffer<T::Native>) -> ArrayRef {
    Arc::new(PrimitiveArray::<T>::new(values, None))
}

pub(crate) fn optional<T: ArrowPrimitiveType>(
    values: impl Iterator<Item = Option<T::Native>>,
) -> ArrayRef {
    let mut builder = PrimitiveArray::<T>::builder(values.size_hint().0);
    builder.extend(values);
    Arc::new(builder.finish())
}

pub(crate) fn lists<T: ArrowPrimitiveType>(lists: &Lists<T::Native>) -> ArrayRef {
    let field = Arc::new(Field::new_list_field(T::DATA_TYPE, false));
    let offsets = OffsetBuffer::new(lists.offsets.clone());
    Arc::new(LargeListArray::new(field, offsets, numbers::<T>(lists.values.clone()), None))
}

pub(crate) fn texts<S: AsRef<str>>(values: impl Iterator<Item = Option<S>>) -> ArrayRef {
    Arc::new(values.collect::<StringArray>())
}

pub(crate) fn flags(values: impl Iterator<Item = bool>) -> ArrayRef {
    Arc::new(values.map(Some).collect::<BooleanArray>())
}

pub(crate) fn blobs<'a>(values: impl Iterator<Item = Option<&'a Buffer>>) -> ArrayRef {
    Arc::new(values.map(|blob| blob.map(Buffer::as_slice)).collect::<LargeBinaryArray>())
}

pub(crate) struct Table {
    batch: RecordBatch,
    member: String,
}

impl Table {
    /// Decodes without copying: the columns are slices of `file`.
    pub fn read(file: &Buffer, member: String) -> Result<Self, Damage> {
        let malformed = || Damage(format!("{member} is not an Arrow file of one batch"));
        let (body, trailer) = file.split_last_chunk::<10>().ok_or_else(malformed)?;
        let start = body.len().checked_sub(read_footer_length(*trailer)?).ok_or_else(malformed)?;
        let footer = arrow::ipc::root_as_footer(&body[start..]).map_err(|_| malformed())?;
        let schema = arrow::ipc::convert::try_fb_to_schema(footer.schema().ok_or_else(malformed)?)?;
        let blocks = footer.recordBatches().filter(|blocks| blocks.len() == 1);
        let block = blocks.ok_or_else(malformed)?.get(0);
        let offset = usize::try_from(block.offset())?;
        let length =
            usize::try_from(block.bodyLength())? + usize::try_from(block.metaDataLength())?;
        ensure(offset.saturating_add(length) <= file.len(), "a table is cut short")?;
        let batch = FileDecoder::new(Arc::new(schema), footer.version())
            .read_record_batch(block, &file.slice_with_length(offset, length))?;
        Ok(Self { batch: batch.ok_or_else(malformed)?, member })
    }

    pub fn rows(&self) -> usize {
        self.batch.num_rows()
    }

    /// Reads a column that format 1 lacks. Without it, each row has the default.
    pub fn or_default<'a, T: Clone + Default>(
        &'a self,
        name: &str,
        read: impl FnOnce(&'a Self, &str) -> Result<Vec<T>, Damage>,
    ) -> Result<Vec<T>, Damage> {
        match self.batch.column_by_name(name) {
            Some(_) => read(self, name),
            None => Ok(vec![T::default(); self.rows()]),
        }
    }

    fn column<'a, A>(
        &'a self,
        name: &str,
        cast: impl FnOnce(&'a ArrayRef) -> Option<A>,
    ) -> Result<A, Damage> {
        let damage = |what: &str| Damage(format!("column `{name}` of {} {what}", self.member));
        let column = self.batch.column_by_name(name).ok_or_else(|| damage("is missing"))?;
        cast(column).ok_or_else(|| {
            let nulls = if column.null_count() > 0 { " with nulls" } else { "" };
            damage(&format!("may not be {}{nulls}", column.data_type()))
        })
    }

    pub fn numbers<T: ArrowPrimitiveType>(
        &self,
        name: &str,
    ) -> Result<ScalarBuffer<T::Native>, Damage> {
        self.column(name, |array| {
            let array = array.as_primitive_opt::<T>().filter(|array| array.null_count() == 0)?;
            Some(array.values().clone())
        })
    }

    pub fn optional<T: ArrowPrimitiveType>(
        &self,
        name: &str,
    ) -> Result<Vec<Option<T::Native>>, Damage> {
        self.column(name, |array| Some(array.as_primitive_opt::<T>()?.iter().collect()))
    }

    pub fn lists<T: ArrowPrimitiveType>(&self, name: &str) -> Result<Lists<T::Native>, Damage> {
        self.column(name, |array| {
            let lists = array.as_list_opt::<i64>()?;
            let values = lists.values().as_primitive_opt::<T>()?.values().clone();
            Some(Lists { offsets: lists.offsets().inner().clone(), values })
        })
    }

    /// Nulls read as empty text.
    pub fn texts(&self, name: &str) -> Result<Vec<&str>, Damage> {
        self.column(name, |array| {
            Some(array.as_string_opt::<i32>()?.iter().map(Option::unwrap_or_default).collect())
        })
    }

    pub fn flags(&self, name: &str) -> Result<Vec<bool>, Damage> {
        self.column(name, |array| Some(array.as_boolean_opt()?.values().iter().collect()))
    }

    pub fn blobs(&self, name: &str) -> Result<Vec<Option<Buffer>>, Damage> {
        self.column(name, |array| {
            let blobs = array.as_binary_opt::<i64>()?;
            let blob = |row: usize| {
                let start = blobs.value_offsets()[row];
                let length = blobs.value_length(row);
                blobs.values().slice_with_length(start as usize, length as usize)
            };
            Some((0..blobs.len()).map(|row| blobs.is_valid(row).then(|| blob(row))).collect())
        })
    }
}
