//! Files of reviews in, and results out. It has no Burn inside and opens no file itself, so the
//! command and the page share it.
//!
//! It reads tables (CSV, TSV, xlsx, xls and ods), JSON, JSON Lines and plain text, and gzip of any that is text.
//! No row is merged, dropped or altered: where a file can be read in two ways, that is a [`Problem`].

mod container;
mod delimited;
mod json;
mod lines;
mod options;
mod problem;
mod results;
mod table;
mod text;
mod workbook;

use std::io::Read;

pub use container::is_packed;
pub use options::{Options, Quotes};
use polyaspect_model::analysis::Analysis;
pub use problem::Problem;
pub use results::{BYTE_ORDER_MARK, CsvWriter, Finding, json_line};
use serde_json::Value;
pub use table::key;
pub use text::decoded;

use self::{container::Container, delimited::Table, lines::Lines, text::Text};

/// The most bytes that one record may have, in UTF-8: some 300 pages.
pub const MAX_RECORD_BYTES: usize = 1_000_000;
/// On a pipe, a problem with the format is final once this many lines have arrived.
const PATIENCE_LINES: usize = 20;

/// One input record.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Review {
    /// The record's own id, or else its number.
    pub id: Value,
    /// Its text, untouched. The texts of several columns are joined by an empty line.
    pub text: String,
    /// The aspects that the record names.
    pub aspects: Vec<String>,
    /// Its other cells or fields, with their names.
    pub columns: Vec<(String, Value)>,
    /// The line, or a workbook's row, on which it starts.
    pub line: usize,
    /// Where the record is a result of `polyaspect analyze`, that result.
    pub analysis: Option<Analysis>,
}

impl Review {
    /// A review that is only a text.
    pub fn numbered(number: usize, text: String) -> Self {
        Self { id: number.to_string().into(), text, line: number, ..Self::default() }
    }

    /// Roughly the bytes of memory that it takes.
    pub fn size(&self) -> usize {
        let length = |value: &Value| value.as_str().map_or_else(|| value.to_string().len(), str::len);
        let columns = self
            .columns
            .iter()
            .map(|column @ (name, value)| size_of_val(column) + name.len() + length(value));
        size_of::<Self>() + self.text.len() + columns.sum::<usize>()
    }

    /// The cell or field of this name, in any letter case.
    pub fn column(&self, name: &str) -> Option<&Value> {
        let own = self.columns.iter().find(|(title, _)| key(title) == key(name));
        own.map(|(_, value)| value).or((key(name) == "id").then_some(&self.id))
    }
}

/// A value as a cell shows it.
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
    fn new(description: String, records: impl Iterator<Item = Result<Review, Problem>> + 'a) -> Self {
        Self { description, records: Box::new(records) }
    }
}

impl Iterator for Reviews<'_> {
    type Item = Result<Review, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        self.records.next()
    }
}

/// The extension of a file's name, in lower case.
pub fn extension(name: &str) -> String {
    std::path::Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Opens a file of reviews, and lends its records to `consume`.
///
/// A workbook and gzip are known by their first bytes. The format of a text is told by the name's
/// extension, or else by the text's start.
pub fn read<T>(
    name: &str,
    bytes: impl Read,
    options: &Options,
    consume: impl FnOnce(Reviews) -> T,
) -> Result<T, Problem> {
    let mut text = match Container::open(bytes)? {
        Container::Workbook(bytes) => return workbook::read(bytes, options, consume),
        Container::Text(bytes) => Text::open(bytes, options.encoding.as_deref())?,
    };
    let extension = extension(name.to_lowercase().trim_end_matches(".gz"));
    text.read_ahead(options.is_pipe)?;
    let format = loop {
        let format = TextFormat::of(&text, &extension, options);
        let is_settled = format.as_ref().is_ok_and(|format| format.is_settled(&text));
        if is_settled || !options.is_pipe || text.is_whole() || text.head_lines() >= PATIENCE_LINES {
            break format?;
        }
        if !text.read_ahead(true)? {
            break format?;
        }
    };
    Ok(consume(match format {
        TextFormat::Json(fields) => fields.reviews(text.into_reader()),
        TextFormat::Table(table) => table.reviews(text.into_reader()),
        TextFormat::Lines => {
            let lines = Lines::new(text.into_reader());
            let reviews = lines.map(|line| line.map(|line| Review::numbered(line.number, line.text)));
            Reviews::new("one review on each line".into(), reviews)
        }
    }))
}

enum TextFormat {
    Json(json::Fields),
    Table(Table),
    Lines,
}

impl TextFormat {
    fn of(text: &Text, extension: &str, options: &Options) -> Result<Self, Problem> {
        let start = text.start().to_ascii_lowercase();
        let is_markup = ["<?xml", "<!doctype", "<html", "<table"].iter().any(|tag| start.starts_with(tag));
        if is_markup || extension == "xml" {
            return Err(Problem::whole(
                "this is XML or HTML: save it from a spreadsheet as .xlsx or CSV (`evaluate` reads SemEval's XML)",
            ));
        }
        // Many web shops give their CSV the name of a workbook.
        let is_named_table = matches!(extension, "csv" | "tsv" | "tab" | "xls" | "xlsx" | "ods");
        let is_named_json = matches!(extension, "json" | "jsonl" | "ndjson");
        if is_named_json || !is_named_table && options.separator.is_none() && json::starts(&start) {
            return Ok(Self::Json(json::Fields::find(text, options)?));
        }
        Ok(Table::find(text, is_named_table, extension, options)?.map_or(Self::Lines, Self::Table))
    }

    /// Whether what has arrived on a pipe is enough to start from.
    fn is_settled(&self, text: &Text) -> bool {
        match self {
            Self::Json(fields) => fields.has_sample(),
            Self::Table(table) => table.has_sample(),
            Self::Lines => !delimited::may_become_table(text),
        }
    }
}
