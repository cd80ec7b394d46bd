//! Whether a table's quotation marks wrap cells, as in CSV, or are part of the text.
//!
//! Spreadsheets write TSV in the first way and most scripts in the second, so the file itself has to show
//! which.

use super::records::{Dialect, Record};
use crate::{
    options::Quotes,
    problem::Problem,
    table::{Kind, word_count},
    text::Text,
};

/// What the start of a file shows when it is read as CSV.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    /// Whether the separator is a comma or a semicolon. Texts have those too, so such a table needs quoting.
    is_csv: bool,
    /// The number of wrapped cells that a CSV writer would have had to wrap.
    needed: usize,
    /// The number of cells and records with quotation marks that a CSV writer would not have written in
    /// that way.
    strays: usize,
    /// The number of records that may really be several rows between two stray marks.
    suspects: usize,
    /// Whether the marks follow a habit that some CSV writers have: they are in every row, or they wrap
    /// every cell that has a comma.
    is_habit: bool,
}

impl Evidence {
    pub fn of(text: &Text, separator: Option<char>, max_records: usize) -> Self {
        let dialect = Dialect { separator, quotes: Quotes::Csv };
        let mut evidence = Self { is_csv: matches!(separator, Some(',' | ';')), ..Self::default() };
        let mut is_in_every_row = true;
        let mut marks_commas = true;
        let mut has_wrapped_cell = false;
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
                has_wrapped_cell |= is_wrapped;
            }
        }
        Self { is_habit: has_wrapped_cell && (is_in_every_row || marks_commas), ..evidence }
    }

    /// The likelier meaning of the marks. A file whose only sign is a suspect record is read as CSV, so
    /// that [`Self::check`] stops at that record and asks the user.
    pub fn quotes(&self) -> Quotes {
        let has_weak_sign = self.suspects > 0 || self.is_habit;
        let is_csv = self.is_csv || self.needed > 0 || (has_weak_sign && self.strays == 0);
        if is_csv { Quotes::Csv } else { Quotes::Text }
    }

    /// Gives a problem for a record that would also make sense with the other meaning of the marks.
    pub fn check(&self, record: &Record, dialect: Dialect) -> Result<(), Problem> {
        let is_proper_csv = self.needed >= 3 && self.strays == 0;
        // In a table of one column, any line could be a row.
        let joins_lines_of_a_list = dialect.separator.is_none() && record.lines.len() > 1 && self.strays > 0;
        let cause = match dialect.quotes {
            Quotes::Csv if is_proper_csv => return Ok(()),
            Quotes::Csv if may_be_several_rows(record, dialect) || joins_lines_of_a_list => {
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
    cell.strip_circumfix('"', '"').is_some_and(|inside| {
        inside.contains("\"\"")
            && inside.contains(char::is_alphanumeric)
            && !inside.replace("\"\"", "").contains('"')
    })
}

/// Whether each line of a record looks like a whole row. That is so if the cells before and after its
/// text are of the same kinds as the record's cells.
fn may_be_several_rows(record: &Record, dialect: Dialect) -> bool {
    let cells = &record.row.cells;
    if cells.len() < 2 {
        return false;
    }
    let Some(multiline) = cells.iter().position(|cell| cell.contains(['\r', '\n'])) else { return false };
    let is_alike = |(cell, other): (&String, &&str)| match (Kind::of(cell), Kind::of(other)) {
        (Kind::Blank, _) | (_, Kind::Blank) => true,
        // Prose has commas too, but a space follows them.
        (Kind::Words, Kind::Words) => {
            dialect.separator == Some('\t')
                || (!other.starts_with(' ') && word_count(other) <= word_count(cell) + 1)
        }
        (kind, other_kind) => kind.is_number_or_code() == other_kind.is_number_or_code(),
    };
    let looks_like_row = |line: &String| {
        let parts = dialect.split(line);
        let before = cells[..multiline].iter().zip(&parts);
        let after = cells[multiline + 1..].iter().rev().zip(parts.iter().rev());
        parts.len() >= cells.len() && before.chain(after).all(is_alike)
    };
    let filled = Vec::from_iter(record.lines.iter().filter(|line| !line.trim().is_empty()));
    // A text rarely has tabs, so the same number of tabs on each line is a sign of rows.
    let tabs = |line: &String| line.matches('\t').count();
    let has_equal_tabs = filled.iter().all(|line| tabs(line) > 0 && tabs(line) == tabs(filled[0]));
    (dialect.separator == Some('\t') && has_equal_tabs) || filled.into_iter().all(looks_like_row)
}
