//! RATS, the reinforced aspect-guided token selector of section 3.1.
//!
//! It selects whole words where the paper selects pieces, so that a mask can be read. The vectors that
//! it selects are contextual, so a dropped word has still influenced its neighbours in the encoder.

use burn::{
    module::{Initializer, Module},
    nn::{Linear, LinearConfig, Lstm, LstmConfig},
    tensor::{Device, Tensor},
};
use fastrand::Rng;

use super::batch::AspectBatch;
use crate::{
    ops::{Layer, Sigmoid, Tanh, activate},
    packed::{Packed, arg_max, rows, values},
    recurrent::{chains, run_lstm},
};

/// An untrained policy gives each word this logit, which is a probability of 0.73. So its likeliest
/// mask keeps every word, and its sampled masks vary.
const INITIAL_KEEP_LOGIT: f32 = 1.0;

/// Which words of a sentence are kept: the paper's actions `a`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mask(pub Vec<bool>);

impl Mask {
    /// Keeps every word, as during the warm-up.
    pub fn full(words: usize) -> Self {
        Self(vec![true; words])
    }

    /// Equation (3): keeps each word with its probability.
    pub fn sampled(keep_probabilities: &[f32], random: &mut Rng) -> Self {
        Self(keep_probabilities.iter().map(|&probability| random.f32() < probability).collect())
    }

    /// Keeps the words that are more likely kept than dropped, and at least the likeliest one.
    pub fn thresholded(keep_probabilities: &[f32]) -> Self {
        let likeliest = arg_max(keep_probabilities);
        let is_kept = |(word, &probability): (usize, &f32)| probability >= 0.5 || word == likeliest;
        Self(keep_probabilities.iter().enumerate().map(is_kept).collect())
    }

    /// The indices of the kept words.
    pub fn kept(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(|&word| self.0[word])
    }

    /// The share of the words that are kept: the paper's `N' / N`.
    pub fn keep_rate(&self) -> f32 {
        self.kept().count() as f32 / self.0.len() as f32
    }
}

/// The policy network.
#[derive(Module, Debug)]
pub struct Rats {
    word: Linear,
    aspect: Linear,
    likeness: Linear,
    lstm: Lstm,
    keep: Linear,
}

impl Rats {
    pub(crate) fn new(state_width: usize, width: usize, device: &Device) -> Self {
        let mut keep = LinearConfig::new(3 * width, 1).with_initializer(Initializer::Zeros).init(device);
        keep.bias = Some(Initializer::Constant { value: INITIAL_KEEP_LOGIT.into() }.init([1], device));
        Self {
            word: LinearConfig::new(state_width, width).init(device),
            aspect: LinearConfig::new(state_width, width).init(device),
            likeness: LinearConfig::new(state_width, width).init(device),
            lstm: LstmConfig::new(4 * width, width, true).init(device),
            keep,
        }
    }

    /// For each aspect, the logit of keeping each word of its sentence.
    pub fn keep_logits(&self, batch: &AspectBatch) -> Packed {
        // The inputs are detached, because equation (8) trains the policy alone. Both have one row for
        // each word of each aspect's sentence.
        let words = batch.word_states.map(Tensor::detach).select(batch.sentences.iter().copied());
        let aspects = rows(batch.vectors.clone().detach(), words.packing.sequence_of_each_row());

        let word = self.word.activated(Tanh, words.vectors.clone());
        let aspect = self.aspect.activated(Tanh, aspects.clone());
        let likeness = self.likeness.activated(Tanh, aspects * words.vectors.clone());

        // In the paper the LSTM reads the words alone. But the last layer is linear, so the aspect could
        // then only raise or lower all words alike. Ours also reads the aspect, and how it compares
        // with each word.
        let inputs =
            Tensor::cat(vec![word.clone(), aspect.clone(), word.clone() * aspect.clone(), likeness], 1);
        let history = run_lstm(&self.lstm, inputs, &chains(words.packing.ranges().iter().cloned()));

        // Equation (1): s_i = h_i ⊕ v_i ⊕ v_A
        let state = Tensor::cat(vec![history, word, aspect], 1);
        words.map(|_| self.keep.apply(state))
    }

    /// The probabilities that [`Rats::keep_logits`] stand for, aspect by aspect.
    pub fn keep_probabilities(keep_logits: &Packed) -> Vec<Vec<f32>> {
        let probabilities = values(activate(Sigmoid, keep_logits.vectors.clone().detach()));
        keep_logits.packing.ranges().iter().map(|range| probabilities[range.clone()].to_vec()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_in_use_keeps_at_least_one_word() {
        assert_eq!(Mask::thresholded(&[0.9, 0.2, 0.5]).0, [true, false, true]);
        assert_eq!(Mask::thresholded(&[0.1, 0.3, 0.2]).0, [false, true, false]);
    }
}
