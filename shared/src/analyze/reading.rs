//! The heads' pass over a batch of sentences: terms, aspects, masks and polarities.

use std::collections::BTreeMap;

use burn::tensor::Tensor;
use polyaspect_core::{
    text::{Dependency, Word, span_of},
    trace::{Judgement, SentenceTrace},
};

use super::{
    aspects::{AspectVector, Findings, PendingAspect, term_categories},
    request::ResolvedRequest,
};
use crate::{
    additions::JudgedTerms,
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

    let [aspects, _] = aspect_vectors.dims();
    let categories = model.labels.categories.len();
    let probabilities = values(heads.detector.scores(word_states, aspect_vectors.clone(), categories));
    let terms = Vec::from_iter(results.iter().map(|result| found_terms(&result.trace.steps)));
    let findings = Vec::from_iter((0..sentences.len()).map(|at| Findings {
        asked: sentences[at].asked,
        words: &sentences[at].words,
        domain: results[at].domain,
        terms: &terms[at],
        probabilities: &probabilities[at * aspects..][..aspects],
    }));

    let mut pending = Vec::new();
    for (at, categories) in term_categories(model, &findings, word_states).into_iter().enumerate() {
        results[at].term_categories = categories;
        pending.extend(findings[at].pending(model).into_iter().map(|aspect| (at, aspect)));
    }
    for part in pending.chunks(ASPECT_BATCH) {
        for ((sentence, _), judgement) in part.iter().zip(judge(model, part, word_states, aspect_vectors)) {
            results[*sentence].trace.judgements.push(judgement);
        }
    }
    for (result, sentence) in results.iter_mut().zip(sentences) {
        if sentence.asked.is_coherent(model) {
            reconcile(result, sentence.asked, model);
        }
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

/// RATS's mask and the polarity of some aspects, each of which comes after the index of its sentence.
fn judge(
    model: &Model,
    pending: &[(usize, PendingAspect)],
    word_states: &Packed,
    aspect_vectors: &Tensor<2>,
) -> Vec<Judgement> {
    // The vectors that come from the sentences' words are put after those of the categories and phrases.
    let [first_mean_row, _] = aspect_vectors.dims();
    let mut word_rows = Vec::new();
    let mut vector_rows = Vec::new();
    for (sentence, aspect) in pending {
        match &aspect.vector {
            AspectVector::Row(row) => vector_rows.push(*row),
            AspectVector::Term(words) | AspectVector::StandIn(words) => {
                vector_rows.push(first_mean_row + word_rows.len());
                word_rows.push(word_states.packing.part(*sentence, words));
            }
        }
    }
    let mut vectors = vec![aspect_vectors.clone()];
    if !word_rows.is_empty() {
        vectors.push(means(word_states.vectors.clone(), &word_rows));
    }
    let batch = AspectBatch {
        word_states: word_states.clone(),
        vectors: rows(Tensor::cat(vectors, 0), vector_rows),
        sentences: pending.iter().map(|(sentence, _)| *sentence).collect(),
    };

    let predictions = model.network.heads.student(&batch).predict(&batch);
    let mut judgements = Vec::new();
    for ((_, pending), Prediction { keep_probabilities, mask, logits }) in pending.iter().zip(predictions) {
        let (term, stand_in) = match &pending.vector {
            AspectVector::Row(_) => (None, None),
            AspectVector::Term(words) => (Some(words.clone()), None),
            AspectVector::StandIn(words) => (None, Some(words.clone())),
        };
        let aspect = pending.aspect.clone();
        let score = pending.score;
        judgements.push(Judgement {
            aspect,
            term,
            stand_in,
            score,
            keep_probabilities,
            kept: mask.0,
            logits,
        });
    }
    judgements
}

/// Makes the categories of a sentence agree with its terms.
fn reconcile(
    SentenceResult { trace, term_categories, .. }: &mut SentenceResult,
    asked: &ResolvedRequest,
    model: &Model,
) {
    let named = trace.judgements.split_off(trace.judgements.len() - asked.named.len());
    let detected = trace.judgements.split_off(term_categories.len());
    let terms =
        JudgedTerms(trace.judgements.iter().zip(term_categories.iter().map(String::as_str)).collect());

    let mut aspects = if asked.detects_categories() { terms.reconcile_detected(&detected) } else { vec![] };
    for (judged, named) in named.into_iter().zip(&asked.named) {
        aspects.push(match model.labels.categories.get(named.row) {
            Some(category) => terms.reconcile_named(judged, category),
            None => judged,
        });
    }
    trace.judgements.extend(aspects);
}
