//! JSON Lines, and a JSON array. A record is an object, or just the review's text.

use std::{
    collections::{BTreeMap, HashSet},
    io::{self, BufRead, Read},
    iter,
};

use polyaspect_model::analysis::Analysis;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{
    MAX_RECORD_BYTES, Options, Problem, Review, Reviews, cell,
    lines::Lines,
    table::{self, Column, SAMPLE_ROWS, key},
    text::Text,
};

/// What `analyze` adds to a record.
const RESULT_FIELDS: [&str; 5] = ["aspects", "domain", "terms", "unreadable", "sentences"];

/// The faults that other programs most often write.
const STRICTNESS: &str = "JSON has no NaN, no comments and no comma before a closing bracket";

type Object = Map<String, Value>;
/// Each record with the line on which it starts.
type Records<'a> = Box<dyn Iterator<Item = Result<(usize, Object), Problem>> + 'a>;

/// Whether a text starts like an object with a name in it, or like a list of objects or strings.
pub fn starts(start: &str) -> bool {
    let start = String::from_iter(start.split_whitespace());
    ["{\"", "[{", "[\""].iter().any(|opening| start.starts_with(opening)) || ["[", "[]"].contains(&&start[..])
}

/// Which fields of a file's records hold the text.
pub struct Fields {
    is_array: bool,
    /// Empty if the sample had no record.
    text: Vec<String>,
    is_given: bool,
    /// The names that the sample has in records with a text.
    known: HashSet<String>,
}

impl Fields {
    /// Treats the first records as a table, in which the text is found as in any other.
    pub fn find(text: &Text, options: &Options) -> Result<Self, Problem> {
        let is_array = text.start().starts_with('[');
        let sample = if is_array { elements(text.head()) } else { lines(text.lines()) };
        let sample = Vec::from_iter(sample.take(SAMPLE_ROWS).flatten().map(|(_, object)| object));
        let mut fields = Self {
            is_array,
            text: options.columns.clone(),
            is_given: !options.columns.is_empty(),
            known: HashSet::new(),
        };
        if sample.is_empty() {
            return Ok(fields);
        }
        let mut cells = BTreeMap::<&String, Vec<String>>::new();
        for (name, value) in sample.iter().flatten() {
            cells.entry(name).or_default().push(cell(value));
        }
        let names = Vec::from_iter(cells.keys().map(|name| name.to_string()));
        fields.text = match names.iter().find(|name| key(name) == "text") {
            Some(name) if !fields.is_given => vec![name.clone()],
            _ => {
                let columns = Vec::from_iter(cells.values().map(|cells| Column::new(cells, sample.len())));
                let chosen = table::text_columns(&names, &columns, &options.columns)?;
                Vec::from_iter(chosen.into_iter().map(|at| names[at].clone()))
            }
        };
        let with_text =
            sample.iter().filter(|object| fields.text.iter().any(|name| object.contains_key(name)));
        fields.known = with_text.flat_map(Map::keys).cloned().collect();
        Ok(fields)
    }

    pub fn has_sample(&self) -> bool {
        !self.known.is_empty()
    }

    pub fn reviews<'a>(self, reader: Box<dyn BufRead + 'a>) -> Reviews<'a> {
        let format = if self.is_array { "a JSON array" } else { "JSON Lines" };
        let names = Vec::from_iter(self.text.iter().map(|name| table::shown(name)));
        let description = match self.has_sample() {
            true => format!("{format}, text in the field {}", names.join(" and ")),
            false => format.into(),
        };
        let records = if self.is_array { elements(reader) } else { lines(Lines::new(reader)) };
        let reviews = (1..).zip(records).map(move |(number, record)| {
            let (line, object) = record?;
            let review = self.review(object, number).map_err(|reason| Problem::at(line, reason))?;
            Ok(Review { line, ..review })
        });
        Reviews::new(description, reviews)
    }

    fn review(&self, mut object: Object, number: usize) -> Result<Review, String> {
        let analysis = object.contains_key("terms").then(|| Analysis::deserialize(&object).ok()).flatten();
        let text = self.take_text(&mut object)?;
        let mut carried = Map::new();
        if analysis.is_some() {
            object.retain(|name, _| !RESULT_FIELDS.contains(&&name[..]));
            carried = serde_json::from_value(object.remove("columns").into()).unwrap_or_default();
        }
        let mut take = |wanted| object.remove(&object.keys().find(|name| key(name) == wanted)?.clone());
        let aspects: Option<Vec<String>> = serde_json::from_value(take("aspects").into())
            .map_err(|_| "`aspects` is not a list of strings")?;
        let aspects = aspects.unwrap_or_default();
        if aspects.iter().any(|aspect| aspect.trim().is_empty()) {
            return Err("an aspect must not be empty".into());
        }
        let numbered = Review::numbered(number, text);
        let id = take("id").unwrap_or(numbered.id.clone());
        if id.is_f64() && id.as_f64().is_some_and(|id| id.abs() > 1e18) {
            return Err("the id has too many digits for a number: put it in quotes".into());
        }
        Ok(Review { id, aspects, columns: carried.into_iter().chain(object).collect(), analysis, ..numbered })
    }

    /// Exports leave out a field that is empty. But a record that has some new field in its place may hold its text there.
    fn take_text(&self, object: &mut Object) -> Result<String, String> {
        let named = |wanted: &str| {
            let similar = || object.keys().find(|name| key(name) == key(wanted));
            object.get_key_value(wanted).map(|(name, _)| name).or_else(similar).cloned()
        };
        let names = match named("text") {
            Some(name) if !self.is_given => vec![name],
            _ => Vec::from_iter(self.text.iter().filter_map(|name| named(name))),
        };
        if names.is_empty() && object.keys().any(|name| !self.known.contains(name)) {
            let wanted = self.text.first().map_or("text", String::as_str);
            return Err(format!(
                "the record has no field `{wanted}`, only {:?}",
                Vec::from_iter(object.keys())
            ));
        }
        let text = |name: &String| match &object[name] {
            Value::String(_) | Value::Null => Ok(cell(&object[name])),
            Value::Array(_) => {
                Err(format!("`{name}` is not a string but a list: save that list as a file of its own"))
            }
            _ => Err(format!("`{name}` is not a string")),
        };
        let text = table::joined(names.iter().map(text).collect::<Result<_, _>>()?);
        if let ([only], ..2) = (&names[..], self.text.len()) {
            object.remove(only);
        }
        Ok(text)
    }
}

