//! Tells the formats of labels apart.

use polyaspect_reviews::{Options, Problem, Review, extension, is_packed};

use super::{bio, triplets};
use crate::terminal::printable;

/// The formats, which are told apart by the file's name and its first lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Xml,
    Triplets,
    Bio,
    /// Any format that `analyze` reads.
    Reviews,
}

impl Format {
    /// The format of a file, with its text unless the reader of reviews decodes that.
    pub fn of(name: &str, bytes: &[u8]) -> Result<(Self, String), Problem> {
        if is_packed(bytes) {
            return Ok((Self::Reviews, String::new()));
        }
        let text = polyaspect_reviews::decoded(bytes, None).map_err(Problem::without_options)?;
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let format = match &extension(name)[..] {
            "csv" | "xls" | "jsonl" | "ndjson" | "json" => Self::Reviews,
            other if other == "xml" || text.trim_start().starts_with("<?xml") => Self::Xml,
            _ if triplets::starts(&text) => Self::Triplets,
            _ if bio::starts(&text) => Self::Bio,
            _ => Self::Reviews,
        };
        Ok((format, text))
    }
}

/// The records of a file in [`Format::Reviews`]. It says how the file is read, since its text column is found by a rule.
pub fn read_records(name: &str, bytes: &[u8]) -> Vec<Result<Review, Problem>> {
    let records = polyaspect_reviews::read(name, bytes, &Options::default(), |records| {
        eprintln!("{}", printable(&format!("reading {name}: {}", records.description)));
        Vec::from_iter(records)
    });
    let records = records.unwrap_or_else(|problem| vec![Err(problem)]);
    records.into_iter().map(|record| record.map_err(Problem::without_options)).collect()
}
