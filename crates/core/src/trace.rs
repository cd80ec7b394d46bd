//! The intermediate values that the views draw. They are plain data, so a view needs no model.

use std::{collections::BTreeMap, ops::Range};

use serde::{Deserialize, Serialize};

use crate::{
    polarity::Logits,
    span::Span,
    tan::{Action, ActionProbabilities},
    text::Word,
};

/// One decision of TAN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The action taken.
    pub action: Action,
    /// The probability that the action classifier gave to each action.
    pub probabilities: ActionProbabilities,
    /// The actions that were legal.
    pub legal: Vec<Action>,
    /// The words on the candidate stack before the action. Earlier words are on the output stack,
    /// and later ones in the buffer.
    pub candidate: Range<usize>,
    /// The words that head the output stack's partial trees before the action, if the model has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roots: Option<Vec<usize>>,
    /// The auxiliary task's prediction for the buffer's first word, if the model has that task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_relation: Option<RelationGuess>,
}

/// The likeliest class of TAN's auxiliary task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RelationGuess {
    /// The dependency relations that this class groups together.
    pub group: Vec<String>,
    /// The probability of the class.
    pub probability: f32,
}

/// RATS's mask for one aspect of a sentence, and the polarity that was predicted with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    /// The term's text, the category or the phrase.
    pub aspect: String,
    /// The range of the term's words, or `None` if the aspect is not a term.
    pub term: Option<Range<usize>>,
    /// The words of the sentence that were judged in the aspect's place: a term of its category, or the
    /// words that spell it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stand_in: Option<Range<usize>>,
    /// How sure the model is that the term or aspect is in the sentence.
    pub score: f32,
    /// The policy's probability of keeping each word.
    pub keep_probabilities: Vec<f32>,
    /// Whether each word reached the transformer blocks.
    pub kept: Vec<bool>,
    /// The student's logits.
    pub logits: Logits,
}

/// How the model read one sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SentenceTrace {
    /// The sentence's position in the input.
    #[serde(flatten)]
    pub span: Span,
    /// The sentence's words. Every word index in the trace is an index into this list.
    pub words: Vec<Word>,
    /// The probability of each domain, going by this sentence alone.
    #[serde(default)]
    pub domains: BTreeMap<String, f32>,
    /// TAN's actions.
    pub steps: Vec<Step>,
    /// One judgement for each term, then one for each category or named aspect.
    pub judgements: Vec<Judgement>,
}

impl SentenceTrace {
    /// The index of the first judgement of a category or a named aspect, or 0 if there is none.
    pub fn first_aspect(&self) -> usize {
        self.judgements.iter().position(|judgement| judgement.term.is_none()).unwrap_or(0)
    }
}
