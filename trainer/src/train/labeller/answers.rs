//! The labeller's answers as one file of gzipped JSON. With a copy of it, a student can be trained again
//! without the labeller.

use std::{collections::BTreeMap, io::Write, path::Path};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use polyaspect_model::labels::Labels;
use serde::{Deserialize, Serialize};

use super::pseudo_labels::PseudoLabels;
use crate::{
    error::{InFile, Result},
    files,
};

#[derive(Serialize, Deserialize)]
pub struct Answers {
    /// The domains and categories that the answers refer to by their indices.
    labels: Labels,
    /// The answer to each question, under the question's key.
    pub by_key: BTreeMap<String, PseudoLabels>,
}

impl Answers {
    pub fn new(labels: &Labels) -> Self {
        Self { labels: labels.clone(), by_key: BTreeMap::new() }
    }

    /// Reads a file of answers, which must have been given for these labels.
    pub fn read(path: &Path, labels: &Labels) -> Result<Self> {
        let json = std::io::read_to_string(GzDecoder::new(&files::read(path)?[..])).in_file(path)?;
        let answers: Self = serde_json::from_str(&json).in_file(path)?;
        if answers.labels != *labels {
            return Err("these answers are for other domains or categories than the recipe's").in_file(path);
        }
        Ok(answers)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let json = serde_json::to_vec(self).in_file(path)?;
        files::write_atomically(path, |file| {
            let mut encoder = GzEncoder::new(file, Compression::default());
            encoder.write_all(&json)?;
            encoder.try_finish()
        })
    }
}
