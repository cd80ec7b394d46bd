//! Which aspects of a sentence are to be judged: its terms, the categories that it discusses, and those
//! that the caller named.

use std::{cell::LazyCell, ops::Range};

use burn::tensor::Tensor;
use polyaspect_core::{analysis::DISCUSSED, text::Word};

use super::request::ResolvedRequest;
use crate::{
    additions::{Spelling, pool_close_categories, score_against},
    model::Model,
    packed::{Packed, arg_max, means, values},
    tan::FoundTerm,
};

/// The vector by which an aspect is judged.
pub(super) enum AspectVector {
    /// That of a category or a phrase, by its row among those of all the aspects.
    Row(usize),
    /// The mean of the states of a term's words. This spares a second pass of the encoder.
    Term(Range<usize>),
    /// The same, for words that stand in for a phrase.
    StandIn(Range<usize>),
}

/// An aspect of a sentence that is still to be judged.
pub(super) struct PendingAspect {
    /// A term's text is filled in later, from the input with its original spacing.
    pub aspect: String,
    pub score: f32,
    pub vector: AspectVector,
}

/// A sentence after TAN and the detector.
pub(super) struct Findings<'a> {
    pub asked: &'a ResolvedRequest<'a>,
    pub words: &'a [Word],
    pub domain: usize,
    pub terms: &'a [FoundTerm],
    /// The detector's probability of each category and phrase.
    pub probabilities: &'a [f32],
}

impl Findings<'_> {
    /// The terms, then the detected categories, and then the named aspects.
    pub fn pending(&self, model: &Model) -> Vec<PendingAspect> {
        let mut pending = Vec::new();
        for FoundTerm { words, score } in self.terms {
            let vector = AspectVector::Term(words.clone());
            pending.push(PendingAspect { aspect: String::new(), score: *score, vector });
        }

        let scores = self.scores(model);
        let by_row = |aspect: &String, row: usize| PendingAspect {
            aspect: aspect.clone(),
            score: scores[row],
            vector: AspectVector::Row(row),
        };
        if self.asked.detects_categories() {
            let threshold = self.asked.request.threshold.unwrap_or(DISCUSSED);
            let detected =
                model.labels.domains[self.domain].categories.iter().filter(|&&row| scores[row] >= threshold);
            pending.extend(detected.map(|&row| by_row(&model.labels.categories[row], row)));
        }
        let spelling = LazyCell::new(|| Spelling::of(self.words));
        for named in &self.asked.named {
            let phrase = named.spelling.as_ref().filter(|_| self.asked.is_coherent(model));
            pending.push(
                match phrase.and_then(|phrase| spelling.find(phrase)).map(|words| self.with_its_term(words)) {
                    Some(words) => PendingAspect {
                        aspect: named.name.clone(),
                        score: 1.0,
                        vector: AspectVector::StandIn(words),
                    },
                    None => by_row(&named.name, named.row),
                },
            );
        }
        pending
    }

    /// The score of each category and phrase.
    fn scores(&self, model: &Model) -> Vec<f32> {
        let mut scores = self.probabilities.to_vec();
        if self.asked.request.threshold.is_some() {
            return scores;
        }
        let (categories, phrases) = scores.split_at_mut(model.labels.categories.len());
        let against = |threshold, scores: &mut [f32]| {
            scores.iter_mut().for_each(|score| *score = score_against(threshold, *score));
        };
        match model.config.thresholds.get(self.domain) {
            Some(&threshold) => against(threshold, categories),
            None => pool_close_categories(categories, &model.labels.domains[self.domain].categories),
        }
        if let Some(threshold) = model.config.phrase_threshold {
            against(threshold, phrases);
        }
        scores
    }

    /// In a coherent answer, a phrase that the sentence spells is judged in that place. If the place is
    /// part of a term, the phrase is judged as that term is.
    fn with_its_term(&self, spelt: Range<usize>) -> Range<usize> {
        let holds = |term: &&FoundTerm| term.words.start <= spelt.start && spelt.end <= term.words.end;
        self.terms.iter().find(holds).map_or(spelt.clone(), |term| term.words.clone())
    }
}

/// For each sentence, the category of each of its terms.
pub(super) fn term_categories(
    model: &Model,
    sentences: &[Findings],
    word_states: &Packed,
) -> Vec<Vec<String>> {
    let mut word_rows = Vec::new();
    for (at, sentence) in sentences.iter().enumerate() {
        word_rows.extend(sentence.terms.iter().map(|term| word_states.packing.part(at, &term.words)));
    }
    if word_rows.is_empty() {
        return vec![vec![]; sentences.len()];
    }
    let vectors: Tensor<2> = means(word_states.vectors.clone(), &word_rows);
    let logits = values(model.network.heads.detector.term_logits(vectors, model.category_vectors.clone()));
    let mut by_term = logits.chunks(model.labels.categories.len());

    let mut categories = Vec::new();
    for sentence in sentences {
        let in_domain = &model.labels.domains[sentence.domain].categories;
        // In a coherent answer a term leans towards the categories that its sentence is found to discuss.
        let leaning = |category: usize| match model.config.is_coherent {
            true => f64::from(sentence.probabilities[category]).ln() as f32,
            false => 0.0,
        };
        let likeliest = |logits: &[f32]| {
            let merits =
                Vec::from_iter(in_domain.iter().map(|&category| logits[category] + leaning(category)));
            model.labels.categories[in_domain[arg_max(&merits)]].clone()
        };
        categories.push(by_term.by_ref().take(sentence.terms.len()).map(likeliest).collect());
    }
    categories
}
