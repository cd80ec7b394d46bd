//! From texts to their [`Analysis`]: sentences are batched by length, read by the network, and put
//! back together.

mod answer;
mod probe;
mod reading;

use std::collections::BTreeMap;

use burn::tensor::Tensor;
use rayon::prelude::*;

use self::reading::{Reading, Sentence, Wanted, likeliest_domain};
use crate::{
    Error, Model, Result,
    analysis::Analysis,
    encoder::{Pieces, batches_by_length, in_order, word_states},
    labels::aspect_wording,
    model::Network,
    ops::is_cpu,
    packed::{Packed, on_cpu},
    parser::Tree,
    text,
    trace::{About, Recording},
};

/// One text to analyse.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// The text, in any language and of any length.
    pub text: &'a str,
    /// Categories or phrases to judge. With none, the model detects its categories.
    pub aspects: &'a [String],
    /// Whether the detected categories come before the named aspects, and not in their absence only.
    pub also_detect: bool,
    /// The kind of review. With none, the model finds it.
    pub domain: Option<&'a str>,
    /// Whether the answer carries the trace.
    pub trace: bool,
}

/// A request's text, divided.
struct Text<'a> {
    sentences: Vec<Sentence<'a>>,
    domain: Option<usize>,
    unreadable: Vec<[usize; 2]>,
}

