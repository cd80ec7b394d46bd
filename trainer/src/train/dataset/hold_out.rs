//! Which sentences are development data. One corpus may repeat another's sentences, split into words
//! or with a typing error mended, and a repeat must fall on the same side.

use std::collections::HashMap;

use crate::corpus::CorpusSentence;

/// Two sentences that start, or end, with this many equal letters count as one.
const KEY_LETTERS: usize = 24;

/// The first letters of a text and its last, in lower case. Texts that share either count as one.
pub fn keys_of(text: &str) -> [String; 2] {
    let letters: Vec<char> = text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    let length = letters.len().min(KEY_LETTERS);
    [&letters[..length], &letters[letters.len() - length..]].map(String::from_iter)
}

pub struct HoldOut {
    /// One review in this many is held out.
    every: usize,
    /// Whether each sentence so far is held out, under its first letters and under its last.
    seen: HashMap<String, bool>,
}

impl HoldOut {
    pub fn new(every: usize) -> Self {
        Self { every, seen: HashMap::new() }
    }

    /// Whether the sentence's review is held out, whatever other corpora say.
    pub fn holds_review(&self, sentence: &CorpusSentence) -> bool {
        (sentence.review + 1).is_multiple_of(self.every)
    }

    /// Whether a sentence is held out. The first corpus is divided by its reviews. A later one is too,
    /// except that a sentence which repeats an earlier one falls on the same side.
    pub fn holds(&mut self, sentence: &CorpusSentence, corpus: usize) -> bool {
        let keys = keys_of(&sentence.labelled.text);
        let earlier = keys.iter().filter_map(|key| self.seen.get(key).copied()).max().filter(|_| corpus > 0);
        let is_held = earlier.unwrap_or_else(|| self.holds_review(sentence));
        for key in keys {
            *self.seen.entry(key).or_default() |= is_held;
        }
        is_held
    }
}

#[cfg(test)]
mod tests {
    use polyaspect_model::metrics::Labelled;

    use super::*;

    #[test]
    fn a_repeated_sentence_falls_on_its_first_side() {
        let mut hold_out = HoldOut::new(2);
        let mut holds = |text: &str, review, corpus| {
            let labelled = Labelled { text: text.into(), opinions: vec![] };
            hold_out.holds(
                &CorpusSentence {
                    labelled,
                    expressions: vec![],
                    review,
                    out_of_scope: false,
                    has_lost_term: false,
                },
                corpus,
            )
        };
        assert!(!holds("It's good.", 0, 0) && holds("The delicous soup came in a very small bowl.", 1, 0));
        assert!(
            !holds("it 's good .", 1, 1) && holds("The delicious soup came in a very small bowl .", 0, 1)
        );
        assert!(holds("Something new.", 1, 1));
    }
}
