//! Whether a table's quotation marks wrap cells, as in CSV, or are part of the text.
//!
//! Spreadsheets write TSV in the first way and most scripts in the second, so the file itself has to show which.

use super::records::{Dialect, Record};
use crate::{
    Problem, Quotes,
    table::{Kind, word_count},
    text::Text,
};

/// What the start of a file shows when it is read as CSV.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    /// A table with commas or semicolons between its cells cannot do without quotation marks.
    is_csv: bool,
    /// Cells whose quotation marks a CSV writer would have needed.
    needed: usize,
    /// Quotation marks that a CSV writer would not have left as they are.
    strays: usize,
    /// Records that may be several rows between two stray marks.
    suspects: usize,
    /// Whether marks that were not needed follow a writer's habit: they are in every row, or around every cell with a comma.
    is_habit: bool,
}

impl Evidence {
    pub fn of(text: &Text, separator: Option<char>, max_records: usize) -> Self {
        let dialect = Dialect { separator, quotes: Quotes::Csv };
        let mut evidence = Self { is_csv: matches!(separator, Some(',' | ';')), ..Self::default() };
        let (mut is_in_every_row, mut marks_commas, mut has_any) = (true, true, false);
        for record in dialect.records(text.lines()).take(max_records) {
            let Ok(record) = record else {
                evidence.strays += 1;
                continue;
            };
            if may_be_several_rows(&record, dialect) {
                evidence.suspects += 1;
                continue;
            }
            let is_title = separator.is_some() && record.row.cells.len() == 1;
            is_in_every_row &= record.is_wrapped.contains(&true) || is_title || record.row.filled() == 0;
            for (cell, &is_wrapped) in record.row.cells.iter().zip(&record.is_wrapped) {
                let needs_marks = cell.contains(|c| "\"\r\n".contains(c) || Some(c) == separator);
                evidence.needed += usize::from(is_wrapped && needs_marks);
                evidence.strays += usize::from(!is_wrapped && needs_marks);
                marks_commas &= if is_wrapped {
                    cell.contains([',', ';']) || cell.is_empty()
                } else {
                    !cell.contains(',')
                };
                has_any |= is_wrapped;
            }
        }
        Self { is_habit: has_any && (is_in_every_row || marks_commas), ..evidence }
    }

    /// A suspect alone decides nothing. It is read as CSV, which then stops at it and asks.
    pub fn quotes(&self) -> Quotes {
        let is_csv =
            self.is_csv || self.needed > 0 || self.strays == 0 && (self.suspects > 0 || self.is_habit);
        if is_csv { Quotes::Csv } else { Quotes::Text }
    }

    /// Stops at a record that could as well be read in the other way.
    pub fn check(&self, record: &Record, dialect: Dialect) -> Result<(), Problem> {
        let is_proper_csv = self.needed >= 3 && self.strays == 0;
        let cause = match dialect.quotes {
            Quotes::Csv if is_proper_csv => return Ok(()),
            // In a list, any line could be a row.
            Quotes::Csv
                if may_be_several_rows(record, dialect)
                    || dialect.separator.is_none() && record.lines.len() > 1 && self.strays > 0 =>
            {
                format!(
                    "quotation marks join {} lines from here, which could each be a row",
                    record.lines.len()
                )
            }
            Quotes::Text if record.row.cells.iter().any(|cell| is_written_as_csv(cell)) => {
                "a cell is quoted as in CSV, unlike those above it".into()
            }
            _ => return Ok(()),
        };
        Err(Problem::at(record.row.line, cause).advise(
            "add --quotes csv if quotation marks wrap cells, or --quotes text if they are part of the texts",
            "save the table from a spreadsheet",
        ))
    }
}

/// Whether a cell is wrapped in quotation marks, has some inside, and has those doubled.
fn is_written_as_csv(cell: &str) -> bool {
    let inside = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inside.is_some_and(|inside| {
        inside.contains("\"\"")
            && inside.contains(char::is_alphanumeric)
            && !inside.replace("\"\"", "").contains('"')
    })
}

/// Whether each line of a record looks like a whole row: beside its text, it has cells like the record's.
fn may_be_several_rows(record: &Record, dialect: Dialect) -> bool {
    let cells = &record.row.cells;
    let Some(broken) = cells.iter().position(|cell| cell.contains(['\r', '\n'])).filter(|_| cells.len() > 1)
    else {
        return false;
    };
    let is_alike = |(own, other): (&String, &&str)| match (Kind::of(own), Kind::of(other)) {
        (Kind::Blank, _) | (_, Kind::Blank) => true,
        // Prose has commas too, but a space follows them.
        (Kind::Words, Kind::Words) => {
            dialect.separator == Some('\t')
                || !other.starts_with(' ') && word_count(other) <= word_count(own) + 1
        }
        (kind, other_kind) => kind.is_number_or_code() == other_kind.is_number_or_code(),
    };
    let looks_like_row = |line: &String| {
        let parts = dialect.split(line);
        let before = cells[..broken].iter().zip(&parts);
        let after = cells[broken + 1..].iter().rev().zip(parts.iter().rev());
        parts.len() >= cells.len() && before.chain(after).all(is_alike)
    };
    let filled = Vec::from_iter(record.lines.iter().filter(|line| !line.trim().is_empty()));
    // Texts hardly ever hold tabs, and never as many in each line.
    let tabs = |line: &String| line.matches('\t').count();
    let has_equal_tabs = filled.iter().all(|line| tabs(line) > 0 && tabs(line) == tabs(filled[0]));
    dialect.separator == Some('\t') && has_equal_tabs || filled.into_iter().all(looks_like_row)
}
