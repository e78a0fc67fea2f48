//! Changes one value of a member, which stays well-formed JSON, Arrow or text.

use std::io::Cursor;
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BooleanArray, LargeBinaryArray, LargeListArray, RecordBatch,
    StringArray, make_array,
};
use arrow::buffer::{Buffer, OffsetBuffer};
use arrow::datatypes::DataType;
use arrow::ipc::{reader::FileReader, writer::FileWriter};
use fastrand::Rng;
use serde_json::{Value, json};

use super::any;

/// What no output may hold as it is.
pub const HOSTILE_TEXT: &str = "\u{1b}[2J</text>é\n";
const WORDS: &str = "access image branch barrier coordinate watch snapshot inside stored assert plain \
    padded copy expected compare-exchange read overwrite global local constant load store atomic if loop \
    switch select group sub-group copy-wait collective char long half double latest recent all race \
    launch write fill map unmap migrate marker build wait signal pause other read-write shared thread \
    queue unordered-queue variant device fence acquires releases within-group discarded \
    private-overrun member-overrun unset misaligned non-finite wrong-output division-by-zero cuda hip";

/// Says what it did.
pub fn change(name: &str, bytes: &mut Vec<u8>, random: &mut Rng) -> String {
    let what = if name.ends_with(".json") {
        let mut manifest = serde_json::from_slice(bytes).unwrap();
        let what = change_json(&mut manifest, random);
        *bytes = manifest.to_string().into();
        what
    } else if name.ends_with(".arrow") {
        change_table(bytes, random)
    } else {
        let at = random.usize(..=bytes.len());
        let end = any(random, &[at, bytes.len()]);
        bytes.splice(at..end, any(random, &["", "é", "\r", HOSTILE_TEXT]).bytes());
        format!("bytes {at} to {end}")
    };
    format!("{name}: {what}")
}

fn number(old: u64, bits: u32, random: &mut Rng) -> u64 {
    let power = 1 << random.u32(..bits);
    let top = u64::MAX >> (64 - bits);
    let small = random.u64(..20);
    let near = [old.wrapping_add(1), old.wrapping_sub(1), old ^ power];
    any(random, &[&near[..], &[0, 1, small, power, top, top / 2, top / 2 + 1]].concat()) & top
}

/// A word that the format knows is followed by one of its neighbours there, which may fit too.
fn word(old: &str, random: &mut Rng) -> &'static str {
    let words: Vec<_> = WORDS.split(' ').collect();
    match words.iter().position(|&word| word == old) {
        Some(at) if random.bool() => {
            words[(at + words.len() - 5 + random.usize(..10)) % words.len()]
        }
        _ if random.bool() => any(random, &words),
        _ => any(random, &["", HOSTILE_TEXT]),
    }
}

fn change_json(value: &mut Value, random: &mut Rng) -> String {
    match value {
        Value::Object(keys) if !keys.is_empty() => {
            // Larger parts hold more to change.
            let weights: Vec<_> = keys.values().map(|part| part.to_string().len() + 20).collect();
            let rows = weights.iter().enumerate().flat_map(|(row, &weight)| vec![row; weight]);
            let row = any(random, &rows.collect::<Vec<_>>());
            let (key, part) = keys.iter_mut().nth(row).unwrap();
            return format!(".{key}{}", change_json(part, random));
        }
        Value::Array(items) if !items.is_empty() => {
            let at = random.usize(..items.len());
            match random.u8(..12) {
                0 => items.truncate(at),
                1 => items.push(items[at].clone()),
                _ => return format!("[{at}]{}", change_json(&mut items[at], random)),
            }
            return format!(" has {} items", items.len());
        }
        Value::Array(_) => {
            let [a, b] = [0; 2].map(|old| number(old, 32, random));
            let gap = json!({ "at": { "file": 0, "line": a, "column": b }, "reason": "abandoned", "what": HOSTILE_TEXT });
            *value = random.choice([json!([[a, b]]), json!([HOSTILE_TEXT]), json!([gap])]).unwrap();
        }
        Value::Number(old) => {
            *value = number(old.as_u64().unwrap_or(0), any(random, &[8, 32, 64]), random).into()
        }
        Value::Bool(flag) => *flag ^= true,
        Value::String(old) => *value = word(old, random).into(),
        _ => *value = random.choice([json!(HOSTILE_TEXT), json!(0), json!([u64::MAX])]).unwrap(),
    }
    format!(" = {value}")
}

