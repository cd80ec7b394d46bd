//! The translations of a file of labels, sentence by sentence.

use std::path::Path;

use polyaspect_model::{analysis::Span, text};
use polyaspect_reviews::{Problem, Review};
use serde::Deserialize;

use super::{
    format::{Format, read_records},
    record::LabelFile,
};
use crate::{Result, error::InFile, files};

/// The translation of one English sentence.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Translation {
    /// Its text.
    pub text: String,
    /// Its terms, if they were projected, in the order of the English ones.
    pub terms: Option<Vec<Span>>,
}

/// Every sentence of a file, in order. Terms come from BIO columns, or from the `spans` that `translate` writes.
///
/// Of M-ABSA's format only the text is used: people corrected some of its translated terms, and a
/// cross-lingual model must not learn from their work.
pub fn read_translations(path: &Path) -> Result<Vec<Translation>> {
    let name = path.to_string_lossy();
    let bytes = files::read(path)?;
    let format = Format::of(&name, &bytes).in_file(path)?.0;
    if format == Format::Reviews {
        let records = read_records(&name, &bytes).into_iter();
        return records.map(|record| record.and_then(with_spans).in_file(path)).collect();
    }
    let translations = LabelFile::of(&name, &bytes).into_sentences(path)?.into_iter().map(|sentence| {
        let spans = Vec::from_iter(sentence.labelled.terms().into_keys());
        let text = sentence.labelled.text;
        let terms =
            (format == Format::Bio).then(|| spans.into_iter().filter_map(|term| trim(term, &text)).collect());
        Translation { text, terms }
    });
    Ok(translations.collect())
}

fn with_spans(review: Review) -> std::result::Result<Translation, Problem> {
    let length = review.text.chars().count();
    let spans = review.column("spans").map_or(Ok(None), Option::<Vec<Span>>::deserialize).ok();
    let terms =
        spans.filter(|spans| spans.iter().flatten().all(|span| span.start < span.end && span.end <= length));
    Ok(Translation {
        terms: terms.ok_or(Problem::at(review.line, "`spans` is not a list of spans of the text"))?,
        text: review.text,
    })
}

/// Tags were projected onto tokens split at spaces, so a term drags along the punctuation around it
/// and an elided article before it.
fn trim(term: Span, sentence: &str) -> Option<Span> {
    let words = text::words(&term.of(sentence));
    let mut proper = words
        .iter()
        .filter(|word| text::is_word_like(word.plain_text()) && !text::is_elision(word.plain_text()));
    let first = proper.next()?;
    let last = proper.next_back().unwrap_or(first);
    Some(Span { start: term.start + first.span.start, end: term.start + last.span.end })
}
