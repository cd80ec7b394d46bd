//! The options with which a user says how to read a file.

use std::str::FromStr;

use serde::Deserialize;

/// How to read a file. Whatever is left out is found from the file itself.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Options {
    /// The columns or fields that hold the text, each by its name or by its number from 1.
    pub columns: Vec<String>,
    /// The line of a table's header, or 0 if it has none.
    pub header: Option<usize>,
    /// The character between a table's cells, or `tab`, or `none`.
    pub separator: Option<String>,
    /// What quotation marks mean in a table.
    pub quotes: Option<Quotes>,
    /// A label of the WHATWG Encoding Standard. The default is UTF-8, and a byte-order mark overrides it.
    pub encoding: Option<String>,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// Whether the writer of the bytes may be waiting for answers. The format is then found from
    /// what has arrived, and not from a long sample.
    pub is_pipe: bool,
}

/// What a quotation mark at the start of a cell means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Quotes {
    /// It wraps the cell, which may then hold separators, line breaks and doubled quotation marks (RFC 4180).
    Csv,
    /// It is part of the text.
    Text,
}

impl FromStr for Quotes {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "csv" => Ok(Self::Csv),
            "text" => Ok(Self::Text),
            _ => Err("--quotes must be `csv` or `text`"),
        }
    }
}

impl TryFrom<String> for Quotes {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}
