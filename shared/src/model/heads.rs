//! The networks that read the encoder's word states: TAN, the detector, RATS and the polarity classifier.

use burn::{
    module::Module,
    nn::{Linear, LinearConfig},
    tensor::{Device, Tensor},
};
use serde::{Deserialize, Serialize};

use crate::{
    additions::{Detector, GuidedStudent},
    error::{Result, require},
    ops::Layer,
    packed::Packed,
    rtcld::{AspectBatch, Classifier, PaperStudent, Rats, Student},
    tan::{Tan, TanDesign},
    transformer::TransformerConfig,
};

/// The sizes of the networks above the encoder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HeadsConfig {
    /// The size of TAN's stacks and configurations. Default 128.
    pub tan_width: usize,
    /// The size of the space in which the detector matches words with aspects. Default 128.
    pub detector_width: usize,
    /// The size of RATS's LSTM. Default 64.
    pub policy_width: usize,
    /// The number of transformer blocks after RATS, the paper's L. Default 2.
    pub blocks: usize,
    /// The width of those blocks, a multiple of 4. Default 128.
    pub block_width: usize,
    /// The dropout rate in the heads. Default 0.1.
    pub dropout: f64,
    /// Whether the detector shows RATS and the classifier which words match an aspect. Default false.
    pub guided: bool,
}

impl Default for HeadsConfig {
    fn default() -> Self {
        Self {
            tan_width: 128,
            detector_width: 128,
            policy_width: 64,
            blocks: 2,
            block_width: 128,
            dropout: 0.1,
            guided: false,
        }
    }
}

impl HeadsConfig {
    fn transformer(&self) -> TransformerConfig {
        TransformerConfig {
            layers: self.blocks,
            width: self.block_width,
            heads: 4,
            intermediate: self.block_width.saturating_mul(2),
            norm_epsilon: 1e-5,
            dropout: self.dropout,
        }
    }

    /// Fails if no heads have these sizes.
    pub fn validate(&self) -> Result<()> {
        let widths = [self.tan_width, self.detector_width, self.policy_width, self.block_width];
        require(
            widths.iter().all(|width| (1..=4096).contains(width)),
            "the width of a head must be 1 to 4096",
        )?;
        self.transformer().validate()
    }

    /// A fresh polarity classifier for vectors of `state_width` values.
    pub fn classifier(&self, state_width: usize, device: &Device) -> Classifier {
        Classifier::new(state_width, &self.transformer(), device)
    }

    /// Fresh heads for an encoder whose states have `state_width` values.
    pub fn init(&self, tan: TanDesign, domains: usize, state_width: usize, device: &Device) -> Result<Heads> {
        self.validate()?;
        Ok(Heads {
            tan: Tan::new(tan, state_width, self.tan_width, self.dropout, device),
            detector: Detector::new(state_width, self.detector_width, device),
            rats: Rats::new(state_width, self.policy_width, device),
            classifier: self.classifier(state_width, device),
            domain: (domains > 1).then(|| LinearConfig::new(state_width, domains).init(device)),
            is_guided: self.guided,
        })
    }
}

/// The networks that read the encoder's word states.
#[derive(Module, Debug)]
pub struct Heads {
    /// Finds aspect terms.
    pub tan: Tan,
    /// Finds which aspects a sentence discusses.
    pub detector: Detector,
    /// Chooses the words that matter to an aspect.
    pub rats: Rats,
    /// Judges an aspect on those words.
    pub classifier: Classifier,
    /// Tells the domains apart, if there are several.
    domain: Option<Linear>,
    #[module(skip)]
    is_guided: bool,
}

impl Heads {
    /// `[sentences, domains]`, or `None` for a model of one domain.
    pub fn domain_logits(&self, word_states: &Packed) -> Option<Tensor<2>> {
        self.domain.as_ref().map(|domain| domain.apply(word_states.means()))
    }

    /// RTCLD's student for one batch, with guidance if these heads have it.
    pub fn student(&self, batch: &AspectBatch) -> Box<dyn Student + '_> {
        let student = PaperStudent { rats: &self.rats, classifier: &self.classifier };
        if self.is_guided {
            Box::new(GuidedStudent::new(student, &self.detector, batch))
        } else {
            Box::new(student)
        }
    }
}
