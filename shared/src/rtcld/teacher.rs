//! The teacher, the paper's source classifier: it reads an English sentence paired with an aspect
//! (Sun et al. 2019).

use burn::{
    module::Module,
    nn::{Linear, LinearConfig},
    tensor::{Device, Tensor},
};
use polyaspect_core::analysis::Polarity;

use crate::{
    encoder::{Encoder, EncoderConfig, HiddenStates},
    ops::{Dropout, Layer},
};

/// An encoder with a linear layer on the mean of its states.
#[derive(Module, Debug)]
pub struct Teacher {
    encoder: Encoder,
    dropout: Dropout,
    polarity: Linear,
}

impl Teacher {
    /// Puts a fresh classifier on an encoder.
    pub fn new(encoder: Encoder, config: &EncoderConfig, device: &Device) -> Self {
        Self {
            encoder,
            dropout: Dropout::new(config.transformer.dropout),
            polarity: LinearConfig::new(config.transformer.width, Polarity::ALL.len()).init(device),
        }
    }

    /// Its encoder.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// `[pairs, 3]`, for pairs of a sentence and an aspect that have been through its lowest layers.
    pub fn logits(&self, pairs: HiddenStates) -> Tensor<2> {
        self.polarity.apply(self.dropout.forward(self.encoder.finish(pairs).means()))
    }
}
