//! Opens a file, finds its format, and passes it to the reader of that format.

use std::io::Read;

use crate::{
    container::Container,
    delimited::{self, Table},
    json,
    lines::Lines,
    options::Options,
    problem::Problem,
    review::{Review, Reviews},
    text::Text,
    workbook,
};

/// On a pipe, the search for the format stops once this many lines have arrived.
const PATIENCE_LINES: usize = 20;

/// The extension of a file's name, in lower case.
pub fn extension(name: &str) -> String {
    std::path::Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Opens a file of reviews, and passes its records to `consume`.
///
/// Workbooks and gzip are recognised by their first bytes. The format of a text is found from the
/// extension of `name`, or else from the start of the text.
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
    let reviews = match find_format(&mut text, &extension, options)? {
        TextFormat::Json(fields) => fields.reviews(text.into_reader()),
        TextFormat::Table(table) => table.reviews(text.into_reader()),
        TextFormat::Lines => {
            let lines = Lines::new(text.into_reader());
            let reviews = lines.map(|line| line.map(|line| Review::numbered(line.number, line.text)));
            Reviews::new("one review on each line".into(), reviews)
        }
    };
    Ok(consume(reviews))
}

/// A file's format is found from one long sample. On a pipe the writer may be waiting for an answer, so
/// lines are read only until the format is clear.
fn find_format(text: &mut Text, extension: &str, options: &Options) -> Result<TextFormat, Problem> {
    text.read_ahead(options.is_pipe)?;
    loop {
        let format = TextFormat::of(text, extension, options);
        let is_settled = format.as_ref().is_ok_and(|format| format.is_settled(text));
        if is_settled || !options.is_pipe || text.is_whole() || text.head_lines() >= PATIENCE_LINES {
            return format;
        }
        let had_room = text.read_ahead(options.is_pipe)?;
        if !had_room {
            return format;
        }
    }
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
        let may_be_json = !is_named_table && options.separator.is_none();
        if is_named_json || (may_be_json && json::starts_like_json(&start)) {
            return Ok(Self::Json(json::Fields::find(text, options)?));
        }
        match Table::find(text, is_named_table, extension, options)? {
            Some(table) => Ok(Self::Table(table)),
            None => Ok(Self::Lines),
        }
    }

    /// Whether enough has arrived on a pipe to start reading in this format.
    fn is_settled(&self, text: &Text) -> bool {
        match self {
            Self::Json(fields) => fields.has_sample(),
            Self::Table(table) => table.has_sample(),
            Self::Lines => !delimited::may_become_table(text),
        }
    }
}
