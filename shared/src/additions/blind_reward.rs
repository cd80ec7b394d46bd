//! The blind reward: a mask is also judged by a classifier that is not told the aspect.
//!
//! Under RTCLD's reward alone, RATS need not pay attention to the aspect, because the classifier's
//! blocks can pick the right words themselves. The two may even agree on a convention, such as that an
//! empty mask means "positive". A classifier that cannot see the aspect gets the polarity right only
//! if the kept words themselves express it. It trains on random masks and never on RATS's, so it
//! cannot learn such a convention.

use burn::{module::Module, tensor::Tensor};
use fastrand::Rng;

use crate::{
    packed::{Packed, values},
    rtcld::{AspectBatch, Classifier, Episodes, Mask, Objective, PolarityBatch},
};

/// The blind judge of one batch.
pub struct BlindReward<'a> {
    /// The weight of the judge's loss in the reward.
    pub weight: f32,
    /// The judge. It may be the student's classifier, or a second one.
    pub classifier: &'a Classifier,
    /// The vectors that the judge reads for the batch's words. With the encoder's states it sees each
    /// word in context. With plain embeddings it does not, so a mask has to keep the "not" of "not good".
    pub words: Packed,
}

impl BlindReward<'_> {
    /// Adds the judge's loss under each mask to the student's, which lowers that mask's reward.
    pub fn add_to(&self, episodes: &mut Episodes, objective: &Objective, batch: &PolarityBatch) {
        let blind_batch = self.hide_aspects(batch, Tensor::without_autodiff);
        let logits = self.classifier.valid().logits(&blind_batch, &episodes.masks);
        episodes.add_losses(self.weight, &values(objective.student_losses(logits, batch).total()));
    }

    /// The loss that trains the judge, on one random mask for each aspect.
    pub fn judge_loss(&self, objective: &Objective, batch: &PolarityBatch, random: &mut Rng) -> Tensor<1> {
        let random_mask = |length| {
            // Squaring makes most of the masks short, as those of a trained policy are.
            let keep_probability = random.f32().powi(2);
            Mask::sampled(&vec![keep_probability; length], random)
        };
        let masks: Vec<_> = batch.aspects.sentence_lengths().map(random_mask).collect();
        let logits = self.classifier.logits(&self.hide_aspects(batch, Tensor::detach), &masks);
        objective.student_losses(logits, batch).total().mean()
    }

    /// Replaces each aspect's vector with zeros. `stop_gradient` protects the encoder: without its
    /// aspect, the label of a mixed sentence is ambiguous, and the encoder must not learn from that.
    fn hide_aspects(&self, batch: &PolarityBatch, stop_gradient: fn(Tensor<2>) -> Tensor<2>) -> AspectBatch {
        AspectBatch {
            word_states: self.words.map(stop_gradient),
            vectors: stop_gradient(batch.aspects.vectors.zeros_like()),
            sentences: batch.aspects.sentences.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        rtcld::tests::{Networks, OBJECTIVE, example_batch},
        testing::assert_close,
    };

    #[test]
    fn the_judge_ignores_the_aspect_adds_its_weighted_loss_and_trains_only_itself() {
        let networks = Networks::new();
        let batch = example_batch();
        let words = batch.aspects.word_states.clone();
        let blind = BlindReward { weight: 2.0, classifier: &networks.classifier, words };

        let (_, mut episodes) = networks.student_loss(&batch);
        let hidden = AspectBatch { vectors: batch.aspects.vectors.zeros_like(), ..batch.aspects.clone() };
        let logits = networks.classifier.logits(&hidden, &episodes.masks);
        let blind_losses = values(OBJECTIVE.student_losses(logits, &batch).total());
        let expected: Vec<_> = episodes
            .student_losses
            .iter()
            .zip(blind_losses)
            .map(|(student, blind)| student + 2.0 * blind)
            .collect();
        blind.add_to(&mut episodes, &OBJECTIVE, &batch);
        assert_close(&episodes.student_losses, &expected);

        let gradients = blind.judge_loss(&OBJECTIVE, &batch, &mut Rng::with_seed(4)).backward();
        assert_eq!(networks.reached(&batch, &gradients), ["classifier"]);
    }
}
