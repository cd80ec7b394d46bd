//! From raw text to sentences of words, and to the normal form that the tokenizer sees.
//!
//! ```text
//! input -> plain text, without HTML and hard wraps -> words -> sentences -> normal form
//! ```
//!
//! There is one set of rules for all models and languages, and models are trained on it.
//! Byte offsets into the input stay inside this module. Every span counts code points of the untouched input.

mod clitics;
mod edit;
mod lexicon;
mod markup;
mod normal_form;
mod plain;
mod sentences;
mod stops;
mod word;
mod words;
mod wrapping;

pub use normal_form::{NormalForm, without_accent};
pub use sentences::{MAX_SENTENCE_WORDS, sentences};
pub use word::{Dependency, Word, span_of, words_in};
pub use words::{is_elision, is_word_like, words};

/// The version of these rules. A checkpoint stores it, because the checkpoint holds digests of texts that
/// depend on how the texts were split.
pub const RULES_EDITION: u32 = 2;
