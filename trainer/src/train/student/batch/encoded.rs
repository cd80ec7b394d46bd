//! The sentences of a step, after the encoder.

use fastrand::Rng;
use polyaspect_model::{packed::Packed, rtcld::PolarityBatch};

use super::{
    sentences::Batch,
    whole_model::{DetectionBatch, WholeModelBatch},
};
use crate::{
    error::Result,
    recipe::{Input, Task},
    train::student::{
        network::StudentNetwork,
        questions::{CategoryQuestion, encode_questions},
        setup::StudentSetup,
    },
};

/// What the heads read in one step.
pub struct EncodedBatch {
    /// The state of each word of each sentence, for TAN and for the adversaries.
    pub word_states: Packed,
    /// The aspects that have a polarity, if the run learns polarities and the batch has any.
    pub polarities: Option<PolarityBatch>,
    /// What the detector learns from, if the run trains the whole model.
    pub detection: Option<DetectionBatch>,
}

impl Batch<'_> {
    /// Runs the encoder on whatever the recipe's task needs.
    pub fn encode(
        &self,
        setup: &StudentSetup,
        network: &StudentNetwork,
        random: &mut Rng,
    ) -> Result<EncodedBatch> {
        Ok(match setup.run.recipe.task {
            Task::Terms => {
                let word_states = setup.encode_words(&network.encoder, &self.pieces());
                EncodedBatch { word_states, polarities: None, detection: None }
            }
            Task::Polarity => self.encode_for_polarity(setup, network, random),
            Task::All | Task::Parser => {
                let whole = WholeModelBatch::encode(self, setup, network, random)?;
                let detection = Some(whole.detection());
                EncodedBatch { polarities: whole.polarities(), detection, word_states: whole.word_states }
            }
        })
    }

    /// RTCLD alone is asked only about categories, each by one of its names.
    fn encode_for_polarity(
        &self,
        setup: &StudentSetup,
        network: &StudentNetwork,
        random: &mut Rng,
    ) -> EncodedBatch {
        let input = setup.run.recipe.rtcld.input;
        let mut questions = Vec::new();
        let mut targets = Vec::new();
        for (text, sample) in self.samples.iter().enumerate() {
            for (category, target) in sample.category_targets() {
                let names = &setup.names[category];
                let name = if input == Input::Pair { 0 } else { random.usize(..names.len()) };
                questions.push(CategoryQuestion { text, names: &names[name..=name] });
                targets.push(target);
            }
        }
        let texts = self.pieces();
        let mut aspects =
            encode_questions(input, &setup.backbone.frozen, &network.encoder, &texts, &questions);

        // Pairs hold no sentence by itself, so an adversary needs a second pass. Nothing else reads these states.
        let word_states = if input == Input::Pair && network.translation.is_some() {
            setup.encode_words(&network.encoder, &texts)
        } else {
            aspects.word_states.clone()
        };
        // The classifier need not project the words of the unlabelled sentences, which come last.
        let with_aspects = aspects.sentences.iter().max().map_or(0, |last| last + 1);
        aspects.word_states = aspects.word_states.select(0..with_aspects);
        EncodedBatch { word_states, polarities: Some(PolarityBatch { aspects, targets }), detection: None }
    }
}
