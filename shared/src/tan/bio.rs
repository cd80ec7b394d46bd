//! The baseline that TAN argues against, A-RNN of section 5.1: a recurrent network that gives each
//! word a tag. Its GRU reads both ways, so that it sees as much of the sentence as TAN does.

use std::ops::Range;

use burn::{
    module::Module,
    nn::{Gru, GruConfig, Linear, LinearConfig},
    tensor::Device,
};

use super::tagger::{Predictions, Tagger, TaggerOutput, TermLabels};
use crate::{
    ops::{Dropout, Layer, Tanh},
    packed::{Packed, arg_max, rows, values},
    parser::Tree,
    recurrent::run_bidirectional,
};

const OUTSIDE: usize = 0;
const BEGIN: usize = 1;
const INSIDE: usize = 2;
const TAGS: usize = 3;

/// Tags each word as the beginning of a term, inside one, or outside.
#[derive(Module, Debug)]
pub struct BioTagger {
    dropout: Dropout,
    word: Linear,
    forwards: Gru,
    backwards: Gru,
    feature: Linear,
    tag: Linear,
}

impl BioTagger {
    /// A fresh tagger for an encoder whose states have `state_width` values.
    pub fn new(state_width: usize, width: usize, dropout: f64, device: &Device) -> Self {
        Self {
            dropout: Dropout::new(dropout),
            word: LinearConfig::new(state_width, width).init(device),
            forwards: GruConfig::new(width, width, true).init(device),
            backwards: GruConfig::new(width, width, true).init(device),
            feature: LinearConfig::new(2 * width, width).init(device),
            tag: LinearConfig::new(width, TAGS).init(device),
        }
    }

    fn features(&self, word_states: &Packed) -> Packed {
        let words = word_states.map(|states| self.word.activated(Tanh, self.dropout.forward(states)));
        run_bidirectional(&self.forwards, &self.backwards, &words)
            .map(|states| self.feature.activated(Tanh, states))
    }
}

impl Tagger for BioTagger {
    fn find_terms(&self, word_states: &Packed, _: &[Tree]) -> Vec<Vec<Range<usize>>> {
        let logits = values(self.tag.apply(self.features(word_states).vectors));
        let tags: Vec<_> = logits.chunks(TAGS).map(arg_max).collect();
        word_states.packing.ranges().iter().map(|words| terms_of(&tags[words.clone()])).collect()
    }

    fn forward(&self, word_states: &Packed, _: &[Tree], labels: &[Option<TermLabels>]) -> TaggerOutput {
        let features = self.features(word_states);
        let mut labelled_rows = Vec::new();
        let mut tags = Vec::new();
        for (words, labels) in word_states.packing.ranges().iter().zip(labels) {
            if let Some(TermLabels { terms, .. }) = labels {
                labelled_rows.extend(words.clone());
                tags.extend((0..words.len()).map(|word| tag_of(word, terms)));
            }
        }
        let actions = (!tags.is_empty()).then(|| {
            let logits = self.tag.apply(rows(features.vectors.clone(), labelled_rows));
            Predictions::of_classes(logits, &tags)
        });
        TaggerOutput { features, actions, relations: None }
    }
}

fn tag_of(word: usize, terms: &[Range<usize>]) -> usize {
    match terms.iter().find(|term| term.contains(&word)) {
        None => OUTSIDE,
        Some(term) if term.start == word => BEGIN,
        Some(_) => INSIDE,
    }
}

/// An inside tag with no term to continue begins one.
fn terms_of(tags: &[usize]) -> Vec<Range<usize>> {
    let mut terms: Vec<Range<usize>> = Vec::new();
    for (word, &tag) in tags.iter().enumerate().filter(|(_, tag)| **tag != OUTSIDE) {
        match terms.last_mut() {
            Some(term) if tag == INSIDE && term.end == word => term.end += 1,
            _ => terms.push(word..word + 1),
        }
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_give_their_terms_back() {
        let terms = [1..3, 3..4, 5..6];
        assert_eq!(terms_of(&(0..6).map(|word| tag_of(word, &terms)).collect::<Vec<_>>()), terms);
        assert_eq!(terms_of(&[INSIDE, OUTSIDE, INSIDE, INSIDE]), [0..1, 2..4]);
    }
}
