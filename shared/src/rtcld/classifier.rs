//! The target classifier of section 3.2: equation (4), pooling and a linear layer.
//!
//! The aspect enters as one vector, where the paper has one for each of its pieces. The blocks may
//! be narrower than the encoder.

use burn::{
    module::Module,
    nn::{Linear, LinearConfig},
    tensor::{Device, Tensor},
};
use polyaspect_core::analysis::{Logits, Polarity};

use super::{batch::AspectBatch, rats::Mask};
use crate::{
    ops::{Dropout, Layer, Norm},
    packed::{Packed, rows, values},
    transformer::{Block, TransformerConfig},
};

/// Transformer blocks over an aspect and the words kept for it.
#[derive(Module, Debug)]
pub struct Classifier {
    dropout: Dropout,
    aspect: Linear,
    word: Linear,
    norm: Norm,
    blocks: Vec<Block>,
    polarity: Linear,
}

/// A batch, projected to the width of the blocks.
pub struct ClassifierInput {
    /// `[masks, width]`: the aspect of each mask.
    pub aspects: Tensor<2>,
    /// `[words, width]`: every word of the batch, kept or not.
    pub words: Tensor<2>,
}

impl Classifier {
    pub(crate) fn new(state_width: usize, config: &TransformerConfig, device: &Device) -> Self {
        Self {
            dropout: Dropout::new(config.dropout),
            aspect: LinearConfig::new(state_width, config.width).init(device),
            word: LinearConfig::new(state_width, config.width).init(device),
            norm: config.norm(device),
            blocks: config.init(device),
            polarity: LinearConfig::new(config.width, Polarity::ALL.len()).init(device),
        }
    }

    /// `[masks, 3]`: the logits under each mask. The masks come in equal groups, one for each aspect.
    pub fn logits(&self, batch: &AspectBatch, masks: &[Mask]) -> Tensor<2> {
        self.classify(self.project(batch, masks), batch, masks)
    }

    /// The first half of [`Classifier::logits`].
    pub fn project(&self, batch: &AspectBatch, masks: &[Mask]) -> ClassifierInput {
        let words = self.word.apply(self.dropout.forward(batch.word_states.vectors.clone()));
        let aspects = self.aspect.apply(self.dropout.forward(batch.vectors.clone()));
        ClassifierInput { aspects: rows(aspects, batch.aspects_of_masks(masks.len())), words }
    }

    /// The second half of [`Classifier::logits`].
    pub fn classify(&self, input: ClassifierInput, batch: &AspectBatch, masks: &[Mask]) -> Tensor<2> {
        // [masks + words, width]
        let tokens = self.norm.forward(Tensor::cat(vec![input.aspects, input.words], 0));

        // H_A ⊕ H_D: each sequence is an aspect followed by its kept words. A dropped word is left out,
        // so it has no effect on the blocks.
        let masks_and_aspects = masks.iter().zip(batch.aspects_of_masks(masks.len()));
        let sequences = masks_and_aspects.enumerate().map(|(aspect_row, (mask, aspect))| {
            let first_word_row = masks.len() + batch.word_rows(aspect).start;
            [aspect_row].into_iter().chain(mask.kept().map(move |word| first_word_row + word))
        });

        // Equation (4). The pooling then takes the state at the aspect.
        let states = Block::run_stack(&self.blocks, &Packed::gather(tokens, sequences));
        let pooled = rows(states.vectors, states.packing.ranges().iter().map(|sequence| sequence.start));
        self.polarity.apply(pooled)
    }
}

/// Reads a `[examples, 3]` tensor of logits.
pub fn read_logits(logits: Tensor<2>) -> Vec<Logits> {
    values(logits).as_chunks().0.iter().copied().map(Logits).collect()
}
