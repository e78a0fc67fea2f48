//! Tables of numbers as text, as `numpy.savetxt` and spreadsheets write them.

use lanescope_text::expression::Number;
use lanescope_trace::Scalar;

use super::npy::Array;
use super::numbers::store;

/// By its beginning.
pub fn looks_like_text(bytes: &[u8]) -> bool {
    let start = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(4096)]).0;
    !start.is_empty() && start.chars().all(|letter| letter.is_whitespace() || !letter.is_control())
}

/// Lines that start with `#` are comments, and the first line may name the columns.
pub fn parse(bytes: &[u8]) -> Result<Array, String> {
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\n', '\r']).map(str::trim));
    let is_blank = |line: &str| line.trim_matches([',', ';']).is_empty();
    let lines = Vec::from_iter(lines.filter(|(_, line)| !is_blank(line) && !line.starts_with('#')));
    // Where commas mark decimals, spreadsheets part the cells by semicolons or tabs.
    let has = |sign: char| lines.iter().any(|(_, line)| line.contains(sign));
    let separator = [';', '\t', ','].into_iter().find(|&sign| has(sign));
    let mut numbers = Vec::new();
    let mut widths = Vec::new();
    for (row, &(place, line)) in lines.iter().enumerate() {
        let cells: Vec<_> = match separator {
            Some(sign) => line.trim_end_matches(sign).split(sign).collect(),
            None => line.split_whitespace().collect(),
        };
        let is_name = |cell: &&str| cell.contains(char::is_alphabetic) && number(cell).is_none();
        if row == 0 && cells[0].is_empty() {
            return Err("its first cell is empty. If the first column numbers the rows, as pandas' does, write \
                the file with `index=False`"
                .to_owned());
        }
        if row == 0 && cells.iter().all(is_name) {
            continue;
        }
        for (column, cell) in (1..).zip(&cells) {
            numbers.push(number(cell).ok_or_else(|| {
                format!(
                    "`{:.40}`, in line {place} and column {column}, is not a number",
                    cell.trim()
                )
            })?);
        }
        widths.push((place, cells.len()));
    }
    let &(_, width) = widths.first().ok_or("it holds no numbers")?;
    // A list may be wrapped, and so end in a short line.
    let (&(_, last), others) = widths.split_last().expect("it has a first");
    let ragged =
        others.iter().find(|&&(_, own)| own != width).or(widths.last().filter(|_| last > width));
    if let Some((place, own)) = ragged {
        return Err(format!("its first row has {width} numbers, and line {place} has {own}"));
    }
    let shape = match last == width && width > 1 && widths.len() > 1 {
        true => vec![widths.len() as u64, width as u64],
        false => vec![numbers.len() as u64],
    };
    let all_fit = |range: std::ops::RangeInclusive<i128>| {
        numbers.iter().all(|own| matches!(own, Number::Integer(whole) if range.contains(whole)))
    };
    let scalar = if all_fit(i64::MIN.into()..=i64::MAX.into()) {
        Scalar::Long
    } else if all_fit(0..=u64::MAX.into()) {
        Scalar::ULong
    } else {
        Scalar::Double
    };
    let mut bytes = vec![0; 8 * numbers.len()];
    bytes.chunks_exact_mut(8).zip(numbers).for_each(|(slot, own)| store(scalar, own, slot));
    Ok(Array::of(scalar, shape, bytes))
}

fn number(cell: &str) -> Option<Number> {
    let cell = cell.trim().trim_matches('"').replace(',', ".");
    cell.parse().map(Number::Integer).ok().or_else(|| cell.parse().map(Number::Float).ok())
}
