//! What RTCLD reads: aspects in their sentences and, in training, what it should say of them.

use std::ops::Range;

use burn::tensor::Tensor;
use polyaspect_core::analysis::{Logits, Polarity};

use crate::packed::Packed;

/// Aspects to judge, each in one of some sentences.
#[derive(Clone, Debug)]
pub struct AspectBatch {
    /// The encoder's vector for each word of each sentence: the paper's `H_S`.
    pub word_states: Packed,
    /// `[aspects, width]`: the vector of each aspect, the paper's `v_A`.
    pub vectors: Tensor<2>,
    /// For each aspect, the sentence that it is judged in.
    pub sentences: Vec<usize>,
}

impl AspectBatch {
    /// The rows of `word_states` that hold the sentence of an aspect.
    pub fn word_rows(&self, aspect: usize) -> Range<usize> {
        self.word_states.packing.range(self.sentences[aspect])
    }

    /// For each aspect, the number of words in its sentence.
    pub fn sentence_lengths(&self) -> impl Iterator<Item = usize> {
        (0..self.sentences.len()).map(|aspect| self.word_rows(aspect).len())
    }

    /// The aspect of each of `count` masks. Masks always come in equal groups, one for each aspect.
    pub fn aspects_of_masks(&self, count: usize) -> impl Iterator<Item = usize> {
        let masks_per_aspect = count / self.sentences.len();
        (0..count).map(move |mask| mask / masks_per_aspect)
    }
}

/// What the student should say of one aspect.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The English label.
    pub polarity: Polarity,
    /// The frozen teacher's logits for the English sentence. Without them only the label teaches.
    pub teacher_logits: Option<Logits>,
}

/// Aspects with their labels.
#[derive(Clone, Debug)]
pub struct PolarityBatch {
    /// The aspects, in their sentences.
    pub aspects: AspectBatch,
    /// What the student should say of each aspect.
    pub targets: Vec<Target>,
}
