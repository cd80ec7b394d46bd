//! The sentences of a step, before the encoder.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use polyaspect_model::{
    adversary::{Adversary, Discriminator},
    encoder::{Pieces, word_states},
    metrics::Share,
    packed::Packed,
    tan::TermLabels,
    text,
};
use rayon::prelude::*;

use crate::{
    error::{Error, Result},
    train::{
        augmentation::{Joiner, vary},
        sample::{Sample, TextOrigin},
        student::{network::StudentNetwork, setup::StudentSetup},
    },
};

/// The samples that batches are drawn from.
pub struct TrainingData<'a> {
    pub samples: &'a [Sample],
    /// The pieces of each sample.
    pub pieces: Vec<Pieces>,
    joiner: Joiner<'a>,
    /// The domain and the language of each native sample. A discriminator compares native text only with
    /// text of these kinds, because it would otherwise learn to tell the domains or the languages apart.
    native_kinds: BTreeSet<(usize, usize)>,
    /// The weight of the label of a sample's domain, by its language and that domain.
    domain_weights: BTreeMap<(usize, usize), f32>,
}

/// Weights under which all the domains of a language count the same. Most Spanish samples may be about
/// restaurants, and a student must not learn to tell the domain by the language. So a language that has
/// only one domain teaches none.
fn domain_weights(samples: &[Sample]) -> BTreeMap<(usize, usize), f32> {
    let mut by_language = BTreeMap::<_, BTreeMap<_, f32>>::new();
    for sample in samples {
        *by_language.entry(sample.language).or_default().entry(sample.domain).or_default() += 1.0;
    }
    let mut weights = BTreeMap::new();
    for (language, counts) in by_language {
        let mean = counts.values().sum::<f32>() / counts.len() as f32;
        for (&domain, count) in &counts {
            weights.insert((language, domain), if counts.len() > 1 { mean / count } else { 0.0 });
        }
    }
    weights
}

impl<'a> TrainingData<'a> {
    pub fn new(setup: &StudentSetup, samples: &'a [Sample]) -> Result<Self> {
        let frozen = &setup.backbone.frozen;
        let pieces: Vec<_> =
            samples.par_iter().map(|sample| frozen.pieces(&sample.text)).collect::<Result<_>>()?;

        let mut readable_by_language = BTreeMap::<_, Share>::new();
        for (sample, pieces) in samples.iter().zip(&pieces) {
            let is_readable = frozen.vocabulary.can_read(&text::words(&sample.text), pieces);
            readable_by_language.entry(sample.language).or_default().add(is_readable);
        }
        if readable_by_language.values().any(|readable| readable.percent < 50.0) {
            return Err(Error::Recipe(
                "the student's vocabulary lacks the script of one of the languages: \
                 start from an encoder that has it, and check vocabulary.scripts"
                    .into(),
            ));
        }

        let native = samples.iter().filter(|sample| sample.is_native());
        let native_kinds = native.map(|sample| (sample.domain, sample.language)).collect();
        let joiner = Joiner::new(setup.run.recipe.joining(), samples);
        Ok(Self { samples, pieces, joiner, native_kinds, domain_weights: domain_weights(samples) })
    }
}

/// The sentences of one step: some samples, followed by some unlabelled sentences.
pub struct Batch<'a> {
    pub samples: Vec<Sample>,
    sample_pieces: Vec<Pieces>,
    unlabelled: Vec<&'a Pieces>,
    data: &'a TrainingData<'a>,
}

impl<'a> Batch<'a> {
    /// Takes these samples, each by chance joined and varied as the recipe says, and adds unlabelled
    /// sentences at random.
    pub fn draw(
        setup: &'a StudentSetup,
        data: &'a TrainingData,
        examples: &[usize],
        random: &mut Rng,
    ) -> Result<Self> {
        let recipe = &setup.run.recipe;
        let mut samples = Vec::new();
        let mut sample_pieces = Vec::new();
        for &at in examples {
            let sample = data.joiner.maybe_join(&data.samples[at], random);
            let sample = vary(sample, &recipe.variation, random);
            sample_pieces.push(match sample.origin {
                TextOrigin::Augmented => setup.backbone.frozen.pieces(&sample.text)?,
                _ => data.pieces[at].clone(),
            });
            samples.push(sample);
        }
        let count = recipe.unlabelled.as_ref().and_then(|unlabelled| unlabelled.batch_size);
        let count = count.unwrap_or(recipe.student.batch_size);
        let unlabelled = (0..count).filter_map(|_| random.choice(&setup.unlabelled_train)).collect();
        Ok(Self { samples, sample_pieces, unlabelled, data })
    }

