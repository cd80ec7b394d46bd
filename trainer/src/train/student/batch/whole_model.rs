//! A batch of the whole model, whose aspects are categories, free phrases and terms.

use std::ops::Range;

use burn::tensor::Tensor;
use fastrand::Rng;
use polyaspect_model::{
    additions::DetectionLabel,
    encoder::word_states,
    packed::{Packed, means, rows},
    rtcld::{AspectBatch, PolarityBatch},
    text,
};

use super::sentences::Batch;
use crate::{
    error::Result,
    recipe::PhraseSettings,
    train::{
        augmentation::Phrase,
        dataset::{Inventory, Subject},
        sample::Sample,
        student::{network::StudentNetwork, setup::StudentSetup},
    },
};

/// The weight of the label that a sentence does not discuss a category of another domain. It is small,
/// because a sentence such as "We loved it" could be of any domain. It is above 0 so that a caller who
/// asks a restaurant's review about `BATTERY#QUALITY` still gets a low score.
const OTHER_DOMAIN_WEIGHT: f32 = 0.03;

/// What the detector learns from in one step.
pub struct DetectionBatch {
    /// The words of the labelled sentences.
    pub word_states: Packed,
    /// `[categories + phrases, width]`
    pub aspects: Tensor<2>,
    /// For each sentence, whether it discusses each of those aspects.
    pub labels: Vec<DetectionLabel>,
    /// The terms whose category is known, if there are any.
    pub terms: Option<CategorisedTerms>,
}

pub struct CategorisedTerms {
    /// `[terms, width]`
    pub vectors: Tensor<2>,
    /// `[categories, width]`
    pub category_vectors: Tensor<2>,
    /// The gold category of each term.
    pub categories: Vec<usize>,
}

/// A term of a batch.
struct BatchTerm {
    sentence: usize,
    /// The index of the term in its sentence.
    number: usize,
    /// The rows of its words among the word states.
    words: Range<usize>,
    category: Option<usize>,
}

/// A batch of the whole model, after the encoder.
pub struct WholeModelBatch<'a> {
    inventory: &'a Inventory,
    settings: &'a PhraseSettings,
    samples: &'a [Sample],
    terms: Vec<BatchTerm>,
    phrases: Vec<Phrase>,
    /// The words of every sentence, unlabelled ones included.
    pub word_states: Packed,
    /// The words of the samples alone.
    sample_states: Packed,
    /// `[categories + phrases + terms, width]`
    aspect_vectors: Tensor<2>,
}

impl<'a> WholeModelBatch<'a> {
    /// Encodes the sentences, a few phrases, and one name of each category unless their vectors are learned.
    pub fn encode(
        batch: &'a Batch,
        setup: &'a StudentSetup,
        network: &StudentNetwork,
        random: &mut Rng,
    ) -> Result<Self> {
        let inventory = &setup.run.dataset.inventory;
        let frozen = &setup.backbone.frozen;
        let samples = &batch.samples;
        let settings = &setup.run.recipe.phrases;
        let phrases =
            Phrase::draw(samples, inventory, network.categories.is_some(), settings.term_chance, random);
        let phrase_pieces =
            phrases.iter().map(|phrase| frozen.pieces(&phrase.wording)).collect::<Result<Vec<_>>>()?;

        let sentences = batch.pieces();
        let mut texts = sentences.clone();
        if network.categories.is_none() {
            texts.extend(setup.category_names().iter().map(|names| &names[random.usize(..names.len())]));
        }
        texts.extend(&phrase_pieces);
        let piece_states = frozen.encode(&network.encoder, &texts);
        let word_states = word_states(&piece_states, &sentences);
        let sample_states = word_states.select(0..samples.len());

        let terms = terms_of(samples, &sample_states);
        let mut vectors = Vec::from_iter(network.categories.as_ref().map(|learned| learned.val()));
        if texts.len() > sentences.len() {
            vectors.push(means(piece_states.vectors, &piece_states.packing.ranges()[sentences.len()..]));
        }
        if !terms.is_empty() {
            let term_rows: Vec<_> = terms.iter().map(|term| term.words.clone()).collect();
            vectors.push(means(sample_states.vectors.clone(), &term_rows));
        }
        let aspect_vectors = Tensor::cat(vectors, 0);
        Ok(Self { inventory, settings, samples, terms, phrases, word_states, sample_states, aspect_vectors })
    }

