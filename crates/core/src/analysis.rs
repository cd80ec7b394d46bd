//! The answer for one text. `docs/analyze.md` describes its JSON form.

use serde::{Deserialize, Serialize};

use crate::trace::SentenceTrace;
pub use crate::{
    polarity::{Logits, Polarity, Probabilities},
    span::Span,
};

/// A sentence counts as discussing an aspect when the aspect's score is at least this.
pub const DISCUSSED: f32 = 0.5;

/// Words of the text that name something the writer has an opinion about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    /// The term as the input spells it.
    pub text: String,
    /// The term's position in the input.
    #[serde(flatten)]
    pub span: Span,
    /// The probability of the TAN actions that built the term.
    pub score: f32,
    /// The category that it belongs to.
    pub category: String,
    /// How the writer feels about it.
    pub polarity: Polarity,
    /// The probability of that polarity.
    pub confidence: f32,
}

/// A category or a phrase, and how the writer feels about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aspect {
    /// The category, or the phrase as the caller gave it.
    pub aspect: String,
    /// The part of the input on which the aspect was judged.
    #[serde(flatten)]
    pub span: Span,
    /// The probability that the text discusses it.
    pub score: f32,
    /// How the writer feels about the aspect, or `None` if the text does not discuss it.
    pub polarity: Option<Polarity>,
    /// The probability of that polarity.
    pub confidence: Option<f32>,
    /// The probability of every polarity. It is given even if the text does not discuss the aspect.
    pub probabilities: Probabilities,
    /// The runs of words that RATS kept, as `[start, end]`.
    pub evidence: Vec<[usize; 2]>,
    /// For an aspect that the caller named, the result on each sentence that discusses it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mentions: Option<Vec<Aspect>>,
}

/// Everything that the model found in one text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    /// The untouched input.
    pub text: String,
    /// The kind of review, as the caller named it or the model found it. `None` if neither could.
    pub domain: Option<String>,
    /// The aspect terms, in reading order.
    pub terms: Vec<Term>,
    /// The categories detected in each sentence, or else exactly the aspects that the caller named.
    pub aspects: Vec<Aspect>,
    /// The sentences in a script that the model cannot read, as `[start, end]`. They were not judged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unreadable: Vec<[usize; 2]>,
    /// The model's intermediate values for each sentence, if the caller asked for the trace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sentences: Option<Vec<SentenceTrace>>,
}
