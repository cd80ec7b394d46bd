//! Splits texts into sentences, reads those in batches of similar length, and settles each text's domain.

use std::collections::{BTreeMap, btree_map::Entry};

use burn::tensor::Tensor;
use polyaspect_core::{
    analysis::Analysis,
    domain::{TextSample, common_domain},
    recording::Recording,
    text,
};
use rayon::prelude::*;

use super::{
    answer::assemble,
    reading::{Sentence, SentenceResult, likeliest_domain, read_sentences},
    request::{NamedAspect, Request, ResolvedRequest},
};
use crate::{
    additions::Spelling,
    encoder::{batches_by_length, in_order},
    error::Result,
    model::Model,
    ops::is_cpu,
};

/// Free phrases are encoded this many at a time.
const PHRASE_BATCH: usize = 64;

/// A request's text, split into sentences.
struct SplitText<'a> {
    sentences: Vec<Sentence<'a>>,
    domain: Option<usize>,
    /// The spans of the sentences in a script that the model lacks.
    unreadable: Vec<[usize; 2]>,
}

impl Model {
    /// Analyses each text, on the threads of the current rayon pool.
    pub fn analyze(&self, requests: &[Request]) -> Result<Vec<Analysis>> {
        pollster::block_on(self.analyze_async(requests))
    }

    /// The same as [`Model::analyze`], for a browser, where a thread may not wait for a GPU.
    pub async fn analyze_async(&self, requests: &[Request<'_>]) -> Result<Vec<Analysis>> {
        let (aspect_vectors, requests) = self.resolve_aspects(requests).await?;
        let mut texts: Vec<_> =
            requests.par_iter().map(|request| self.split(request)).collect::<Result<_>>()?;
        let sentences: Vec<_> = texts.iter().flat_map(|text| &text.sentences).collect();
        let mut results = self.read_all(&sentences, &aspect_vectors).await?;

        // Each sentence was read in the domain that is likeliest for it alone. The few that disagree with
        // their whole text are read again, which is cheaper than holding the states of a long review.
        let mut first = 0;
        let mut places = Vec::new();
        let mut disagreeing = Vec::new();
        for text in &mut texts {
            let range = first..first + text.sentences.len();
            first = range.end;
            text.domain = text.domain.or_else(|| likeliest_domain(&results[range.clone()]));
            for (sentence, place) in text.sentences.iter_mut().zip(range) {
                sentence.domain = text.domain;
                if Some(results[place].domain) != text.domain {
                    places.push(place);
                    disagreeing.push(&*sentence);
                }
            }
        }
        for (place, result) in places.into_iter().zip(self.read_all(&disagreeing, &aspect_vectors).await?) {
            results[place] = result;
        }

        let mut results = results.into_iter();
        let mut analyses = Vec::new();
        for (request, text) in requests.iter().zip(texts) {
            let of_text = results.by_ref().take(text.sentences.len()).collect();
            analyses.push(Analysis {
                domain: text.domain.map(|domain| self.labels.domains[domain].name.clone()),
                unreadable: text.unreadable,
                ..assemble(request, of_text, self.config.calibration)
            });
        }
        Ok(analyses)
    }

    /// The domain on which the texts of a file agree, if they do.
    pub fn common_domain(&self, sample: TextSample) -> Result<Option<String>> {
        if self.labels.domains.len() == 1 {
            return Ok(None);
        }
        let texts = sample.into_texts();
        let requests = texts.iter().map(|text| Request { text, trace: true, ..Request::default() });
        Ok(common_domain(&self.analyze(&Vec::from_iter(requests))?))
    }

    /// The model's answers to the examples that its file holds.
    pub fn record(&self) -> Result<Recording> {
        let mut texts = Vec::from_iter(self.teacher_records.iter().map(|record| &record.pair.translation));
        texts.dedup();
        let requests =
            Vec::from_iter(texts.into_iter().map(|text| Request { text, trace: true, ..Request::default() }));
        Ok(Recording { about: self.about(), analyses: self.analyze(&requests)? })
    }

    /// Returns the vectors of the categories followed by those of the free phrases, which are encoded
    /// alone. Each request gets the rows of the aspects that it names.
    async fn resolve_aspects<'a>(
        &self,
        requests: &'a [Request<'a>],
    ) -> Result<(Tensor<2>, Vec<ResolvedRequest<'a>>)> {
        let mut known_phrases = BTreeMap::new();
        let mut phrases = Vec::new();
        let mut resolved = Vec::new();
        for request in requests {
            let mut named: Vec<NamedAspect> = Vec::new();
            for name in request.aspects {
                if named.iter().any(|earlier| earlier.name == *name) {
                    continue;
                }
                named.push(match (self.labels.category(name), known_phrases.entry(name)) {
                    (Some(row), _) => NamedAspect { name: name.clone(), row, spelling: None },
                    (None, Entry::Occupied(known)) => NamedAspect::clone(known.get()),
                    (None, Entry::Vacant(place)) => {
                        let row = self.labels.categories.len() + phrases.len();
                        phrases.push(self.phrase(name)?);
                        let spelling = Some(Spelling::of(&text::words(name)));
                        place.insert(NamedAspect { name: name.clone(), row, spelling }).clone()
                    }
                });
            }
            resolved.push(ResolvedRequest { request, named });
        }

        let mut vectors = vec![self.category_vectors.clone()];
        for batch in phrases.chunks(PHRASE_BATCH) {
            let (word_states, _) = self.encode(&Vec::from_iter(batch)).await?;
            vectors.push(word_states.means());
        }
        Ok((Tensor::cat(vectors, 0), resolved))
    }

    fn split<'a>(&self, asked: &'a ResolvedRequest) -> Result<SplitText<'a>> {
        let domain = self.named_domain(asked.request.domain)?;
        let sentence =
            |words: Vec<_>| Ok(Sentence { pieces: self.vocabulary.pieces(&words)?, words, asked, domain });
        let all: Vec<_> =
            text::sentences(asked.request.text).into_par_iter().map(sentence).collect::<Result<_>>()?;
        let (sentences, unreadable): (_, Vec<_>) =
            all.into_iter().partition(|sentence| self.vocabulary.can_read(&sentence.words, &sentence.pieces));
        let spans = unreadable.iter().map(|sentence| text::span_of(&sentence.words));
        Ok(SplitText { sentences, domain, unreadable: spans.map(|span| [span.start, span.end]).collect() })
    }

    async fn read_all(
        &self,
        sentences: &[&Sentence<'_>],
        aspect_vectors: &Tensor<2>,
    ) -> Result<Vec<SentenceResult>> {
        let read = async |batch: &Vec<usize>| -> Result<Vec<_>> {
            let members: Vec<_> = batch.iter().map(|&at| sentences[at]).collect();
            let pieces: Vec<_> = members.iter().map(|sentence| &sentence.pieces).collect();
            let (word_states, trees) = self.encode(&pieces).await?;
            Ok(read_sentences(self, &members, &word_states, &trees, aspect_vectors))
        };
        let batches = batches_by_length(sentences.iter().map(|sentence| &sentence.pieces));
        let mut results = Vec::new();
        if is_cpu(&self.network.encoder.device()) {
            // Each batch runs on one core, from the encoder to the masks.
            let in_parallel = batches.par_iter().with_max_len(1);
            results = in_parallel.map(|batch| pollster::block_on(read(batch))).collect::<Result<_>>()?;
        } else {
            for batch in &batches {
                results.push(read(batch).await?);
            }
        }
        Ok(in_order(&batches, results))
    }
}
