//! Teaches the heads free phrases: a few terms and names of each batch are encoded alone, as a
//! caller's phrase is.

use fastrand::Rng;
use polyaspect_model::{additions::DetectionLabel, analysis::DISCUSSED};

use crate::train::{
    dataset::{Inventory, Subject},
    sample::Sample,
};

/// The chance that a category's name is used as a phrase, if categories have learned vectors. Otherwise
/// the heads see the names in every step anyway.
const NAME_CHANCE: f32 = 0.12;
/// The chance that a label is used as a phrase, if the recipe does not map it to a category.
const LABEL_CHANCE: f32 = 0.3;

/// Words that stand for a term or a category of one sentence of a batch.
pub struct Phrase {
    pub sentence: usize,
    pub subject: Subject,
    pub wording: String,
    /// If the phrase is a term, the category of that term.
    category: Option<usize>,
}

impl Phrase {
    pub fn draw(
        samples: &[Sample],
        inventory: &Inventory,
        learned_categories: bool,
        term_chance: f32,
        random: &mut Rng,
    ) -> Vec<Self> {
        let mut phrases = Vec::new();
        for (sentence, sample) in samples.iter().enumerate() {
            for (number, term) in sample.terms.iter().flatten().enumerate() {
                let wording = match &term.english {
                    Some(english) if random.bool() => english.clone(),
                    _ => term.span.of(&sample.text),
                };
                if random.f32() < term_chance {
                    phrases.push(Self {
                        sentence,
                        subject: Subject::Term(number),
                        wording,
                        category: term.category,
                    });
                }
            }
            for (aspect, _) in sample.category_targets() {
                let is_category = aspect < inventory.labels.categories.len();
                let chance = match (is_category, learned_categories) {
                    (false, _) => LABEL_CHANCE,
                    (true, true) => NAME_CHANCE,
                    (true, false) => 0.0,
                };
                // Most callers name aspects in English. Those names come first, and squaring favours them.
                let names = &inventory.names[aspect];
                let wording = names[(random.f32().powi(2) * names.len() as f32) as usize].clone();
                if random.f32() < chance {
                    phrases.push(Self {
                        sentence,
                        subject: Subject::Category(aspect),
                        wording,
                        category: None,
                    });
                }
            }
        }
        phrases
    }

    /// Whether each sentence of the batch discusses the phrase. Those that do share a weight of 1, so
    /// that common and rare phrases get the same odds.
    pub fn labels(
        &self,
        samples: &[Sample],
        inventory: &Inventory,
        doubtful_weight: f32,
    ) -> Vec<DetectionLabel> {
        let wording = self.wording.to_lowercase();
        let aspects_of_this_name: Vec<_> =
            (0..inventory.names.len()).filter(|&aspect| inventory.names[aspect].contains(&wording)).collect();

        let mut labels = Vec::new();
        for (sentence, sample) in samples.iter().enumerate() {
            let discusses = |aspect: &usize| sample.discusses(*aspect) >= Some(DISCUSSED);
            let is_one_of_its_terms = sample.terms.iter().flatten().any(|term| {
                let as_written = term.span.of(&sample.text);
                term.english.iter().chain([&as_written]).any(|spelling| spelling.to_lowercase() == wording)
            });
            // A name is discussed wherever an aspect of that name is, and a term only where it stands.
            if sentence == self.sentence || is_one_of_its_terms || aspects_of_this_name.iter().any(discusses)
            {
                labels.push(DetectionLabel { probability: 1.0, weight: 1.0 });
            } else if sample.aspects.is_none() || sample.text.to_lowercase().contains(&wording) {
                labels.push(DetectionLabel::default());
            } else {
                let in_domain = &inventory.labels.domains[sample.domain].categories;
                let is_surely_absent = if aspects_of_this_name.is_empty() {
                    !self.category.as_ref().is_some_and(discusses)
                } else {
                    aspects_of_this_name.iter().any(|aspect| in_domain.contains(aspect))
                };
                let weight = if is_surely_absent { 1.0 } else { doubtful_weight };
                labels.push(DetectionLabel { probability: 0.0, weight });
            }
        }
        let present: f32 = labels.iter().map(|label| label.probability).sum();
        for label in labels.iter_mut().filter(|label| label.probability > 0.0) {
            label.weight /= present;
        }
        labels
    }
}