    /// The pieces of every sentence.
    pub fn pieces(&self) -> Vec<&Pieces> {
        self.sample_pieces.iter().chain(self.unlabelled.iter().copied()).collect()
    }

    /// The terms of every sentence, where they are known.
    pub fn term_labels(&self) -> Vec<Option<TermLabels>> {
        self.samples.iter().map(Sample::term_labels).chain(self.unlabelled.iter().map(|_| None)).collect()
    }

    /// The domain of each sample, and the weight of that label.
    pub fn domain_labels(&self) -> (Vec<usize>, Vec<f32>) {
        let weight = |sample: &Sample| self.data.domain_weights[&(sample.language, sample.domain)];
        self.samples.iter().map(|sample| (sample.domain, weight(sample))).unzip()
    }

    /// The word states as the tagger reads them, which tell it whose convention their terms follow.
    pub fn with_conventions(&self, network: &StudentNetwork, word_states: &Packed) -> Packed {
        let Some(conventions) = &network.conventions else { return word_states.clone() };
        let of_samples = self.samples.iter().map(|sample| sample.convention);
        conventions
            .add_to(word_states, &Vec::from_iter(of_samples.chain(self.unlabelled.iter().map(|_| None))))
    }

    /// The embedding of each word of the samples, before any layer of the encoder gives it context.
    pub fn word_embeddings(&self, setup: &StudentSetup, network: &StudentNetwork) -> Packed {
        let texts = Vec::from_iter(&self.sample_pieces);
        let embedded = network.encoder.lowest(&setup.backbone.frozen.vocabulary, &texts, 0);
        word_states(&embedded.piece_states(), &texts)
    }

    /// TAN's adversary, which tells the source language from native text in a target language.
    pub fn language_adversary<'n>(&self, network: &'n StudentNetwork) -> Option<Adversary<'n>> {
        self.adversary(network.language.as_ref()?, |sample| {
            sample.language == 0 && self.has_native_text(|domain, _| domain == sample.domain)
        })
    }

    /// RTCLD's adversary, which tells translated from native text.
    pub fn translation_adversary<'n>(&self, network: &'n StudentNetwork) -> Option<Adversary<'n>> {
        self.adversary(network.translation.as_ref()?, |sample| {
            sample.language > 0
                && self.has_native_text(|domain, language| {
                    (domain, language) == (sample.domain, sample.language)
                })
        })
    }

    /// Whether the run has native text of a domain and language that `matches` accepts. If it has no
    /// native samples, then its native text is that of `[unlabelled]`, which is taken to match anything.
    fn has_native_text(&self, matches: impl Fn(usize, usize) -> bool) -> bool {
        self.data.native_kinds.is_empty()
            || self.data.native_kinds.iter().any(|&(domain, language)| matches(domain, language))
    }

    /// `None` if the batch lacks one of the two sides. An augmented sentence is on neither, because a
    /// discriminator could tell it by its form.
    fn adversary<'n>(
        &self,
        discriminator: &'n Discriminator,
        is_compared: impl Fn(&Sample) -> bool,
    ) -> Option<Adversary<'n>> {
        let mut labelled = Vec::new();
        let mut native = Vec::new();
        for (sentence, sample) in self.samples.iter().enumerate() {
            if sample.is_native() {
                native.push(sentence);
            } else if sample.origin != TextOrigin::Augmented && is_compared(sample) {
                labelled.push(sentence);
            }
        }
        native.extend((self.samples.len()..).take(self.unlabelled.len()));
        (!labelled.is_empty() && !native.is_empty()).then_some(Adversary { discriminator, labelled, native })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_domains_of_a_language_count_the_same_and_a_sole_one_not_at_all() {
        let samples = [(0, 0), (0, 0), (0, 0), (0, 0), (0, 1), (1, 0), (1, 0)]
            .map(|(language, domain)| Sample { language, domain, ..Sample::default() });
        assert_eq!(domain_weights(&samples), [((0, 0), 0.625), ((0, 1), 2.5), ((1, 0), 0.0)].into());
    }
}
