//! Reads a file of labels in any of the formats.

use std::path::Path;

use polyaspect_model::{metrics::Labelled, text};
use polyaspect_reviews::Problem;

use super::{
    bio,
    format::{Format, read_records},
    nested,
    record::{CorpusSentence, LabelFile, Record},
    semeval, sheet, triplets,
};
use crate::{
    error::{InFile, Result},
    files,
};

impl LabelFile {
    /// Reads the bytes of a file of this name.
    pub fn of(name: &str, bytes: &[u8]) -> Self {
        let records: Vec<std::result::Result<Record, Problem>> = match Format::of(name, bytes) {
            Ok((Format::Xml, text)) => semeval::records(&text),
            Ok((Format::Triplets, text)) => triplets::records(&text),
            Ok((Format::Bio, text)) => bio::records(&text),
            Ok((Format::Reviews, _)) => {
                let rows = read_records(name, bytes);
                nested::records(&rows).unwrap_or_else(|| sheet::records(rows))
            }
            Err(problem) => vec![Err(problem)],
        };
        let mut file = Self::default();
        for record in records {
            match record {
                Ok(record) => record.add_to(&mut file),
                Err(problem) => file.errors.push(problem),
            }
        }
        if file.sentences.is_empty() && file.errors.is_empty() {
            file.errors.push(Problem::whole("it holds no sentence"));
        }
        file
    }

    /// The sentences, or the first error if the file has any.
    pub(super) fn into_sentences(self, path: &Path) -> Result<Vec<CorpusSentence>> {
        if let Some(error) = self.errors.into_iter().next() {
            return Err(error).in_file(path);
        }
        Ok(self.sentences.into_iter().map(|(_, sentence)| sentence).collect())
    }
}

/// Every sentence of a file of labels in any of the formats, in order, empty ones included.
pub fn read_labels(path: &Path) -> Result<Vec<CorpusSentence>> {
    LabelFile::of(&path.to_string_lossy(), &files::read(path)?).into_sentences(path)
}

/// The sentences of a file of labels or of reviews, with no label.
pub fn read_text(path: &Path) -> Result<Vec<CorpusSentence>> {
    let name = path.to_string_lossy();
    let bytes = files::read(path)?;
    let texts: Vec<(usize, String)> = if Format::of(&name, &bytes).in_file(path)?.0 == Format::Reviews {
        let reviews = read_records(&name, &bytes).into_iter().collect::<std::result::Result<Vec<_>, _>>();
        let reviews = reviews.in_file(path)?;
        let sentences = |text: &str| {
            Vec::from_iter(text::sentences(text).iter().map(|words| text::span_of(words).of(text)))
        };
        (reviews.iter().enumerate())
            .flat_map(|(at, review)| sentences(&review.text).into_iter().map(move |text| (at, text)))
            .collect()
    } else {
        LabelFile::of(&name, &bytes)
            .into_sentences(path)?
            .into_iter()
            .map(|sentence| (sentence.review, sentence.labelled.text))
            .collect()
    };
    let sentence = |(review, text)| CorpusSentence {
        labelled: Labelled { text, opinions: vec![] },
        expressions: vec![],
        review,
        out_of_scope: false,
        has_lost_term: false,
    };
    Ok(texts.into_iter().map(sentence).collect())
}
