//! A trained model: its network, with all that is needed to use it and to say where it came from.

use std::sync::Arc;

use burn::tensor::Tensor;
use polyaspect_core::{
    domain::EACH,
    labels::{Labels, aspect_wording},
    recording::{About, TeacherRecord},
    text,
};
use serde::{Deserialize, Serialize};

use super::network::{ModelConfig, Network};
use crate::{
    encoder::{Pieces, Vocabulary, word_states},
    error::{Error, Result},
    packed::{Packed, on_cpu},
    parser::Tree,
};

/// Where a model came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// The pretrained encoder that it started from.
    pub encoder: String,
    /// The pretrained encoder that its teacher started from.
    pub teacher: String,
    /// What it was trained on, and who labelled that.
    pub data: String,
    /// The terms of that data, which bind the weights too.
    pub terms: String,
    /// The seed of the run.
    pub seed: u64,
}

/// A trained model, ready to analyse text.
#[derive(Debug)]
pub struct Model {
    /// Its shape.
    pub config: ModelConfig,
    /// Its domains and categories.
    pub labels: Labels,
    /// Where it came from.
    pub provenance: Provenance,
    /// What its teacher said of a few examples.
    pub teacher_records: Vec<TeacherRecord>,
    /// Its tokenizer and piece embeddings.
    pub vocabulary: Arc<Vocabulary>,
    /// Its weights. The heads are on the CPU wherever the encoder is: their many small steps would
    /// each cost a GPU a round trip.
    pub network: Network,
    /// `[categories, width]`, on the CPU: the encoder's vector for each category's name.
    pub category_vectors: Tensor<2>,
}

impl Model {
    /// The index of a domain, or an error that lists the model's domains.
    pub fn domain(&self, name: &str) -> Result<usize> {
        self.labels
            .domain(name)
            .ok_or_else(|| Error::UnknownDomain { name: name.into(), known: self.domain_names() })
    }

    /// The index of the domain that a caller named, unless the caller left it to the model.
    pub fn named_domain(&self, name: Option<&str>) -> Result<Option<usize>> {
        name.filter(|name| !name.eq_ignore_ascii_case(EACH)).map(|name| self.domain(name)).transpose()
    }

    fn domain_names(&self) -> Vec<String> {
        self.labels.domains.iter().map(|domain| domain.name.clone()).collect()
    }

    /// What the page shows of the model.
    pub fn about(&self) -> About {
        About {
            terms: self.provenance.terms.clone(),
            domains: self.domain_names(),
            calibration: self.config.calibration,
            teacher_records: self.teacher_records.clone(),
        }
    }

    /// The pieces of a free phrase, or the reason why it cannot be an aspect.
    pub fn phrase(&self, aspect: &str) -> Result<Pieces> {
        let wording = aspect_wording(aspect);
        let mut words = text::words(&wording);
        if words.is_empty() {
            // An aspect that looks like nothing but an HTML tag is meant as it was typed.
            words = text::words(&wording.replace('<', "< "));
        }
        if words.is_empty() {
            return Err(Error::EmptyAspect);
        }
        let pieces = self.vocabulary.pieces(&words)?;
        if !self.vocabulary.can_read(&words, &pieces) {
            return Err(Error::UnreadableAspect(aspect.into()));
        }
        Ok(pieces)
    }

    /// The word states of some texts, on the CPU, and their trees if the model has a parser.
    ///
    /// This is the only place that reads from the encoder's device. It is asynchronous because a
    /// browser does not allow a thread to wait for a GPU.
    pub async fn encode(&self, texts: &[&Pieces]) -> Result<(Packed, Vec<Tree>)> {
        let Network { encoder, parser, .. } = &self.network;
        let lower_states = encoder.lowest(&self.vocabulary, texts, self.config.parser_depth());
        let for_parser = parser.as_ref().map(|_| lower_states.piece_states().vectors);
        let Packed { vectors, packing } = encoder.finish(lower_states);
        let [pieces, _] = vectors.dims();

        // The last layer's states and the parser's are read together, one above the other.
        let both = on_cpu(Tensor::cat([vectors].into_iter().chain(for_parser).collect(), 0)).await?;
        let words_from = |first_row| {
            let vectors = both.clone().narrow(0, first_row, pieces);
            word_states(&Packed { vectors, packing: packing.clone() }, texts)
        };
        let trees = parser.as_ref().map_or_default(|parser| parser.parse(&words_from(pieces)));
        Ok((words_from(0), trees))
    }
}
