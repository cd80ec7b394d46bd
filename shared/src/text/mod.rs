//! From raw text to sentences of words, and to the normal form that the tokenizer sees.
//!
//! ```text
//! input -> plain text, without HTML and hard wraps -> words -> sentences -> normal form
//! ```
//!
//! There is one set of rules for all models and languages, and models are trained on it.
//! Byte offsets stay inside this module: what leaves it counts code points of the untouched input.

mod clitics;
mod lexicon;
mod markup;
mod normal_form;
mod plain;
mod sentences;
mod stops;
mod words;
mod wrapping;

pub(crate) use normal_form::NormalForm;
pub use normal_form::without_accent;
pub use sentences::{MAX_SENTENCE_WORDS, sentences};
pub use words::{is_elision, is_word_like, words};

use std::ops::Range;

use crate::{analysis::Span, trace::Word};

/// The edition of these rules. A checkpoint stores it, since it holds digests of texts as they were split.
pub const RULES_EDITION: u32 = 2;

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
    start..words.partition_point(|word| word.span.start < span.end).max(start)
}
