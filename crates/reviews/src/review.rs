//! A review, and the stream of reviews that every format gives.

use polyaspect_core::analysis::Analysis;
use serde_json::Value;

use crate::{key::key, problem::Problem};

/// One input record.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Review {
    /// The record's id, or its number if it has no id.
    pub id: Value,
    /// Its text, untouched. The texts of several columns are joined by an empty line.
    pub text: String,
    /// The aspects that the record names.
    pub aspects: Vec<String>,
    /// Its other cells or fields, with their names.
    pub columns: Vec<(String, Value)>,
    /// The line, or a workbook's row, on which it starts.
    pub line: usize,
    /// The analysis that the record holds, if it is a result of `polyaspect analyze`.
    pub analysis: Option<Analysis>,
}

impl Review {
    /// A review that has only a text. `number` serves as both its id and its line.
    pub fn numbered(number: usize, text: String) -> Self {
        Self { id: number.to_string().into(), text, line: number, ..Self::default() }
    }

    /// Roughly how many bytes of memory the review takes.
    pub fn size(&self) -> usize {
        let length = |value: &Value| value.as_str().map_or_else(|| value.to_string().len(), str::len);
        let mut size = size_of::<Self>() + self.text.len();
        for (name, value) in &self.columns {
            size += size_of::<(String, Value)>() + name.len() + length(value);
        }
        size
    }

    /// The cell or field of this name, in any letter case.
    pub fn column(&self, name: &str) -> Option<&Value> {
        let wanted = key(name);
        match self.columns.iter().find(|(title, _)| key(title) == wanted) {
            Some((_, value)) => Some(value),
            None if wanted == "id" => Some(&self.id),
            None => None,
        }
    }
}

/// A JSON value as the text of a table's cell. A string loses its quotation marks, and null is empty.
pub fn cell(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// The records of a file, in order. Reading may go on after a problem that names a line.
pub struct Reviews<'a> {
    /// How the file is read, for the user to check: its format, its sheet, its header and its text column.
    pub description: String,
    records: Box<dyn Iterator<Item = Result<Review, Problem>> + 'a>,
}

impl<'a> Reviews<'a> {
    pub(crate) fn new(
        description: String,
        records: impl Iterator<Item = Result<Review, Problem>> + 'a,
    ) -> Self {
        Self { description, records: Box::new(records) }
    }
}

impl Iterator for Reviews<'_> {
    type Item = Result<Review, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        self.records.next()
    }
}
