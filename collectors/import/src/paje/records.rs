//! The `%EventDef` header, which gives each record's number a name and an order of fields.

use foldhash::HashMap;

use crate::builder::Outcome;

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Time,
    Alias,
    Name,
    Type,
    Container,
    Value,
    /// The container at this end of a link.
    Peer,
    Key,
}

#[derive(Default)]
pub struct Definitions {
    /// By number, as one name may be defined several times.
    known: HashMap<String, Definition>,
    open: Option<(String, Definition)>,
}

struct Definition {
    event: String,
    /// A field that only the producer knows has its name.
    fields: Vec<Result<Field, String>>,
}

pub struct Record<'a> {
    pub event: &'a str,
    values: [Option<&'a str>; Field::Key as usize + 1],
    /// The producer's own fields, with their names.
    pub others: Vec<(&'a str, &'a str)>,
}

impl Definitions {
    /// Takes a line of the header, after its `%`.
    pub fn define(&mut self, line: &str) -> Result<(), &'static str> {
        match (&words(line).collect::<Vec<_>>()[..], &mut self.open) {
            (["EventDef", event, number], None) => {
                self.open = Some((
                    number.to_string(),
                    Definition { event: event.to_string(), fields: Vec::new() },
                ));
            }
            (["EventDef", ..], None) => return Err("`%EventDef` takes a name and a number"),
            (["EventDef", ..], Some(_)) => {
                return Err("the definition before lacks its `%EndEventDef`");
            }
            (["EndEventDef"], Some(_)) => self.known.extend(self.open.take()),
            ([name, _type], Some((_, definition))) => {
                definition.fields.push(field(name).ok_or(name.to_string()))
            }
            (_, Some(_)) => return Err("a field takes a name and a type"),
            (_, None) => return Err("this line belongs after a `%EventDef`"),
        }
        Ok(())
    }

    pub fn record<'a>(&'a self, line: &'a str) -> Outcome<Record<'a>> {
        let mut words = words(line);
        let definition = words.next().and_then(|number| self.known.get(number));
        let Definition { event, fields } =
            definition.ok_or("with a number that the header does not define")?;
        let mut record = Record { event, values: Default::default(), others: Vec::new() };
        for (field, word) in fields.iter().zip(words) {
            match field {
                Ok(field) => record.values[*field as usize] = Some(word),
                Err(name) => record.others.push((name, word)),
            }
        }
        Ok(record)
    }
}

/// Also accepts the names from the format's first version.
fn field(name: &str) -> Option<Field> {
    Some(match name {
        "Time" => Field::Time,
        "Alias" => Field::Alias,
        "Name" => Field::Name,
        "Type" | "ContainerType" | "EntityType" => Field::Type,
        "Container" => Field::Container,
        "Value" => Field::Value,
        "StartContainer" | "EndContainer" | "SourceContainer" | "DestContainer" => Field::Peer,
        "Key" => Field::Key,
        _ => return None,
    })
}

impl Record<'_> {
    pub fn get(&self, field: Field) -> Outcome<&str> {
        self.values[field as usize].ok_or("with too few fields")
    }

    pub fn alias(&self) -> Outcome<&str> {
        self.get(Field::Alias).or(self.get(Field::Name))
    }
}

/// Splits a line into words, which are separated by blanks or are in double quotes. A comment ends
/// the line.
fn words(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        line = line.trim_start();
        let (word, rest) = match line.strip_prefix('"') {
            Some(rest) => rest.split_once('"')?,
            None if line.is_empty() || line.starts_with('#') => return None,
            None => line.split_once(char::is_whitespace).unwrap_or((line, "")),
        };
        line = rest;
        Some(word)
    })
}
