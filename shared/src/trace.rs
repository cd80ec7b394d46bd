//! The intermediate values that the views draw. Plain data: a view needs no model.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::analysis::{Analysis, Logits, Span};

/// A word or a punctuation mark.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Word {
    /// The word as the input spells it.
    pub text: String,
    /// Where it stands.
    #[serde(flatten)]
    pub span: Span,
    /// The word as a reader sees it, where the input has HTML or a hard wrap inside it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plain: Option<String>,
    /// Whether what stands between it and the word before is no space, but only a tag or a hard wrap.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_joined: bool,
    /// Its place in the sentence's tree, once a parser has read it.
    #[serde(flatten)]
    pub dependency: Option<Dependency>,
}

impl Word {
    /// The word as a reader sees it: `café` for `caf&eacute;`.
    pub fn plain_text(&self) -> &str {
        self.plain.as_deref().unwrap_or(&self.text)
    }

    /// Whether a reader sees a space between the word before and this one.
    pub fn is_spaced_from(&self, previous: &Word) -> bool {
        previous.span.end < self.span.start && !self.is_joined
    }
}

/// How a word hangs in its sentence's tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dependency {
    /// The index of its parent, or `None` for the root.
    pub head: Option<usize>,
    /// Its relation in Universal Dependencies, without a subtype.
    pub relation: String,
}

/// A transition of TAN (section 4.1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Action {
    /// Moves the buffer's first word to the output stack: it is part of no term.
    Output,
    /// Moves the buffer's first word to the candidate stack.
    Shift,
    /// Moves the whole candidate stack to the output stack, as one term.
    Reduce,
}

impl Action {
    /// The actions, in the order of the action classifier's outputs.
    pub const ALL: [Action; 3] = [Self::Output, Self::Shift, Self::Reduce];

    /// The name in the paper.
    pub fn name(self) -> &'static str {
        match self {
            Self::Output => "OUTPUT",
            Self::Shift => "SHIFT",
            Self::Reduce => "REDUCE",
        }
    }
}

/// The probability of each action in one configuration. An illegal action has 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct ActionProbabilities {
    /// The probability of [`Action::Output`].
    pub output: f32,
    /// The probability of [`Action::Shift`].
    pub shift: f32,
    /// The probability of [`Action::Reduce`].
    pub reduce: f32,
}

impl ActionProbabilities {
    /// The probability of one action.
    pub fn of(self, action: Action) -> f32 {
        [self.output, self.shift, self.reduce][action as usize]
    }
}

/// One decision of TAN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The action taken.
    pub action: Action,
    /// What the action classifier thought of each action.
    pub probabilities: ActionProbabilities,
    /// The actions that were legal.
    pub legal: Vec<Action>,
    /// The words on the candidate stack before the action. Earlier words are on the output stack,
    /// and later ones in the buffer.
    pub candidate: Range<usize>,
    /// The words that head the output stack's partial trees before the action, if the model has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roots: Option<Vec<usize>>,
    /// What the auxiliary task says of the buffer's first word, if the model has that task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_relation: Option<RelationGuess>,
}

/// The likeliest class of TAN's auxiliary task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RelationGuess {
    /// The relations of that group.
    pub group: Vec<String>,
    /// Its probability.
    pub probability: f32,
}

/// RATS's mask for one aspect of a sentence, and the polarity that came of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    /// The term's text, the category or the phrase.
    pub aspect: String,
    /// The words of the term, if the aspect is one.
    pub term: Option<Range<usize>>,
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
    /// Where the sentence stands.
    #[serde(flatten)]
    pub span: Span,
    /// Its words. Every word index in the trace counts these.
    pub words: Vec<Word>,
    /// TAN's actions.
    pub steps: Vec<Step>,
    /// One judgement for each term, then one for each category or named aspect.
    pub judgements: Vec<Judgement>,
}

impl SentenceTrace {
    /// The index of the first judgement that is not of a term, or else 0.
    pub fn first_aspect(&self) -> usize {
        self.judgements.iter().position(|judgement| judgement.term.is_none()).unwrap_or(0)
    }
}

/// What the page shows of a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct About {
    /// The terms of use of its weights.
    pub terms: String,
    /// The names of its domains.
    pub domains: Vec<String>,
    /// Divides its logits.
    pub calibration: f32,
    /// Its examples.
    pub teacher_records: Vec<TeacherRecord>,
}

/// A model's answers to its own examples, which fill the page while the model downloads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    /// The model.
    pub about: About,
    /// One for each distinct translation, with its trace.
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

/// What the teacher that trained a model said of an example. The model file keeps it, since the
/// teacher itself does not ship.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TeacherRecord {
    /// The example.
    pub pair: ExamplePair,
    /// The teacher's logits for the English sentence.
    pub teacher_logits: Logits,
}
