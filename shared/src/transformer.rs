//! BERT's transformer block (Devlin et al. 2019), for the encoder and for RTCLD's classifier.

use burn::{
    module::Module,
    nn::{LayerNorm, LayerNormConfig, Linear, LinearConfig},
    tensor::{Device, Tensor, activation::softmax},
};
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    dropout::Dropout,
    error::require,
    gelu::gelu,
    packed::{Packed, Packing},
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
        require((1..=128).contains(&self.layers), "a transformer has 1 to 128 layers")?;
        require(self.width > 0 && self.intermediate > 0, "a transformer's sizes are above 0")?;
        require(
            self.heads > 0 && self.width.is_multiple_of(self.heads),
            "the number of heads must divide the width",
        )?;
        require((0.0..1.0).contains(&self.dropout), "dropout is at least 0 and below 1")
    }

    pub(crate) fn norm(&self, device: &Device) -> LayerNorm {
        LayerNormConfig::new(self.width).with_epsilon(self.norm_epsilon).init(device)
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
    attention_norm: LayerNorm,
    intermediate: Linear,
    output: Linear,
    output_norm: LayerNorm,
    dropout: Dropout,
    heads: usize,
}

impl Block {
    /// Runs a stack of blocks. A token attends to its own sequence only.
    pub(crate) fn run_stack(blocks: &[Block], tokens: &Packed) -> Packed {
        tokens.map(|vectors| {
            blocks.iter().fold(vectors, |vectors, block| block.forward(vectors, &tokens.packing))
        })
    }

    /// `[tokens, width]` to `[tokens, width]`
    fn forward(&self, tokens: Tensor<2>, packing: &Packing) -> Tensor<2> {
        let attended = self.attention_output.forward(self.attend(tokens.clone(), packing));
        let tokens = self.attention_norm.forward(tokens + self.dropout.forward(attended));
        let fed = self.output.forward(gelu(self.intermediate.forward(tokens.clone())));
        self.output_norm.forward(tokens + self.dropout.forward(fed))
    }

    fn attend(&self, tokens: Tensor<2>, packing: &Packing) -> Tensor<2> {
        let bias = packing.padding_bias(&tokens.device());
        let ([sequences, longest], [_, width]) = (bias.dims(), tokens.dims());
        let head_width = width / self.heads;
        // [tokens, width] -> [sequences, heads, longest, head_width]
        let split = |projected| {
            packing.pad(projected).reshape([sequences, longest, self.heads, head_width]).swap_dims(1, 2)
        };
        let query = split(self.query.forward(tokens.clone()) / (head_width as f32).sqrt());
        let key = split(self.key.forward(tokens.clone()));
        let value = split(self.value.forward(tokens));

        // [sequences, heads, longest, longest]
        let scores = query.matmul(key.swap_dims(2, 3)) + bias.reshape([sequences, 1, 1, longest]);
        let mixed = self.dropout.forward(softmax(scores, 3)).matmul(value);
        packing.pack(mixed.swap_dims(1, 2).reshape([sequences, longest, width]))
    }
}
