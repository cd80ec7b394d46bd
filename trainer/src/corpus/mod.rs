//! Readers of corpora. `docs/labels.md` describes the formats.
//!
//! Each format's reader gives [`Record`]s, and [`record`] turns those into labels in one way for all.

mod bio;
pub mod check;
mod locate;
mod record;
mod semeval;
mod sheet;
mod translations;
mod treebank;
mod triplets;

use std::path::Path;

pub(crate) use locate::locate;
use polyaspect_model::{metrics::Labelled, text};
use polyaspect_reviews::{Options, Problem, Review, extension, is_packed};
pub use translations::{Translation, read_translations};
pub use treebank::{Parsed, is_treebank, read_treebank};

use self::record::Record;
use crate::{Result, error::Located, files, reviews::printable};

/// A sentence of a labelled corpus.
#[derive(Clone, Debug, PartialEq)]
pub struct CorpusSentence {
    /// Its text and opinions.
    pub labelled: Labelled,
    /// The position of its review in the file.
    pub review: usize,
    /// The corpus left it unlabelled, so its lack of opinions teaches nothing.
    pub out_of_scope: bool,
    /// The labels name a term that is not in the text, so its lack of a span teaches nothing.
    pub has_lost_term: bool,
}

/// All that a file of labels holds, and all that is wrong with it.
#[derive(Debug, Default)]
pub struct Reading {
    /// Its sentences in order, each with its line.
    pub sentences: Vec<(usize, CorpusSentence)>,
    /// What keeps it from being used.
    pub errors: Vec<Problem>,
    /// What is odd, and is handled.
    pub notes: Vec<Problem>,
}

/// The formats, which are told apart by the file's name and its first lines.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    Xml,
    Triplets,
    Bio,
    /// Whatever `analyze` reads.
    Reviews,
}

impl Format {
    fn of(name: &str, bytes: &[u8]) -> std::result::Result<(Self, String), Problem> {
        if is_packed(bytes) {
            return Ok((Self::Reviews, String::new()));
        }
        let text = polyaspect_reviews::decoded(bytes, None).map_err(Problem::without_options)?;
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let format = match &extension(name)[..] {
            "csv" | "xls" | "jsonl" | "ndjson" | "json" => Self::Reviews,
            own if own == "xml" || text.trim_start().starts_with("<?xml") => Self::Xml,
            _ if text.lines().take(20).any(|line| line.contains(triplets::SEPARATOR)) => Self::Triplets,
            _ if bio::starts(&text) => Self::Bio,
            _ => Self::Reviews,
        };
        Ok((format, text))
    }
}

/// The records of a file in [`Format::Reviews`]. It says how the file is read, since its text column is found by a rule.
fn read_records(name: &str, bytes: &[u8]) -> Vec<std::result::Result<Review, Problem>> {
    let records = polyaspect_reviews::read(name, bytes, &Options::default(), |records| {
        eprintln!("{}", printable(&format!("reading {name}: {}", records.description)));
        Vec::from_iter(records)
    });
    let records = records.unwrap_or_else(|problem| vec![Err(problem)]);
    records.into_iter().map(|record| record.map_err(Problem::without_options)).collect()
}

impl Reading {
    /// Reads the bytes of a file of this name.
    pub fn of(name: &str, bytes: &[u8]) -> Self {
        let records: Vec<std::result::Result<Record, Problem>> = match Format::of(name, bytes) {
            Ok((Format::Xml, text)) => semeval::records(&text),
            Ok((Format::Triplets, text)) => triplets::records(&text),
            Ok((Format::Bio, text)) => bio::records(&text),
            Ok((Format::Reviews, _)) => sheet::records(name, bytes),
            Err(problem) => vec![Err(problem)],
        };
        let mut reading = Self::default();
        for record in records {
            match record {
                Ok(record) => record.add_to(&mut reading),
                Err(problem) => reading.errors.push(problem),
            }
        }
        if reading.sentences.is_empty() && reading.errors.is_empty() {
            reading.errors.push(Problem::whole("it holds no sentence"));
        }
        reading
    }

    fn sound(self, path: &Path) -> Result<Vec<CorpusSentence>> {
        self.errors.into_iter().next().map_or(Ok(()), Err).located(path)?;
        Ok(self.sentences.into_iter().map(|(_, sentence)| sentence).collect())
    }
}

/// Every sentence of a file of labels in any of the formats, in order, empty ones included.
pub fn read_labels(path: &Path) -> Result<Vec<CorpusSentence>> {
    Reading::of(&path.to_string_lossy(), &files::read(path)?).sound(path)
}

/// The sentences of a file of labels or of reviews, with no label.
pub fn read_text(path: &Path) -> Result<Vec<CorpusSentence>> {
    let (name, bytes) = (path.to_string_lossy(), files::read(path)?);
    let texts: Vec<(usize, String)> = if Format::of(&name, &bytes).located(path)?.0 == Format::Reviews {
        let reviews = read_records(&name, &bytes).into_iter().collect::<std::result::Result<Vec<_>, _>>();
        let reviews = reviews.located(path)?;
        let sentences = |text: &str| {
            Vec::from_iter(text::sentences(text).iter().map(|words| text::span_of(words).of(text)))
        };
        (reviews.iter().enumerate())
            .flat_map(|(at, review)| sentences(&review.text).into_iter().map(move |own| (at, own)))
            .collect()
    } else {
        Reading::of(&name, &bytes)
            .sound(path)?
            .into_iter()
            .map(|own| (own.review, own.labelled.text))
            .collect()
    };
    let sentence = |(review, text)| CorpusSentence {
        labelled: Labelled { text, opinions: vec![] },
        review,
        out_of_scope: false,
        has_lost_term: false,
    };
    Ok(texts.into_iter().map(sentence).collect())
}
