//! The heads' pass over a batch of sentences: terms, aspects, masks and polarities.

use std::{collections::BTreeMap, ops::Range};

use burn::tensor::Tensor;
use polyaspect_core::{
    analysis::DISCUSSED,
    text::{Dependency, Word, span_of},
    trace::{Judgement, SentenceTrace},
};

use super::request::ResolvedRequest;
use crate::{
    additions::pool_close_categories,
    encoder::Pieces,
    model::Model,
    packed::{Packed, arg_max, means, rows, values},
    parser::Tree,
    rtcld::{AspectBatch, Prediction},
    tan::found_terms,
};

/// Aspects are judged this many at a time, so that naming very many costs time and not memory.
const ASPECT_BATCH: usize = 256;

/// A sentence waiting to be read.
pub(super) struct Sentence<'a> {
    pub words: Vec<Word>,
    pub pieces: Pieces,
    pub asked: &'a ResolvedRequest<'a>,
    /// With none, the sentence is read in the domain that is likeliest for it.
    pub domain: Option<usize>,
}

/// What the heads made of a sentence.
pub(super) struct SentenceResult {
    pub trace: SentenceTrace,
    /// The category of each term. The trace's judgements start with those terms.
    pub term_categories: Vec<String>,
    /// The domain whose categories the sentence was given.
    pub domain: usize,
    domain_logits: Vec<f32>,
}

/// The domain of a text, for which each of its sentences is independent evidence.
pub(super) fn likeliest_domain(sentences: &[SentenceResult]) -> Option<usize> {
    let domains = sentences.first()?.domain_logits.len();
    let total = |domain: usize| sentences.iter().map(|sentence| sentence.domain_logits[domain]).sum();
    Some(arg_max(&Vec::from_iter((0..domains).map(total))))
}

/// An aspect of a sentence that is still to be judged.
struct PendingAspect {
    sentence: usize,
    aspect: String,
    term: Option<Range<usize>>,
    score: f32,
    /// The row of its vector, among those of the aspects followed by those of the terms.
    row: usize,
}

/// Runs every head on some encoded sentences. `aspect_vectors` starts with the categories' vectors.
pub(super) fn read_sentences(
    model: &Model,
    sentences: &[&Sentence],
    word_states: &Packed,
    trees: &[Tree],
    aspect_vectors: &Tensor<2>,
) -> Vec<SentenceResult> {
    let heads = &model.network.heads;
    let has_trace = sentences.iter().any(|sentence| sentence.asked.request.trace);
    let steps = heads.tan.decode(word_states, trees, has_trace);
    let domain_logits = heads.domain_logits(word_states).map_or(vec![0.0; sentences.len()], values);
    let domain_logits = domain_logits.chunks(model.labels.domains.len());

    let mut results = Vec::new();
    for ((sentence, steps), domain_logits) in sentences.iter().zip(steps).zip(domain_logits) {
        let words = sentence.words.clone();
        let domains = if has_trace { domain_probabilities(model, domain_logits) } else { BTreeMap::new() };
        results.push(SentenceResult {
            trace: SentenceTrace { span: span_of(&words), words, domains, steps, judgements: vec![] },
            term_categories: vec![],
            domain: sentence.domain.unwrap_or_else(|| arg_max(domain_logits)),
            domain_logits: domain_logits.into(),
        });
    }
    for (result, tree) in results.iter_mut().zip(trees) {
        for (word, arc) in result.trace.words.iter_mut().zip(tree) {
            word.dependency = Some(Dependency { head: arc.head, relation: arc.relation.name().into() });
        }
    }

    let [first_term_row, _] = aspect_vectors.dims();
    let (mut pending, term_vectors) = categorise_terms(model, &mut results, word_states, first_term_row);
    pending.extend(detect_aspects(model, sentences, &results, word_states, aspect_vectors));
    let vectors = Tensor::cat([aspect_vectors.clone()].into_iter().chain(term_vectors).collect(), 0);
    while !pending.is_empty() {
        let part = pending.drain(..pending.len().min(ASPECT_BATCH)).collect();
        judge(model, part, word_states, &vectors, &mut results);
    }
    results
}

