//! What the page asks of a model in its worker. Questions and answers travel as JSON.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{polarity::Logits, text::Word, trace::Judgement};

/// The number of masks that [`Question::Sample`] draws. A trained policy is sure of most words, so it
/// takes many draws to see a few different masks.
pub const DRAWS: usize = 100;

/// One text to analyse, with the options of the model crate's `Request`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TextRequest {
    /// The text.
    pub text: String,
    /// Categories or phrases to judge.
    pub aspects: Vec<String>,
    /// The kind of review.
    pub domain: Option<String>,
    /// Whether the answer carries the trace.
    pub trace: bool,
}

/// A question that the worker can answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// Analyses some texts. The answer is a `Vec<Analysis>`.
    Analyze(Vec<TextRequest>),
    /// Asks what TAN would do in a sentence, with this range of words on its candidate stack. The answer
    /// is a `Step`.
    Step(Vec<Word>, Range<usize>),
    /// Judges each aspect of a sentence again, with the judgement's `kept` in place of RATS's mask. The
    /// answer is a `Vec<Logits>`.
    Rejudge(Vec<Word>, Vec<Judgement>),
    /// Samples [`DRAWS`] masks from a judgement's policy, with this seed. The answer is the masks that
    /// were drawn most often, as a `Vec<SampledMask>`.
    Sample(Vec<Word>, Judgement, u32),
    /// Asks for the lab's sentences with the encoder's states. The answer is the model crate's `lab::Corpus`.
    LabCorpus,
}

impl Question {
    /// The question as the worker receives it.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("plain data has a JSON form")
    }
}

/// A mask that was drawn from the policy, and what the student predicts with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SampledMask {
    /// Whether it keeps each word.
    pub kept: Vec<bool>,
    /// How many of the draws gave it.
    pub count: usize,
    /// The student's logits under this mask.
    pub logits: Logits,
}
