//! Keeps the sentences of test files out of training. Corpora borrow from each other, so the training file
//! of one may hold the test sentences of another.

use std::collections::HashSet;

use polyaspect_model::text;

use super::hold_out::keys_of;
use crate::{corpus::read_text, error::Result, recipe::Locations};

/// The sentences of the files that a recipe excludes.
pub struct Excluded {
    keys: HashSet<String>,
}

impl Excluded {
    pub fn read(paths: &[String], locations: &Locations) -> Result<Self> {
        let mut keys = HashSet::new();
        for path in paths {
            for sentence in read_text(&locations.resolve(path))? {
                keys.extend(keys_with_those_of_its_sentences(&sentence.labelled.text));
            }
        }
        Ok(Self { keys })
    }

    /// Whether a text, or one of its sentences, is in an excluded file.
    pub fn holds(&self, text: &str) -> bool {
        !self.keys.is_empty() && keys_with_those_of_its_sentences(text).any(|key| self.keys.contains(&key))
    }
}

/// Two corpora may divide one review differently, so a text counts both whole and by its sentences.
fn keys_with_those_of_its_sentences(text: &str) -> impl Iterator<Item = String> {
    let sentences =
        text::sentences(text).into_iter().flat_map(|words| keys_of(&text::span_of(&words).of(text)));
    sentences.chain(keys_of(text)).filter(|key| !key.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_sentence_is_known_in_any_spacing_and_inside_a_longer_text() {
        let test = "The lift wasn't working all week. Rude porter!";
        let excluded = Excluded { keys: keys_with_those_of_its_sentences(test).collect() };
        assert!(excluded.holds("the lift wasn ' t working all week ."));
        assert!(excluded.holds("We stayed in May. Rude porter. Never again."));
        assert!(!excluded.holds("Kind porter!") && !excluded.holds("..."));
    }
}