impl Model {
    /// Analyses each text, on the threads of the current rayon pool. The future waits only where the encoder is on a GPU.
    pub async fn analyze(&self, requests: &[Request<'_>]) -> Result<Vec<Analysis>> {
        let (aspect_vectors, wanted) = self.resolve_aspects(requests).await?;
        let mut texts: Vec<Text> = requests
            .par_iter()
            .zip(&wanted)
            .map(|(request, wanted)| self.split(request, wanted))
            .collect::<Result<_>>()?;
        let sentences: Vec<_> = texts.iter().flat_map(|text| &text.sentences).collect();
        let mut readings = self.read_all(&sentences, &aspect_vectors).await?;

        // Each sentence was read in its own likeliest domain. The few that differ from their text's
        // are read again, which is cheaper than holding the states of a long review.
        let (mut first, mut strays) = (0, Vec::new());
        for text in &mut texts {
            let own = first..first + text.sentences.len();
            text.domain = text.domain.or_else(|| likeliest_domain(&readings[own.clone()]));
            for (sentence, at) in text.sentences.iter_mut().zip(own.clone()) {
                sentence.domain = text.domain;
                strays.extend((Some(readings[at].domain) != text.domain).then_some((at, &*sentence)));
            }
            first = own.end;
        }
        let (places, strays): (Vec<_>, Vec<_>) = strays.into_iter().unzip();
        for (at, reading) in places.into_iter().zip(self.read_all(&strays, &aspect_vectors).await?) {
            readings[at] = reading;
        }

        let mut readings = readings.into_iter();
        let assemble = |((request, wanted), text): (_, Text)| {
            let own = readings.by_ref().take(text.sentences.len()).collect();
            Analysis {
                domain: text.domain.map(|domain| self.labels.domains[domain].name.clone()),
                unreadable: text.unreadable,
                ..answer::assemble(request, wanted, own, self.config.calibration)
            }
        };
        Ok(requests.iter().zip(&wanted).zip(texts).map(assemble).collect())
    }

    /// The index of a domain, or an error that lists the model's own.
    pub fn domain(&self, name: &str) -> Result<usize> {
        self.labels.domain(name).ok_or_else(|| {
            let known: Vec<_> =
                self.labels.domains.iter().map(|domain| format!("`{}`", domain.name)).collect();
            Error::UnknownDomain { name: name.into(), known: known.join(", ") }
        })
    }

    fn split<'a>(&self, request: &Request, wanted: &'a Wanted) -> Result<Text<'a>> {
        let domain = request.domain.map(|name| self.domain(name)).transpose()?;
        let sentence =
            |words: Vec<_>| Ok(Sentence { pieces: self.vocabulary.pieces(&words)?, words, wanted, domain });
        let all: Vec<_> =
            text::sentences(request.text).into_par_iter().map(sentence).collect::<Result<_>>()?;
        let (sentences, unreadable): (_, Vec<_>) =
            all.into_iter().partition(|own| self.vocabulary.can_read(&own.words, &own.pieces));
        let spans = unreadable.iter().map(|sentence| text::span_of(&sentence.words));
        Ok(Text { sentences, domain, unreadable: spans.map(|span| [span.start, span.end]).collect() })
    }

    async fn read_all(
        &self,
        sentences: &[&Sentence<'_>],
        aspect_vectors: &Tensor<2>,
    ) -> Result<Vec<Reading>> {
        let read = async |batch: &Vec<usize>| -> Result<Vec<_>> {
            let members: Vec<_> = batch.iter().map(|&at| sentences[at]).collect();
            let (states, trees) =
                self.encode(&members.iter().map(|sentence| &sentence.pieces).collect::<Vec<_>>()).await?;
            Ok(self.read(&members, &states, &trees, aspect_vectors))
        };
        let batches = batches_by_length(sentences.iter().map(|sentence| &sentence.pieces));
        let mut readings = Vec::new();
        if is_cpu(&self.network.encoder.device()) {
            let each_on_its_own = batches.par_iter().with_max_len(1);
            readings = each_on_its_own.map(|batch| pollster::block_on(read(batch))).collect::<Result<_>>()?;
        } else {
            for batch in &batches {
                readings.push(read(batch).await?);
            }
        }
        Ok(in_order(&batches, readings))
    }

    /// The word states of some texts, on the CPU, and their trees if the model has a parser. This is
    /// the only read from the encoder's device.
    pub async fn encode(&self, texts: &[&Pieces]) -> Result<(Packed, Vec<Tree>)> {
        let Network { encoder, parser, .. } = &self.network;
        let depth = self.config.parser.as_ref().map_or(0, |parser| parser.depth);
        let midway = encoder.lowest(&self.vocabulary, texts, depth);
        let for_parser = parser.as_ref().map(|_| midway.piece_states().vectors);
        let Packed { vectors, packing } = encoder.finish(midway);
        let [pieces, _] = vectors.dims();

        let both = on_cpu(Tensor::cat([vectors].into_iter().chain(for_parser).collect(), 0)).await?;
        let words = |first_row| {
            word_states(
                &Packed { vectors: both.clone().narrow(0, first_row, pieces), packing: packing.clone() },
                texts,
            )
        };
        Ok((words(0), parser.as_ref().map_or(vec![], |parser| parser.parse(&words(pieces)))))
    }

    /// The pieces of a free phrase, or the reason why it cannot be an aspect.
    pub fn phrase(&self, aspect: &str) -> Result<Pieces> {
        let wording = aspect_wording(aspect);
        let mut words = text::words(&wording);
        if words.is_empty() {
            // An aspect that looks like nothing but an HTML tag is meant as it was typed.
            words = text::words(&wording.replace('<', "< "));
        }
        let pieces = self.vocabulary.pieces(&words)?;
        match (words.is_empty(), self.vocabulary.can_read(&words, &pieces)) {
            (true, _) => Err(Error::EmptyAspect),
            (_, false) => Err(Error::UnreadableAspect(aspect.into())),
            _ => Ok(pieces),
        }
    }

    /// The vectors of the categories followed by those of the free phrases, which are encoded alone,
    /// and the rows among them that each request wants.
    async fn resolve_aspects(&self, requests: &[Request<'_>]) -> Result<(Tensor<2>, Vec<Wanted>)> {
        let categories = &self.labels.categories;
        let (mut phrase_rows, mut phrases, mut wanted) = (BTreeMap::new(), Vec::new(), Vec::new());
        for request in requests {
            let mut named: Vec<(String, usize)> = Vec::new();
            for aspect in request.aspects {
                let row = match self.labels.category(aspect).or_else(|| phrase_rows.get(aspect).copied()) {
                    Some(row) => row,
                    None => {
                        phrases.push(self.phrase(aspect)?);
                        *phrase_rows.entry(aspect).or_insert(categories.len() + phrases.len() - 1)
                    }
                };
                if named.iter().all(|(earlier, _)| earlier != aspect) {
                    named.push((aspect.clone(), row));
                }
            }
            wanted.push(Wanted {
                detected: named.is_empty() || request.also_detect,
                named,
                trace: request.trace,
            });
        }

        let mut vectors = vec![self.category_vectors.clone()];
        for batch in phrases.chunks(64) {
            vectors.push(self.encode(&batch.iter().collect::<Vec<_>>()).await?.0.means());
        }
        Ok((Tensor::cat(vectors, 0), wanted))
    }
}

impl Model {
    /// What the page shows of it.
    pub fn about(&self) -> About {
        About {
            terms: self.provenance.terms.clone(),
            domains: self.labels.domains.iter().map(|domain| domain.name.clone()).collect(),
            calibration: self.config.calibration,
            teacher_records: self.teacher_records.clone(),
        }
    }

    /// Its answers to its own examples.
    pub async fn record(&self) -> Result<Recording> {
        let mut texts = Vec::from_iter(self.teacher_records.iter().map(|record| &record.pair.translation));
        texts.dedup();
        let requests =
            Vec::from_iter(texts.into_iter().map(|text| Request { text, trace: true, ..Request::default() }));
        Ok(Recording { about: self.about(), analyses: self.analyze(&requests).await? })
    }
}