fn record(line: usize, value: Value) -> Result<(usize, Object), Problem> {
    match value {
        Value::Object(object) => Ok((line, object)),
        Value::String(_) => Ok((line, Map::from_iter([("text".into(), value)]))),
        _ => Err(Problem::at(line, "the record is not a JSON object")),
    }
}

fn lines<'a>(lines: Lines<impl BufRead + 'a>) -> Records<'a> {
    let filled = lines.filter(|line| !line.as_ref().is_ok_and(|line| line.text.trim().is_empty()));
    Box::new(filled.map(|line| {
        let line = line?;
        // Files that were joined have a byte-order mark in the middle.
        let value = serde_json::from_str(line.text.trim_start_matches('\u{feff}')).map_err(|error| {
            let cause = format!("not a JSON object (at column {})", error.column());
            Problem::at(line.number, format!("{cause}; each line must hold exactly one, and {STRICTNESS}"))
        })?;
        record(line.number, value)
    }))
}

/// The elements of an array, one at a time, so that its size has no limit. The first problem ends them.
fn elements<'a>(reader: impl BufRead + 'a) -> Records<'a> {
    let mut array = Some(ArrayReader { reader, line: 1, is_open: false });
    Box::new(iter::from_fn(move || {
        let element = array.as_mut()?.next_element().transpose();
        array.take_if(|_| !matches!(element, Some(Ok(_))));
        element
    }))
}

struct ArrayReader<R> {
    reader: R,
    line: usize,
    /// Whether its bracket has been read.
    is_open: bool,
}

impl<R: BufRead> ArrayReader<R> {
    fn next_element(&mut self) -> Result<Option<(usize, Object)>, Problem> {
        let is_first = !std::mem::replace(&mut self.is_open, true);
        let has_more =
            if is_first { self.skip(b'[')? && self.peek()? != Some(b']') } else { self.skip(b',')? };
        if !has_more {
            return match self.skip(b']')? {
                true if self.peek()?.is_none() => Ok(None),
                true => Err(Problem::at(self.line, "something follows the end of the JSON array")),
                false => Err(Problem::at(self.line, "the JSON array needs a `,` or a `]` here")),
            };
        }
        self.peek()?;
        let line = self.line;
        let mut limited = self.take(MAX_RECORD_BYTES as u64);
        match Value::deserialize(&mut serde_json::Deserializer::from_reader(&mut limited)) {
            Ok(value) => record(line, value).map(Some),
            Err(_) if limited.limit() == 0 => Err(Problem::too_long(line)),
            Err(error) if error.is_io() => Err(Problem::reading(self.line, error.into())),
            Err(_) => Err(Problem::at(self.line, format!("the JSON is not valid here; {STRICTNESS}"))),
        }
    }

    /// The next byte that is not blank.
    fn peek(&mut self) -> Result<Option<u8>, Problem> {
        loop {
            match self.reader.fill_buf().map_err(|error| Problem::reading(self.line, error))?.first().copied()
            {
                Some(byte) if byte.is_ascii_whitespace() => {
                    self.line += usize::from(byte == b'\n');
                    self.reader.consume(1);
                }
                other => return Ok(other),
            }
        }
    }

    /// Reads past `wanted` if it comes next.
    fn skip(&mut self, wanted: u8) -> Result<bool, Problem> {
        let is_next = self.peek()? == Some(wanted);
        self.reader.consume(usize::from(is_next));
        Ok(is_next)
    }
}

impl<R: BufRead> Read for ArrayReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        self.line += buffer[..length].iter().filter(|&&byte| byte == b'\n').count();
        Ok(length)
    }
}