fn change_table(bytes: &mut Vec<u8>, random: &mut Rng) -> String {
    let (schema, mut columns, rows) = read(bytes).into_parts();
    let column = random.usize(..columns.len());
    let row = random.usize(..rows.max(1));
    let what = if rows == 0 || random.u8(..30) == 0 {
        columns.iter_mut().for_each(|column| *column = column.slice(0, row));
        format!("{row} rows")
    } else {
        let (changed, what) = change_cell(&columns[column], row, random);
        columns[column] = changed;
        format!("{}[{row}] = {what}", schema.field(column).name())
    };
    *bytes = written(&RecordBatch::try_new(schema, columns).unwrap());
    what
}

fn change_cell(array: &ArrayRef, row: usize, random: &mut Rng) -> (ArrayRef, String) {
    match array.data_type() {
        DataType::Boolean => {
            let mut flags: Vec<_> = array.as_boolean().values().iter().collect();
            flags[row] ^= true;
            (Arc::new(BooleanArray::from(flags)), "the opposite".into())
        }
        DataType::Utf8 => {
            let mut texts: Vec<_> = array.as_string::<i32>().iter().collect();
            let new = word(texts[row].unwrap_or_default(), random);
            texts[row] = Some(new);
            (Arc::new(StringArray::from(texts)), format!("{new:?}"))
        }
        DataType::LargeBinary => {
            let mut blobs = Vec::from_iter(array.as_binary::<i64>());
            let new = vec![0xff; any(random, &[0, 3, 64, 5000])];
            blobs[row] = Some(&new);
            (Arc::new(LargeBinaryArray::from(blobs)), format!("{} bytes", new.len()))
        }
        DataType::LargeList(field) => {
            let lists = array.as_list::<i64>();
            let width = field.data_type().primitive_width().unwrap();
            let mut rows: Vec<_> = lists.iter().flatten().map(|list| numbers(&list)).collect();
            let list = &mut rows[row];
            let bits = 8 * width as u32;
            let at = random.usize(..=list.len());
            match list.get_mut(at) {
                Some(old) if random.u8(..8) > 0 => *old = number(*old, bits, random),
                Some(_) => list.truncate(at),
                None => list.push(number(4, bits, random)),
            }
            let what = format!("{:?} at {at}", list.get(at));
            let offsets = OffsetBuffer::from_lengths(rows.iter().map(Vec::len));
            let values = of_numbers(field.data_type(), &rows.concat()).build().unwrap();
            (Arc::new(LargeListArray::new(field.clone(), offsets, make_array(values), None)), what)
        }
        kind => {
            let mut all = numbers(array);
            let bits = 8 * kind.primitive_width().unwrap() as u32;
            let other = any(random, &all);
            let is_null = random.u8(..10) == 0;
            all[row] = if random.u8(..4) == 0 { other } else { number(all[row], bits, random) };
            let valid =
                (0..all.len()).map(|at| if at == row { !is_null } else { array.is_valid(at) });
            let data = of_numbers(kind, &all).nulls(Some(valid.collect())).build().unwrap();
            (make_array(data), if is_null { "null".into() } else { all[row].to_string() })
        }
    }
}

/// The bits of integers of any width.
fn numbers(array: &ArrayRef) -> Vec<u64> {
    let data = array.to_data();
    let width = array.data_type().primitive_width().unwrap();
    let cells = data.buffers()[0].chunks(width).skip(data.offset()).take(data.len());
    cells.map(|cell| cell.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))).collect()
}

fn of_numbers(kind: &DataType, all: &[u64]) -> arrow::array::ArrayDataBuilder {
    let width = kind.primitive_width().unwrap();
    let bytes: Vec<_> =
        all.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(width)).collect();
    let builder = arrow::array::ArrayData::builder(kind.clone());
    builder.len(all.len()).add_buffer(Buffer::from_slice_ref(&bytes))
}

/// Gives every row of an integer column one value, or a list of two of it.
pub fn fill(bytes: &mut Vec<u8>, name: &str, value: u64) {
    let (schema, mut columns, rows) = read(bytes).into_parts();
    let column = &mut columns[schema.index_of(name).unwrap()];
    let all = |kind, count| make_array(of_numbers(kind, &vec![value; count]).build().unwrap());
    *column = match schema.field_with_name(name).unwrap().data_type() {
        DataType::LargeList(field) => {
            let offsets = OffsetBuffer::from_repeated_length(2, rows);
            let values = all(field.data_type(), 2 * rows);
            Arc::new(LargeListArray::new(field.clone(), offsets, values, None))
        }
        kind => all(kind, rows),
    };
    *bytes = written(&RecordBatch::try_new(schema, columns).unwrap());
}

fn read(bytes: &[u8]) -> RecordBatch {
    FileReader::try_new(Cursor::new(bytes), None).unwrap().next().unwrap().unwrap()
}

fn written(batch: &RecordBatch) -> Vec<u8> {
    let mut writer = FileWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}
