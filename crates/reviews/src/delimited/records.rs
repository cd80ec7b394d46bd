//! Splits lines into cells.
//!
//! The `csv` crate is not used for this, because it never reports a fault: after a stray quotation
//! mark it merges rows until the next one.

use std::{io::BufRead, iter};

use crate::{
    limit::MAX_RECORD_BYTES,
    lines::{Line, Lines},
    options::Quotes,
    problem::Problem,
    table::Row,
};

/// How a table is written.
#[derive(Clone, Copy)]
pub struct Dialect {
    /// The character between cells, or `None` in a table of one column.
    pub separator: Option<char>,
    pub quotes: Quotes,
}

/// A row, with how it was written.
pub struct Record {
    pub row: Row,
    /// For each cell, whether quotation marks wrapped it.
    pub is_wrapped: Vec<bool>,
    /// The lines of the file that it takes up.
    pub lines: Vec<String>,
}

impl Dialect {
    /// The cells of one line, with no regard to quotation marks.
    pub fn split(self, line: &str) -> Vec<&str> {
        line.split(|c| Some(c) == self.separator).collect()
    }

    /// The records in these lines. After a problem, reading continues on the next line.
    pub fn records(self, mut lines: Lines<impl BufRead>) -> impl Iterator<Item = Result<Record, Problem>> {
        iter::from_fn(move || {
            let first = lines.next()?;
            Some(first.and_then(|first| self.read_record(first, &mut lines)))
        })
    }

    fn read_record(self, first: Line, lines: &mut Lines<impl BufRead>) -> Result<Record, Problem> {
        let row = Row { line: first.number, cells: vec![] };
        let mut record = Record { row, is_wrapped: vec![], lines: vec![first.text] };
        let is_declaration = first.number == 1 && declared_separator(&record.lines[0]).is_some();
        if !is_declaration {
            self.read_cells(&mut record, lines)?;
        }
        Ok(record)
    }

    fn read_cells(self, record: &mut Record, lines: &mut Lines<impl BufRead>) -> Result<(), Problem> {
        // The byte at which the next cell starts, in the record's last line.
        let mut start = 0;
        let mut room = MAX_RECORD_BYTES.saturating_sub(record.lines[0].len());
        loop {
            let mut wrapped = None;
            if self.quotes == Quotes::Csv && record.last_line()[start..].starts_with('"') {
                let (cell, end) = read_wrapped(record, start + 1, lines, &mut room)?;
                wrapped = Some(cell);
                start = end;
            }
            let rest = &record.last_line()[start..];
            let length = rest.find(|c| Some(c) == self.separator).unwrap_or(rest.len());
            if wrapped.is_some() && !rest[..length].trim().is_empty() {
                return Err(stray_quote(
                    record.row.line,
                    "a quotation mark starts a cell, but does not wrap it",
                ));
            }
            let is_last = length == rest.len();
            let is_wrapped = wrapped.is_some();
            let cell = wrapped.unwrap_or_else(|| rest[..length].into());
            record.row.cells.push(cell);
            record.is_wrapped.push(is_wrapped);
            if is_last {
                return Ok(());
            }
            start += length + self.separator.map_or(0, char::len_utf8);
        }
    }
}

impl Record {
    fn last_line(&self) -> &str {
        self.lines.last().map_or("", String::as_str)
    }
}

/// Reads from just after an opening quotation mark, through as many lines as it takes. Returns the
/// cell, and the byte after its closing mark. `room` is the number of bytes that the record may still take.
fn read_wrapped(
    record: &mut Record,
    mut start: usize,
    lines: &mut Lines<impl BufRead>,
    room: &mut usize,
) -> Result<(String, usize), Problem> {
    let mut cell = String::new();
    loop {
        let rest = &record.last_line()[start..];
        if let Some((before, after)) = rest.split_once('"') {
            cell += before;
            start += before.len() + 1;
            if !after.starts_with('"') {
                return Ok((cell, start));
            }
            cell.push('"');
            start += 1;
            continue;
        }
        let unclosed =
            |how: &str| stray_quote(record.row.line, &format!("the row opens a quote that is {how}"));
        let next = match lines.next() {
            Some(line) => line?,
            None => return Err(unclosed("never closed")),
        };
        let length = next.break_before.len() + next.text.len();
        if length > *room {
            return Err(unclosed(&format!("not closed within the limit of {MAX_RECORD_BYTES} bytes")));
        }
        *room -= length;
        cell.extend([rest, next.break_before]);
        record.lines.push(next.text);
        start = 0;
    }
}

fn stray_quote(line: usize, cause: &str) -> Problem {
    Problem::at(line, cause).advise(
        "correct it, or add --quotes text if the file's quotation marks are all part of its texts",
        "wrap the cell in quotation marks, and double those inside it",
    )
}

/// The separator that a line such as `sep=;` names. Excel accepts this as the first line of a file.
pub fn declared_separator(line: &str) -> Option<char> {
    line.strip_prefix("sep=")?.parse().ok()
}
