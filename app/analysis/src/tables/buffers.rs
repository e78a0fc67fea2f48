//! A buffer's numbers.

use std::io::Result;

use super::writer::Table;
use crate::views::BufferValues;

pub fn buffer(table: &mut Table, values: &BufferValues) -> Result<()> {
    table.heading(&["buffer", "element", "component", "value"])?;
    for element in 0..values.elements {
        for (index, component) in values.components.iter().enumerate() {
            let value = values.text(element, index);
            table.add_row([
                &values.name,
                &element.to_string(),
                &component.name,
                value.trim_start_matches('+'),
            ])?;
        }
    }
    Ok(())
}
