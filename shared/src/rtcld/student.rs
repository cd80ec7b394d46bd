//! The student above the encoder: RATS chooses words, and the classifier judges the aspect on them.

use burn::tensor::Tensor;
use polyaspect_core::analysis::Logits;

use super::{
    batch::AspectBatch,
    classifier::{Classifier, read_logits},
    rats::{Mask, Rats},
};
use crate::packed::Packed;

/// The two functions that the objective trains.
pub trait Student {
    /// Equation (1): for each aspect, the logit of keeping each word of its sentence.
    fn keep_logits(&self, batch: &AspectBatch) -> Packed;

    /// Equation (4): the `[masks, 3]` logits of the polarities under each mask.
    fn polarity_logits(&self, batch: &AspectBatch, masks: &[Mask]) -> Tensor<2>;

    /// Judges each aspect as a trained model does, with RATS's likeliest mask and not a sampled one.
    fn predict(&self, batch: &AspectBatch) -> Vec<Prediction> {
        let keep_probabilities = Rats::keep_probabilities(&self.keep_logits(batch));
        let masks: Vec<_> = keep_probabilities.iter().map(|by_word| Mask::thresholded(by_word)).collect();
        let logits = read_logits(self.polarity_logits(batch, &masks));
        (keep_probabilities.into_iter().zip(masks).zip(logits))
            .map(|((keep_probabilities, mask), logits)| Prediction { keep_probabilities, mask, logits })
            .collect()
    }
}

/// What the student makes of one aspect.
#[derive(Clone, Debug)]
pub struct Prediction {
    /// The policy's probability of keeping each word.
    pub keep_probabilities: Vec<f32>,
    /// The words that it kept.
    pub mask: Mask,
    /// The classifier's logits on those words.
    pub logits: Logits,
}

/// The student as the paper has it.
#[derive(Clone, Copy)]
pub struct PaperStudent<'a> {
    /// The policy of section 3.1.
    pub rats: &'a Rats,
    /// The classifier of section 3.2.
    pub classifier: &'a Classifier,
}

impl Student for PaperStudent<'_> {
    fn keep_logits(&self, batch: &AspectBatch) -> Packed {
        self.rats.keep_logits(batch)
    }

    fn polarity_logits(&self, batch: &AspectBatch, masks: &[Mask]) -> Tensor<2> {
        self.classifier.logits(batch, masks)
    }
}