    fn first_phrase_row(&self) -> usize {
        self.inventory.labels.categories.len()
    }

    fn first_term_row(&self) -> usize {
        self.first_phrase_row() + self.phrases.len()
    }

    pub fn detection(&self) -> DetectionBatch {
        let by_phrase: Vec<_> = self
            .phrases
            .iter()
            .map(|phrase| phrase.labels(self.samples, self.inventory, self.settings.doubtful_weight))
            .collect();
        let mut labels = Vec::new();
        for (sentence, sample) in self.samples.iter().enumerate() {
            let in_domain = &self.inventory.labels.domains[sample.domain].categories;
            for category in 0..self.first_phrase_row() {
                let weight = if in_domain.contains(&category) { 1.0 } else { OTHER_DOMAIN_WEIGHT };
                labels.push(match sample.discusses(category) {
                    Some(probability) => DetectionLabel { probability, weight },
                    None => DetectionLabel::default(),
                });
            }
            labels.extend(by_phrase.iter().map(|by_sentence| by_sentence[sentence]));
        }
        DetectionBatch {
            word_states: self.sample_states.clone(),
            aspects: rows(self.aspect_vectors.clone(), 0..self.first_term_row()),
            labels,
            terms: self.categorised_terms(),
        }
    }

    fn categorised_terms(&self) -> Option<CategorisedTerms> {
        let terms_and_rows = self.terms.iter().zip(self.first_term_row()..);
        let (term_rows, categories): (Vec<_>, Vec<_>) =
            terms_and_rows.filter_map(|(term, row)| Some((row, term.category?))).unzip();
        if categories.is_empty() {
            return None;
        }
        Some(CategorisedTerms {
            vectors: rows(self.aspect_vectors.clone(), term_rows),
            category_vectors: rows(self.aspect_vectors.clone(), 0..self.first_phrase_row()),
            categories,
        })
    }

    /// Every category, term and phrase that has a polarity, with what the student should say of it.
    pub fn polarities(&self) -> Option<PolarityBatch> {
        let mut sentences = Vec::new();
        let mut vector_rows = Vec::new();
        let mut targets = Vec::new();
        for (sentence, sample) in self.samples.iter().enumerate() {
            for &(subject, target) in &sample.targets {
                for row in self.rows_of(sentence, subject) {
                    sentences.push(sentence);
                    vector_rows.push(row);
                    targets.push(target);
                }
            }
        }
        if targets.is_empty() {
            return None;
        }
        let vectors = rows(self.aspect_vectors.clone(), vector_rows);
        Some(PolarityBatch {
            aspects: AspectBatch { word_states: self.sample_states.clone(), vectors, sentences },
            targets,
        })
    }

    /// The rows of the vectors that stand for the subject of a label: its vector as a category or a
    /// term, and its vector as a phrase if it was drawn as one.
    fn rows_of(&self, sentence: usize, subject: Subject) -> impl Iterator<Item = usize> {
        let as_itself = match subject {
            Subject::Category(aspect) => (aspect < self.first_phrase_row()).then_some(aspect),
            Subject::Term(number) => (self.terms.iter())
                .position(|term| term.sentence == sentence && term.number == number)
                .map(|at| self.first_term_row() + at),
        };
        let as_phrase =
            self.phrases.iter().position(|phrase| phrase.sentence == sentence && phrase.subject == subject);
        as_itself.into_iter().chain(as_phrase.map(|at| self.first_phrase_row() + at))
    }
}

/// The samples' terms that cover at least one word.
fn terms_of(samples: &[Sample], sample_states: &Packed) -> Vec<BatchTerm> {
    let mut terms = Vec::new();
    for (sentence, sample) in samples.iter().enumerate() {
        let sentence_words = text::words(&sample.text);
        for (number, term) in sample.terms.iter().flatten().enumerate() {
            let words = sample_states.packing.part(sentence, &text::words_in(&sentence_words, term.span));
            if !words.is_empty() {
                terms.push(BatchTerm { sentence, number, words, category: term.category });
            }
        }
    }
    terms
}
