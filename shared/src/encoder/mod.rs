//! The multilingual encoder: BERT or XLM-R, which differ only in how their checkpoints are laid out.

mod midway;
mod pretrained;
mod pruning;
mod vocabulary;

pub use midway::Midway;
pub use pretrained::Pretrained;
pub use vocabulary::{Pieces, Vocabulary};

use std::collections::BTreeMap;

use burn::{
    module::{Initializer, Module, Param},
    tensor::{Device, Tensor},
};
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    error::require,
    ops::Norm,
    packed::{Packed, Packing, means, rows},
    transformer::{Block, TransformerConfig},
};

/// A batch holds about this many pieces: enough to keep the matrix products efficient, and few
/// enough to stay in the processor's cache.
const BATCH_PIECES: usize = 384;

/// The shape of an encoder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EncoderConfig {
    /// Its blocks.
    pub transformer: TransformerConfig,
    /// The most pieces that it reads at once, special ones included.
    pub positions: usize,
    /// The number of segment embeddings.
    pub segments: usize,
}

impl EncoderConfig {
    fn validate(&self) -> Result<()> {
        self.transformer.validate()?;
        require(self.positions >= 8 && self.segments > 0, "an encoder has at least 8 positions and 1 segment")
    }

    /// An encoder whose weights are still to be loaded.
    pub fn init(&self, device: &Device) -> Result<Encoder> {
        self.validate()?;
        let table = |entries| Initializer::Zeros.init([entries, self.transformer.width], device);
        Ok(Encoder {
            positions: table(self.positions),
            segments: table(self.segments),
            norm: self.transformer.norm(device),
            layers: self.transformer.init(device),
        })
    }
}

/// The encoder, less the pieces' own embeddings, which stay on the host in the [`Vocabulary`].
#[derive(Module, Debug)]
pub struct Encoder {
    positions: Param<Tensor<2>>,
    segments: Param<Tensor<2>>,
    norm: Norm,
    layers: Vec<Block>,
}

impl Encoder {
    /// Stops the embeddings and the lowest `layers` blocks from training.
    pub fn freeze_lowest(mut self, layers: usize) -> Self {
        (self.positions, self.segments, self.norm) =
            (self.positions.freeze(), self.segments.freeze(), self.norm.freeze());
        let freeze = |(depth, block): (usize, Block)| if depth < layers { block.freeze() } else { block };
        self.layers = self.layers.into_iter().enumerate().map(freeze).collect();
        self
    }

    /// Where it computes.
    pub fn device(&self) -> Device {
        self.positions.device()
    }

    /// Keeps the lowest `layers` blocks and drops the rest.
    pub fn truncated(mut self, layers: usize) -> Self {
        self.layers.truncate(layers);
        self
    }

    /// One state for each piece of each text. A text with more pieces than the encoder has
    /// positions is read in windows of equal size, so nothing is cut.
    pub fn forward(&self, vocabulary: &Vocabulary, texts: &[&Pieces]) -> Packed {
        self.finish(self.lowest(vocabulary, texts, 0))
    }

    /// The first part of [`Encoder::forward`]: the embeddings and the lowest `depth` blocks.
    pub fn lowest(&self, vocabulary: &Vocabulary, texts: &[&Pieces], depth: usize) -> Midway {
        let ([positions, _], [segment_count, _]) = (self.positions.dims(), self.segments.dims());
        let windows: Vec<_> = texts.iter().flat_map(|text| vocabulary.windows(text, positions)).collect();
        let ids: Vec<_> = windows.iter().flat_map(|window| &window.ids).copied().collect();
        let segments =
            windows.iter().flat_map(|window| &window.segments).map(|&segment| segment.min(segment_count - 1));
        let embedded = vocabulary.embed(&ids, &self.device())
            + rows(self.segments.val(), segments)
            + rows(self.positions.val(), windows.iter().flat_map(|window| 0..window.ids.len()));
        Midway::new(self.norm.forward(embedded), texts, positions, 0).through(&self.layers[..depth])
    }

    /// The rest of [`Encoder::forward`].
    pub fn finish(&self, midway: Midway) -> Packed {
        let blocks = &self.layers[midway.depth()..];
        midway.through(blocks).piece_states()
    }
}

/// One state for each word: the mean of the states of its pieces.
pub fn word_states(piece_states: &Packed, texts: &[&Pieces]) -> Packed {
    let groups: Vec<_> = (texts.iter().enumerate())
        .flat_map(|(at, text)| text.words().iter().map(move |word| piece_states.packing.part(at, word)))
        .collect();
    Packed {
        vectors: means(piece_states.vectors.clone(), &groups),
        packing: Packing::new(texts.iter().map(|text| text.words().len())),
    }
}

/// Groups the indices of texts so that each batch holds texts of about one length.
pub fn batches_by_length<'a>(texts: impl IntoIterator<Item = &'a Pieces>) -> Vec<Vec<usize>> {
    let mut by_length: Vec<_> = texts.into_iter().map(Pieces::len).zip(0..).collect();
    by_length.sort_unstable();
    let mut batches: Vec<Vec<usize>> = Vec::new();
    for (length, at) in by_length {
        match batches.last_mut() {
            Some(batch) if (batch.len() + 1) * length <= BATCH_PIECES => batch.push(at),
            _ => batches.push(vec![at]),
        }
    }
    batches
}

/// One answer for each text, in their order. `answer` gets each batch as indices and as texts.
pub fn in_batches<T>(texts: &[&Pieces], mut answer: impl FnMut(&[usize], &[&Pieces]) -> Vec<T>) -> Vec<T> {
    let batches = batches_by_length(texts.iter().copied());
    let answers =
        batches.iter().map(|batch| answer(batch, &Vec::from_iter(batch.iter().map(|&at| texts[at]))));
    in_order(&batches, answers.collect())
}

/// Puts the answers for each of [`batches_by_length`] back in the order of the texts.
pub(crate) fn in_order<T>(batches: &[Vec<usize>], answers: Vec<Vec<T>>) -> Vec<T> {
    BTreeMap::from_iter(batches.iter().flatten().zip(answers.into_iter().flatten())).into_values().collect()
}
