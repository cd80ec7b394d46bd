//! From texts to their [`Analysis`]: sentences are batched by length, read by the network, and put
//! back together.

mod answer;
mod reading;

use std::collections::BTreeMap;

use burn::tensor::{Device, Tensor};
use rayon::prelude::*;

use self::reading::{Sentence, Wanted};
use crate::{
    Error, Model, Result,
    analysis::Analysis,
    encoder::{Pieces, batches_by_length, word_states},
    model::{Network, aspect_wording},
    ops::is_cpu,
    packed::Packed,
    parser::Tree,
    text,
};

/// One text to analyse.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// The text, in any language and of any length.
    pub text: &'a str,
    /// Categories or phrases to judge. With none, the model detects its categories.
    pub aspects: &'a [String],
    /// Whether the answer carries the trace.
    pub trace: bool,
}

impl Model {
    /// Analyses each text, on the threads of the current rayon pool. The future waits only where the encoder is on a GPU.
    pub async fn analyze(&self, requests: &[Request<'_>]) -> Result<Vec<Analysis>> {
        let (aspect_vectors, wanted) = self.resolve_aspects(requests).await?;
        let split = |(request, wanted): (&Request, _)| {
            let sentence =
                |words: Vec<_>| Ok(Sentence { pieces: self.vocabulary.pieces(&words)?, words, wanted });
            text::sentences(request.text).into_par_iter().map(sentence).collect()
        };
        let by_request: Vec<Vec<_>> = requests.par_iter().zip(&wanted).map(split).collect::<Result<_>>()?;
        let sentences: Vec<_> = by_request.iter().flatten().collect();

        let read = async |batch: &Vec<usize>| -> Result<Vec<_>> {
            let members: Vec<_> = batch.iter().map(|&at| sentences[at]).collect();
            let (states, trees) =
                self.encode(&members.iter().map(|sentence| &sentence.pieces).collect::<Vec<_>>()).await?;
            Ok(self.read(&members, &states, &trees, &aspect_vectors))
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

        let in_order: BTreeMap<_, _> = batches.iter().flatten().zip(readings.into_iter().flatten()).collect();
        let mut readings = in_order.into_values();
        let answers = requests.iter().zip(&wanted).zip(by_request.iter().map(Vec::len));
        Ok(answers
            .map(|((request, wanted), count)| {
                answer::assemble(request, wanted, readings.by_ref().take(count).collect())
            })
            .collect())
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

        let both = Tensor::cat([vectors].into_iter().chain(for_parser).collect(), 0);
        let data = both.into_data_async().await.map_err(|error| Error::Device(error.to_string()))?;
        let both = Tensor::<2>::from_data(data, &Device::flex());
        let words = |first_row| {
            word_states(
                &Packed { vectors: both.clone().narrow(0, first_row, pieces), packing: packing.clone() },
                texts,
            )
        };
        Ok((words(0), parser.as_ref().map_or(vec![], |parser| parser.parse(&words(pieces)))))
    }

    /// The vectors of the categories followed by those of the free phrases, which are encoded alone,
    /// and the rows among them that each request wants.
    async fn resolve_aspects(&self, requests: &[Request<'_>]) -> Result<(Tensor<2>, Vec<Wanted>)> {
        let categories = &self.labels.categories;
        let (mut phrase_rows, mut phrases, mut wanted) = (BTreeMap::new(), Vec::new(), Vec::new());
        for request in requests {
            let mut named: Vec<(String, usize)> = Vec::new();
            for aspect in request.aspects {
                let category =
                    categories.iter().position(|category| category.eq_ignore_ascii_case(aspect.trim()));
                let row = match category.or_else(|| phrase_rows.get(aspect).copied()) {
                    Some(row) => row,
                    None => {
                        let words = text::words(&aspect_wording(aspect));
                        if words.is_empty() {
                            return Err(Error::EmptyAspect);
                        }
                        phrases.push(self.vocabulary.pieces(&words)?);
                        *phrase_rows.entry(aspect).or_insert(categories.len() + phrases.len() - 1)
                    }
                };
                if named.iter().all(|(earlier, _)| earlier != aspect) {
                    named.push((aspect.clone(), row));
                }
            }
            wanted.push(if named.is_empty() { Wanted::Detected } else { Wanted::Named(named) });
        }

        let mut vectors = vec![self.category_vectors.clone()];
        for batch in phrases.chunks(64) {
            vectors.push(self.encode(&batch.iter().collect::<Vec<_>>()).await?.0.means());
        }
        Ok((Tensor::cat(vectors, 0), wanted))
    }
}
