//! The encoder's embeddings and layers.

use burn::{
    module::{Initializer, Module, Param},
    tensor::{Device, Tensor},
};
use serde::{Deserialize, Serialize};

use super::{
    hidden_states::HiddenStates,
    vocabulary::{Pieces, Vocabulary},
};
use crate::{
    error::{Result, require},
    ops::{Inputs, Norm},
    packed::{Packed, Packing, means, rows},
    transformer::{Block, TransformerConfig},
};

/// An encoder of at least this width, which is that of BERT base, is taken to have outliers in its states.
const WIDTH_WITH_OUTLIERS: usize = 768;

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
    pub(super) fn validate(&self) -> Result<()> {
        self.transformer.validate()?;
        require(
            self.positions >= 8 && self.segments > 0,
            "an encoder needs at least 8 positions and 1 segment",
        )
    }

    /// What its states are like. Outliers grow with an encoder's size: in XLM-R large, plain int8 would
    /// change the last states by nearly half of their length.
    pub(crate) fn states(&self) -> Inputs {
        if self.transformer.width >= WIDTH_WITH_OUTLIERS { Inputs::WithOutliers } else { Inputs::Even }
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

/// The encoder, without the embeddings of the pieces, which stay on the CPU in the [`Vocabulary`].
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
        self.positions = self.positions.freeze();
        self.segments = self.segments.freeze();
        self.norm = self.norm.freeze();
        let freeze = |(depth, block): (usize, Block)| if depth < layers { block.freeze() } else { block };
        self.layers = self.layers.into_iter().enumerate().map(freeze).collect();
        self
    }

    /// Freezes the matrices of the blocks that train, and gives each a low-rank correction that trains in
    /// its place. On the CPU every block then multiplies in int8.
    #[cfg(feature = "training")]
    pub fn with_low_rank(mut self, rank: usize, seed: u64) -> Self {
        self.layers = crate::ops::low_rank::with_low_rank(self.layers, rank, seed);
        self
    }

    /// The device on which the encoder computes.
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
    pub fn lowest(&self, vocabulary: &Vocabulary, texts: &[&Pieces], depth: usize) -> HiddenStates {
        let [positions, _] = self.positions.dims();
        let [segment_count, _] = self.segments.dims();
        let windows: Vec<_> = texts.iter().flat_map(|text| vocabulary.windows(text, positions)).collect();
        let ids: Vec<_> = windows.iter().flat_map(|window| &window.ids).copied().collect();
        let segments =
            windows.iter().flat_map(|window| &window.segments).map(|&segment| segment.min(segment_count - 1));
        let embedded = vocabulary.embed(&ids, &self.device())
            + rows(self.segments.val(), segments)
            + rows(self.positions.val(), windows.iter().flat_map(|window| 0..window.ids.len()));
        HiddenStates::new(self.norm.forward(embedded), texts, positions, 0).through(&self.layers[..depth])
    }

    /// The rest of [`Encoder::forward`].
    pub fn finish(&self, states: HiddenStates) -> Packed {
        let blocks = &self.layers[states.depth()..];
        states.through(blocks).piece_states()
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
