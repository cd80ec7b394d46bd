//! The rereading reward: the student reads the words that a mask keeps as a text of their own, and judges
//! their polarity.
//!
//! The states that RATS selects have seen their context, so under RTCLD's reward a mask may keep a full
//! stop and nothing else. Here the dropped words never reach the encoder. "Disappoint" without its "not"
//! is then a complaint, and a full stop says nothing. The student never trains on such texts, so it cannot
//! agree on a convention with RATS.

use std::collections::HashMap;

use burn::module::Module;
use polyaspect_core::{
    analysis::{Logits, Polarity},
    text::Word,
};

use crate::{
    encoder::{Encoder, EncoderConfig, Pieces, Vocabulary, in_batches, word_states},
    error::Result,
    packed::{matrix, values},
    rtcld::{AspectBatch, Classifier, Episodes, Mask, Objective, PolarityBatch, read_logits},
    storage::in_int8,
};

/// The student of one step, as the judge of its own masks.
pub struct RereadingReward<'a> {
    /// The weight of the judge's loss in the reward.
    weight: f32,
    vocabulary: &'a Vocabulary,
    encoder: Encoder,
    classifier: Classifier,
}

impl<'a> RereadingReward<'a> {
    /// Copies the student's networks without their gradients. The encoder reads several masks for each
    /// aspect, so on the CPU its copy multiplies in int8.
    pub fn new(
        weight: f32,
        config: &EncoderConfig,
        vocabulary: &'a Vocabulary,
        encoder: &Encoder,
        classifier: &Classifier,
    ) -> Result<Self> {
        let encoder = in_int8(config.states(), encoder.valid())?;
        Ok(Self { weight, vocabulary, encoder, classifier: classifier.valid() })
    }

    /// Adds the judge's loss under each mask to the student's, and returns the mean of the judge's losses.
    /// `sentences` holds the words of each sentence of the batch.
    pub fn add_to(
        &self,
        episodes: &mut Episodes,
        objective: &Objective,
        batch: &PolarityBatch,
        sentences: &[Vec<Word>],
    ) -> Result<f32> {
        let sentence_of_each_mask = (batch.aspects.aspects_of_masks(episodes.masks.len()))
            .map(|aspect| &sentences[batch.aspects.sentences[aspect]][..]);
        let logits = self.polarities_of_kept_words(sentence_of_each_mask.zip(&episodes.masks))?;

        let logits = logits.into_iter().flat_map(|Logits(logits)| logits).collect();
        let logits = matrix(logits, Polarity::ALL.len(), &self.encoder.device());
        let losses = values(objective.student_losses(logits, batch).total());
        episodes.add_losses(self.weight, &losses);
        Ok(losses.iter().sum::<f32>() / losses.len() as f32)
    }

    /// The polarity of the words that each mask keeps. With none kept, all three are equally likely.
    fn polarities_of_kept_words<'s>(
        &self,
        masked_sentences: impl Iterator<Item = (&'s [Word], &'s Mask)>,
    ) -> Result<Vec<Logits>> {
        let mut texts = Vec::new();
        for (words, mask) in masked_sentences {
            let kept = Vec::from_iter(mask.kept().map(|word| words[word].clone()));
            texts.push((!kept.is_empty()).then(|| self.vocabulary.pieces(&kept)).transpose()?);
        }
        // The masks of a sentence often keep the same words, and those are read once.
        let mut distinct = Vec::new();
        let mut places = HashMap::new();
        for text in texts.iter().flatten() {
            places.entry(text).or_insert_with(|| {
                distinct.push(text);
                distinct.len() - 1
            });
        }
        let logits = in_batches(&self.encoder.device(), &distinct, |_, texts| self.polarities(texts));
        Ok(texts.iter().map(|text| text.as_ref().map_or_default(|text| logits[places[text]])).collect())
    }

    /// The polarity of each text as a whole. The mean of its words takes the place of an aspect, so the judge
    /// cannot pick out the right words for a mask that keeps two opinions.
    fn polarities(&self, texts: &[&Pieces]) -> Vec<Logits> {
        let word_states = word_states(&self.encoder.forward(self.vocabulary, texts), texts);
        let batch =
            AspectBatch { vectors: word_states.means(), word_states, sentences: (0..texts.len()).collect() };
        let masks = Vec::from_iter(batch.sentence_lengths().map(Mask::full));
        read_logits(self.classifier.logits(&batch, &masks))
    }
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;
    use polyaspect_core::text::words;

    use super::*;
    use crate::{
        Model,
        rtcld::tests::{Networks, OBJECTIVE, example_batch},
        testing::assert_close,
    };

    #[test]
    fn a_dropped_word_does_not_reach_the_judge_whose_weighted_loss_is_added() {
        let file = std::fs::read("../static/model.safetensors").unwrap();
        let model = Model::from_bytes(file, &Device::flex()).unwrap();
        let Model { config, vocabulary, network, .. } = &model;
        let judge = RereadingReward::new(
            2.0,
            &config.encoder,
            vocabulary,
            &network.encoder,
            &network.heads.classifier,
        )
        .unwrap();

        // The batch has an aspect in each of its first two sentences, with two masks for each.
        let sentences = ["The soup was not good", "The soup was good", "We came early"].map(words);
        let masks = [&[1, 1, 1, 1, 1][..], &[1, 1, 1, 0, 1], &[1, 1, 1, 1], &[0, 0, 0, 0]]
            .map(|mask| Mask(mask.iter().map(|&kept| kept == 1).collect()));
        let masked = [0, 0, 1, 1].map(|sentence| &sentences[sentence][..]).into_iter().zip(&masks);
        let logits = judge.polarities_of_kept_words(masked).unwrap();
        let likeliest = [0, 1].map(|mask| logits[mask].softened(1.0).best());
        assert_eq!(likeliest, [Polarity::Negative, Polarity::Positive]);
        assert_eq!([logits[1], logits[3]], [logits[2], Logits([0.0; 3])]);

        let batch = example_batch();
        let (_, episodes) = Networks::new().student_loss(&batch);
        let mut episodes = Episodes { masks: masks.into(), student_losses: vec![1.0; 4], ..episodes };
        let mean = judge.add_to(&mut episodes, &OBJECTIVE, &batch, &sentences).unwrap();
        let logits = matrix(logits.iter().flat_map(|logits| logits.0).collect(), 3, &Device::flex());
        let losses = values(OBJECTIVE.student_losses(logits, &batch).total());
        assert_close(&episodes.student_losses, &Vec::from_iter(losses.iter().map(|loss| 1.0 + 2.0 * loss)));
        assert_close(&[mean], &[losses.iter().sum::<f32>() / 4.0]);
    }
}