fn domain_probabilities(model: &Model, logits: &[f32]) -> BTreeMap<String, f32> {
    // The exponential is taken in f64, because in f32 its last bit differs between platforms.
    let probability =
        |logit: f32| logits.iter().map(|other| f64::from(other - logit).exp() as f32).sum::<f32>().recip();
    let domains = model.labels.domains.iter().zip(logits);
    domains.map(|(domain, &logit)| (domain.name.clone(), probability(logit))).collect()
}

/// Gives each of TAN's terms a category, and returns the terms with their vectors. A term's vector is
/// the mean of its words' states in the sentence, which spares a second pass of the encoder.
fn categorise_terms(
    model: &Model,
    results: &mut [SentenceResult],
    word_states: &Packed,
    first_row: usize,
) -> (Vec<PendingAspect>, Option<Tensor<2>>) {
    let mut found = Vec::new();
    for (sentence, result) in results.iter().enumerate() {
        found.extend(found_terms(&result.trace.steps).into_iter().map(|term| (sentence, term)));
    }
    if found.is_empty() {
        return (vec![], None);
    }
    let word_rows: Vec<_> =
        found.iter().map(|(sentence, term)| word_states.packing.part(*sentence, &term.words)).collect();
    let vectors = means(word_states.vectors.clone(), &word_rows);
    let categories = &model.labels.categories;
    let logits =
        values(model.network.heads.detector.term_logits(vectors.clone(), model.category_vectors.clone()));

    let mut pending = Vec::new();
    for ((sentence, term), logits) in found.into_iter().zip(logits.chunks(categories.len())) {
        let in_domain = &model.labels.domains[results[sentence].domain].categories;
        let best = in_domain[arg_max(&Vec::from_iter(in_domain.iter().map(|&category| logits[category])))];
        results[sentence].term_categories.push(categories[best].clone());
        pending.push(PendingAspect {
            sentence,
            // The term's text is filled in later, from the input with its original spacing.
            aspect: String::new(),
            term: Some(term.words),
            score: term.score,
            row: first_row + pending.len(),
        });
    }
    (pending, Some(vectors))
}

/// The detected categories, and then the named aspects, of each sentence.
fn detect_aspects(
    model: &Model,
    sentences: &[&Sentence],
    results: &[SentenceResult],
    word_states: &Packed,
    aspect_vectors: &Tensor<2>,
) -> Vec<PendingAspect> {
    let labels = &model.labels;
    let [aspects, _] = aspect_vectors.dims();
    let detector = &model.network.heads.detector;
    let mut scores = values(detector.scores(word_states, aspect_vectors.clone(), labels.categories.len()));

    let mut pending = Vec::new();
    for (sentence, scores) in scores.chunks_mut(aspects).enumerate() {
        let asked = sentences[sentence].asked;
        let in_domain = &labels.domains[results[sentence].domain].categories;
        if asked.request.threshold.is_none() {
            pool_close_categories(scores, in_domain);
        }
        let threshold = asked.request.threshold.unwrap_or(DISCUSSED);
        let detected = (in_domain.iter())
            .filter(|&&row| asked.detects_categories() && scores[row] >= threshold)
            .map(|&row| (labels.categories[row].clone(), row));
        for (aspect, row) in detected.chain(asked.named.iter().cloned()) {
            pending.push(PendingAspect { sentence, aspect, term: None, score: scores[row], row });
        }
    }
    pending
}

/// Adds RATS's mask and the polarity of each aspect to the trace of its sentence.
fn judge(
    model: &Model,
    pending: Vec<PendingAspect>,
    word_states: &Packed,
    vectors: &Tensor<2>,
    results: &mut [SentenceResult],
) {
    let batch = AspectBatch {
        word_states: word_states.clone(),
        vectors: rows(vectors.clone(), pending.iter().map(|aspect| aspect.row)),
        sentences: pending.iter().map(|aspect| aspect.sentence).collect(),
    };
    let predictions = model.network.heads.student(&batch).predict(&batch);
    for (pending, Prediction { keep_probabilities, mask, logits }) in pending.into_iter().zip(predictions) {
        let PendingAspect { sentence, aspect, term, score, .. } = pending;
        let judgement = Judgement { aspect, term, score, keep_probabilities, kept: mask.0, logits };
        results[sentence].trace.judgements.push(judgement);
    }
}
