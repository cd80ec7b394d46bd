//! Splits JSON Lines or a JSON array into records, one at a time.

use std::{
    io::{self, BufRead, Read},
    iter,
};

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{limit::MAX_RECORD_BYTES, lines::Lines, problem::Problem};

/// Advice for an error message. It names the mistakes that other programs most often make in JSON.
const STRICTNESS: &str = "JSON has no NaN, no comments and no comma before a closing bracket";

pub type Object = Map<String, Value>;
/// Each record with the line on which it starts.
pub type Records<'a> = Box<dyn Iterator<Item = Result<(usize, Object), Problem>> + 'a>;

/// Whether a text starts like an object with a name in it, or like a list of objects or strings.
pub fn starts_like_json(start: &str) -> bool {
    let start = String::from_iter(start.split_whitespace());
    let has_record = ["{\"", "[{", "[\""].iter().any(|opening| start.starts_with(opening));
    has_record || start == "[" || start == "[]"
}

/// A string is read as an object whose only field is `text`.
fn record(line: usize, value: Value) -> Result<(usize, Object), Problem> {
    match value {
        Value::Object(object) => Ok((line, object)),
        Value::String(_) => Ok((line, Map::from_iter([("text".into(), value)]))),
        _ => Err(Problem::at(line, "the record is not a JSON object")),
    }
}

/// The records of JSON Lines. Blank lines are skipped.
pub fn lines<'a>(lines: Lines<impl BufRead + 'a>) -> Records<'a> {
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

/// The elements of an array, one at a time, so that its size has no limit. They end after the first problem.
pub fn elements<'a>(reader: impl BufRead + 'a) -> Records<'a> {
    let mut array = Some(ArrayReader { reader, line: 1, is_open: false });
    Box::new(iter::from_fn(move || {
        let element = array.as_mut()?.next_element().transpose();
        if !matches!(element, Some(Ok(_))) {
            array = None;
        }
        element
    }))
}

struct ArrayReader<R> {
    reader: R,
    line: usize,
    /// Whether the array's opening bracket has been read.
    is_open: bool,
}

impl<R: BufRead> ArrayReader<R> {
    fn next_element(&mut self) -> Result<Option<(usize, Object)>, Problem> {
        let has_more = if self.is_open {
            self.skip(b',')?
        } else {
            self.is_open = true;
            self.skip(b'[')? && self.peek()? != Some(b']')
        };
        if !has_more {
            if !self.skip(b']')? {
                return Err(Problem::at(self.line, "the JSON array needs a `,` or a `]` here"));
            }
            if self.peek()?.is_some() {
                return Err(Problem::at(self.line, "something follows the end of the JSON array"));
            }
            return Ok(None);
        }
        // Skipping the blanks brings `self.line` to the line on which the element starts.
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

    /// Skips blanks, and returns the next byte without consuming it.
    fn peek(&mut self) -> Result<Option<u8>, Problem> {
        loop {
            let buffer = self.reader.fill_buf().map_err(|error| Problem::reading(self.line, error))?;
            match buffer.first().copied() {
                Some(byte) if byte.is_ascii_whitespace() => {
                    self.line += usize::from(byte == b'\n');
                    self.reader.consume(1);
                }
                other => return Ok(other),
            }
        }
    }

    /// Consumes `wanted` if it comes next, and returns whether it did.
    fn skip(&mut self, wanted: u8) -> Result<bool, Problem> {
        let is_next = self.peek()? == Some(wanted);
        if is_next {
            self.reader.consume(1);
        }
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
