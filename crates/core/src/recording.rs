//! What the page knows of a model without running it: its description, its examples and its answers to them.

use serde::{Deserialize, Serialize};

use crate::{analysis::Analysis, polarity::Logits};

/// What the page shows of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct About {
    /// The terms of use of its weights.
    pub terms: String,
    /// The names of its domains.
    pub domains: Vec<String>,
    /// The temperature that calibrates its probabilities. The logits are divided by it.
    pub calibration: f32,
    /// Its examples, each with the teacher's prediction.
    pub teacher_records: Vec<TeacherRecord>,
}

/// A model's answers to its examples, which fill the page while the model downloads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    /// The description of the model.
    pub about: About,
    /// One analysis, with its trace, for each distinct translation among the examples.
    pub analyses: Vec<Analysis>,
}

/// An English sentence, its translation, and an aspect to judge in both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExamplePair {
    /// What the teacher reads.
    pub english: String,
    /// What the student reads.
    pub translation: String,
    /// The translation's language, as a BCP 47 tag.
    pub language: String,
    /// A category or a phrase.
    pub aspect: String,
}

/// The teacher's prediction for an example. The model file keeps it, because the teacher itself is not in
/// that file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TeacherRecord {
    /// The example.
    pub pair: ExamplePair,
    /// The teacher's logits for the English sentence.
    pub teacher_logits: Logits,
}
