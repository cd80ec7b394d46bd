//! BERT's transformer block (Devlin et al. 2019), for the encoder and for RTCLD's classifier.

use burn::{
    module::Module,
    nn::{Linear, LinearConfig},
    tensor::{Device, Tensor},
};
use serde::{Deserialize, Serialize};

use crate::{
    error::{Result, require},
    ops::{Dropout, Gelu, Layer, Norm, Sequences},
    packed::Packed,
};

/// The shape of a stack of blocks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TransformerConfig {
    /// The number of blocks.
    pub layers: usize,
    /// The size of a token's vector.
    pub width: usize,
    /// The number of attention heads. It divides `width`.
    pub heads: usize,
    /// The size of the feed-forward layer.
    pub intermediate: usize,
    /// The epsilon of layer normalisation.
    pub norm_epsilon: f64,
    /// The dropout rate in training.
    pub dropout: f64,
}

impl TransformerConfig {
    pub(crate) fn validate(&self) -> Result<()> {
        require((1..=128).contains(&self.layers), "a transformer needs 1 to 128 layers")?;
        require(self.width > 0 && self.intermediate > 0, "a transformer's sizes must be above 0")?;
        require(
            self.heads > 0 && self.width.is_multiple_of(self.heads),
            "the number of heads must divide the width",
        )?;
        require((0.0..1.0).contains(&self.dropout), "dropout must be at least 0 and below 1")
    }

    pub(crate) fn norm(&self, device: &Device) -> Norm {
        Norm::new(self.width, self.norm_epsilon, device)
    }

    pub(crate) fn init(&self, device: &Device) -> Vec<Block> {
        let linear = |inputs, outputs| LinearConfig::new(inputs, outputs).init(device);
        let block = |_| Block {
            query: linear(self.width, self.width),
            key: linear(self.width, self.width),
            value: linear(self.width, self.width),
            attention_output: linear(self.width, self.width),
            attention_norm: self.norm(device),
            intermediate: linear(self.width, self.intermediate),
            output: linear(self.intermediate, self.width),
            output_norm: self.norm(device),
            dropout: Dropout::new(self.dropout),
            heads: self.heads,
        };
        (0..self.layers).map(block).collect()
    }
}

/// Self-attention and a feed-forward layer, each followed by a residual sum and a normalisation.
///
/// Burn has a block of its own, but it needs padded input and drops out before the softmax.
#[derive(Module, Debug)]
pub struct Block {
    query: Linear,
    key: Linear,
    value: Linear,
    attention_output: Linear,
    attention_norm: Norm,
    intermediate: Linear,
    output: Linear,
    output_norm: Norm,
    dropout: Dropout,
    heads: usize,
}

impl Block {
    /// Runs a stack of blocks. A token attends to its own sequence only.
    pub(crate) fn run_stack(blocks: &[Block], tokens: &Packed) -> Packed {
        let sequences = Sequences::new(&tokens.packing, &tokens.vectors.device());
        let run = |vectors| blocks.iter().fold(vectors, |vectors, block| block.forward(vectors, &sequences));
        tokens.map(|vectors| sequences.around(vectors, run))
    }

    /// `[tokens, width]` to `[tokens, width]`
    fn forward(&self, tokens: Tensor<2>, sequences: &Sequences) -> Tensor<2> {
        let projections = [&self.query, &self.key, &self.value].map(|layer| layer.apply(tokens.clone()));
        let attended = self.attention_output.apply(sequences.attend(projections, self.heads, &self.dropout));
        let tokens = self.attention_norm.forward(self.dropout.forward(attended) + tokens);
        let fed = self.output.apply(self.intermediate.activated(Gelu, tokens.clone()));
        self.output_norm.forward(self.dropout.forward(fed) + tokens)
    }
}
