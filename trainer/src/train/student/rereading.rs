//! The rereading reward, which is our addition: a finished student reads the words that a mask keeps as a
//! text of their own, and judges their polarity.
//!
//! The states that RATS selects have seen their context, so under RTCLD's reward a mask may keep a full
//! stop and nothing else. Here the dropped words never reach the encoder. "Disappoint" without its "not"
//! is then a complaint, and a full stop says nothing.

use std::collections::{HashMap, HashSet};

use burn::{module::Module, tensor::Device};
use polyaspect_model::{
    Model,
    analysis::{Logits, Polarity},
    encoder::{Pieces, in_batches, word_states},
    packed::{matrix, values},
    rtcld::{AspectBatch, Episodes, Mask, Objective, PolarityBatch, read_logits},
    text::{self, Word},
};

use super::{export::uncalibrated_model, network::StudentNetwork, setup::StudentSetup};
use crate::{error::Result, train::sample::Sample};

/// The judge of the rereading reward. It does not train, so it cannot agree on a convention with RATS.
pub struct Rereader {
    judge: Model,
    /// The weight of the judge's loss in the reward.
    weight: f32,
}

impl Rereader {
    /// The judge is the student as its model file would hold it, because that one multiplies in int8.
    pub fn new(setup: &StudentSetup, student: &StudentNetwork, weight: f32) -> Result<Self> {
        let file = uncalibrated_model(setup, &student.valid()).to_bytes();
        Ok(Self { judge: Model::from_bytes(file, &Device::flex())?, weight })
    }

    /// Adds the judge's loss under each mask to the student's, which lowers that mask's reward. Returns the
    /// mean of the judge's losses.
    pub fn add_to(
        &self,
        episodes: &mut Episodes,
        objective: &Objective,
        batch: &PolarityBatch,
        samples: &[Sample],
    ) -> Result<f32> {
        let words = Vec::from_iter(samples.iter().map(|sample| text::words(&sample.text)));
        let sentences = (batch.aspects.aspects_of_masks(episodes.masks.len()))
            .map(|aspect| &words[batch.aspects.sentences[aspect]][..]);
        let logits = polarities_of_kept_words(&self.judge, sentences.zip(&episodes.masks))?;

        let logits = logits.into_iter().flat_map(|Logits(logits)| logits).collect();
        let logits = matrix(logits, Polarity::ALL.len(), &self.judge.network.encoder.device());
        let losses = values(objective.student_losses(logits, batch).total());
        for (student_loss, loss) in episodes.student_losses.iter_mut().zip(&losses) {
            *student_loss += self.weight * loss;
        }
        Ok(losses.iter().sum::<f32>() / losses.len() as f32)
    }
}

/// The polarity of the words that each mask keeps of its sentence. With none kept, all three are equally likely.
fn polarities_of_kept_words<'a>(
    judge: &Model,
    masked_sentences: impl Iterator<Item = (&'a [Word], &'a Mask)>,
) -> Result<Vec<Logits>> {
    let mut texts = Vec::new();
    for (words, mask) in masked_sentences {
        let kept = Vec::from_iter(mask.kept().map(|word| words[word].clone()));
        texts.push((!kept.is_empty()).then(|| judge.vocabulary.pieces(&kept)).transpose()?);
    }
    // The masks of a sentence often keep the same words, and those are read once.
    let distinct = Vec::from_iter(texts.iter().flatten().collect::<HashSet<_>>());
    let logits = in_batches(&judge.network.encoder.device(), &distinct, |_, texts| polarities(judge, texts));
    let by_text: HashMap<_, _> = distinct.into_iter().zip(logits).collect();
    Ok(texts.iter().map(|text| text.as_ref().map_or_default(|text| by_text[text])).collect())
}

/// The polarity of each text as a whole. The mean of its words takes the place of an aspect, so the judge
/// cannot pick out the right words for a mask that keeps two opinions.
fn polarities(judge: &Model, texts: &[&Pieces]) -> Vec<Logits> {
    let word_states = word_states(&judge.network.encoder.forward(&judge.vocabulary, texts), texts);
    let batch =
        AspectBatch { vectors: word_states.means(), word_states, sentences: (0..texts.len()).collect() };
    let masks = Vec::from_iter(batch.sentence_lengths().map(Mask::full));
    read_logits(judge.network.heads.classifier.logits(&batch, &masks))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Backend, load_model};

    #[test]
    fn a_dropped_word_does_not_reach_the_judge() {
        let judge = load_model(None, Backend::Cpu).unwrap();
        let [negated, plain] = ["The soup was not good", "The soup was good"].map(text::words);
        let [all, without_not, none] =
            [[1, 1, 1, 1, 1], [1, 1, 1, 0, 1], [0; 5]].map(|mask| Mask(mask.map(|kept| kept == 1).into()));
        let cases = [(&negated, &all), (&negated, &none), (&negated, &without_not), (&plain, &Mask::full(4))];
        let cases = cases.into_iter().map(|(words, mask)| (&words[..], mask));

        let logits = polarities_of_kept_words(&judge, cases).unwrap();
        let likeliest = [0, 2].map(|case| logits[case].softened(1.0).best());
        assert_eq!(likeliest, [Polarity::Negative, Polarity::Positive]);
        assert_eq!([logits[1], logits[2]], [Logits([0.0; 3]), logits[3]]);
    }
}
