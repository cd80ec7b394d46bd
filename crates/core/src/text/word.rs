//! A word of the input, and conversions between words and spans.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::span::Span;

/// A word or a punctuation mark.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Word {
    /// The word as the input spells it.
    pub text: String,
    /// The word's position in the input.
    #[serde(flatten)]
    pub span: Span,
    /// The word as a reader sees it, where the input has HTML or a hard wrap inside it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plain: Option<String>,
    /// Whether only a tag or a hard wrap separates it from the word before, so that a reader sees no space.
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

/// A word's place in the dependency tree of its sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dependency {
    /// The index of its parent, or `None` for the root.
    pub head: Option<usize>,
    /// Its relation in Universal Dependencies, without a subtype.
    pub relation: String,
}

/// The span from the first of these words to the last.
///
/// # Panics
///
/// If there are no words.
pub fn span_of(words: &[Word]) -> Span {
    words[0].span.to(words[words.len() - 1].span)
}

/// The words that a span touches.
pub fn words_in(words: &[Word], span: Span) -> Range<usize> {
    let start = words.partition_point(|word| word.span.end <= span.start);
    let end = words.partition_point(|word| word.span.start < span.end);
    start..end.max(start)
}
