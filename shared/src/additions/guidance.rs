//! Guidance: the detector shows RATS and the classifier which words of a sentence match an aspect.
//!
//! The mean of those words is added to the aspect's vector. "Service" then starts out close to the
//! waiter of this very sentence, and the student learns mixed sentences sooner.

use burn::tensor::Tensor;

use super::detector::Detector;
use crate::{
    packed::{Packed, weighted_means},
    rtcld::{AspectBatch, Mask, PaperStudent, Student},
};

/// The paper's student with guidance. It serves the one batch that it was made for.
pub struct GuidedStudent<'a> {
    student: PaperStudent<'a>,
    /// For each aspect, how well each word of its sentence matches it.
    word_matches: Vec<Vec<f32>>,
}

impl<'a> GuidedStudent<'a> {
    /// Asks the detector about each aspect of the batch. No gradient reaches the detector this way.
    pub fn new(student: PaperStudent<'a>, detector: &Detector, batch: &AspectBatch) -> Self {
        Self { student, word_matches: detector.word_matches(batch) }
    }

    /// The row of each word of an aspect's sentence, with how well the word matches the aspect.
    fn weighted_rows(&self, batch: &AspectBatch, aspect: usize) -> Vec<(usize, f32)> {
        batch.word_rows(aspect).zip(self.word_matches[aspect].iter().copied()).collect()
    }
}

impl Student for GuidedStudent<'_> {
    fn keep_logits(&self, batch: &AspectBatch) -> Packed {
        let groups: Vec<_> =
            (0..batch.sentences.len()).map(|aspect| self.weighted_rows(batch, aspect)).collect();
        let matching_words = weighted_means(batch.word_states.vectors.clone().detach(), &groups);
        let vectors = batch.vectors.clone().detach() + matching_words;
        self.student.keep_logits(&AspectBatch { vectors, ..batch.clone() })
    }

    /// Only kept words count here, so that a dropped word still has no effect on the polarity.
    fn polarity_logits(&self, batch: &AspectBatch, masks: &[Mask]) -> Tensor<2> {
        let mut groups = Vec::new();
        for (mask, aspect) in masks.iter().zip(batch.aspects_of_masks(masks.len())) {
            let mut group = self.weighted_rows(batch, aspect);
            for ((_, weight), &is_kept) in group.iter_mut().zip(&mask.0) {
                *weight *= f32::from(is_kept);
            }
            groups.push(group);
        }
        let mut input = self.student.classifier.project(batch, masks);
        input.aspects = input.aspects + weighted_means(input.words.clone(), &groups);
        self.student.classifier.classify(input, batch, masks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        packed::values,
        rtcld::tests::{Networks, WIDTH, example_batch},
        testing::{fields_reached, gradient_of, training_device, with_seeded_weights},
    };

    #[test]
    fn guidance_changes_both_parts_but_lets_no_dropped_word_through_and_does_not_train_the_detector() {
        let networks = Networks::new();
        let batch = example_batch().aspects;
        let detector = with_seeded_weights(Detector::new(WIDTH, 4, &training_device()));
        let guided = GuidedStudent::new(networks.student(), &detector, &batch);
        let masks = [Mask(vec![true, false, true, false, false]), Mask(vec![false, false, false, true])];

        let keep_logits = |student: &dyn Student| values(student.keep_logits(&batch).vectors);
        assert_ne!(keep_logits(&guided), keep_logits(&networks.student()));
        let logits = guided.polarity_logits(&batch, &masks);
        assert_ne!(values(logits.clone()), values(networks.student().polarity_logits(&batch, &masks)));

        let gradients = logits.square().sum().backward();
        let by_word = gradient_of(&batch.word_states.vectors, &gradients);
        let reached =
            (0..12).filter(|word| by_word[word * WIDTH..][..WIDTH].iter().any(|&entry| entry != 0.0));
        assert_eq!(Vec::from_iter(reached), [0, 2, 8]);
        assert!(fields_reached(&detector, &gradients).is_empty());
    }
}
