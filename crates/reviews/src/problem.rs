//! Why a file cannot be read, and what to do about it.

use std::{fmt, io};

use crate::limit::MAX_RECORD_BYTES;

/// Why a file cannot be read.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// The line, counted from 1, if one is at fault.
    pub line: Option<usize>,
    /// The cause in one line, with the option that would help, if any.
    pub reason: String,
    reason_without_options: Option<String>,
}

impl Problem {
    /// A problem with one line.
    pub fn at(line: usize, reason: impl ToString) -> Self {
        Self { line: Some(line), ..Self::whole(reason) }
    }

    /// A problem with the whole file.
    pub fn whole(reason: impl ToString) -> Self {
        Self { line: None, reason: reason.to_string(), reason_without_options: None }
    }

    /// Replaces the advice to give an option with advice to edit the file. Use it where the user has no
    /// [`crate::Options`] to set, as for a file of labels.
    pub fn without_options(self) -> Self {
        let reason = self.reason_without_options.unwrap_or(self.reason);
        Self { line: self.line, reason, reason_without_options: None }
    }

    /// Adds the two remedies: an option to give, and a way to edit the file.
    pub(crate) fn advise(self, option: &str, edit: &str) -> Self {
        let reason_without_options = Some(format!("{}: {edit}", self.reason));
        Self { line: self.line, reason: format!("{}: {option}", self.reason), reason_without_options }
    }

    pub(crate) fn too_long(line: usize) -> Self {
        Self::at(line, format!("the record is longer than the limit of {MAX_RECORD_BYTES} bytes"))
    }

    pub(crate) fn damaged_workbook(error: impl fmt::Display) -> Self {
        Self::whole(format!("not a readable workbook: {error}"))
    }

    /// Turns an I/O error into a problem with a line. If the error wraps a problem, its advice is kept.
    pub(crate) fn reading(line: usize, error: io::Error) -> Self {
        Self { line: Some(line), ..error.downcast().unwrap_or_else(Self::whole) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(line) = self.line {
            write!(formatter, "line {line}: ")?;
        }
        formatter.write_str(&self.reason)
    }
}

impl std::error::Error for Problem {}
