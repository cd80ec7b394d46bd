//! The whole network: one encoder under the parser and the heads.

use burn::{module::Module, tensor::Device};
use serde::{Deserialize, Serialize};

use super::heads::{Heads, HeadsConfig};
use crate::{
    encoder::{Encoder, EncoderConfig},
    error::{Result, require},
    parser::{Parser, ParserConfig},
    tan::TanDesign,
};

/// Every weight of a model.
#[derive(Module, Debug)]
pub struct Network {
    /// The multilingual encoder.
    pub encoder: Encoder,
    /// The networks above it.
    pub heads: Heads,
    /// The parser, on one of its lower layers.
    pub parser: Option<Parser>,
}

/// The shape of a [`Network`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelConfig {
    /// The encoder's shape.
    pub encoder: EncoderConfig,
    /// The heads' sizes.
    pub heads: HeadsConfig,
    /// The parts of TAN that use syntax. Format 1 has none.
    #[serde(default)]
    pub tan: TanDesign,
    /// The parser's shape, if there is one.
    pub parser: Option<ParserConfig>,
    /// Divides the polarity logits, so that a confidence is right as often as it says. Formats 1
    /// and 2 have 1.
    #[serde(default = "uncalibrated")]
    pub calibration: f32,
    /// Whether an answer's aspects are made to agree with its terms.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_coherent: bool,
    /// For each domain, the probability from which a category counts as discussed. It is empty in a model
    /// from before there were thresholds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub thresholds: Vec<f32>,
    /// The same for a named phrase, if it was fitted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phrase_threshold: Option<f32>,
}

fn uncalibrated() -> f32 {
    1.0
}

impl ModelConfig {
    /// The number of the encoder's layers below the parser, or 0 if there is no parser.
    pub fn parser_depth(&self) -> usize {
        self.parser.as_ref().map_or(0, |parser| parser.depth)
    }

    /// A network whose weights are still to be loaded, with its encoder on `device` and the rest on the CPU.
    pub(crate) fn init(&self, domains: usize, device: &Device) -> Result<Network> {
        let width = self.encoder.transformer.width;
        let cpu = Device::flex();
        let has_needed_parser = match &self.parser {
            Some(parser) => parser.depth <= self.encoder.transformer.layers,
            None => self.tan == TanDesign::default(),
        };
        require(has_needed_parser, "TAN's syntax needs a parser on one of the encoder's layers")?;
        require((0.01..=100.0).contains(&self.calibration), "the calibration must be 0.01 to 100")?;
        require(
            [0, domains].contains(&self.thresholds.len())
                && self
                    .thresholds
                    .iter()
                    .chain(&self.phrase_threshold)
                    .all(|threshold| (0.01..=0.99).contains(threshold)),
            "each threshold must be 0.01 to 0.99",
        )?;
        Ok(Network {
            encoder: self.encoder.init(device)?,
            heads: self.heads.init(self.tan, domains, width, &cpu)?,
            parser: self.parser.as_ref().map(|parser| parser.init(width, &cpu)).transpose()?,
        })
    }
}
