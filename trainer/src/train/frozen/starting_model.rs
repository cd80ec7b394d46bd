//! A trained model to start from, in place of a pretrained encoder.

use std::sync::Arc;

use burn::module::Module;
use polyaspect_model::{
    Model,
    encoder::{Encoder, Vocabulary},
    model::{Heads, ModelConfig, Network},
    parser::Parser,
    storage::{Weights, load_weights, weights_of},
};

use crate::{
    backend::Backend,
    error::Result,
    load::load_model,
    recipe::{BUILT_IN, is_model_file},
    train::run::Run,
};

/// What a student takes from a trained model, besides its encoder and its vocabulary.
pub struct StartingModel {
    pub config: ModelConfig,
    heads: Heads,
    pub parser: Option<Parser>,
    /// The model's terms of use, which bind whatever is trained from it.
    pub terms: String,
}

impl StartingModel {
    /// Opens the model that a recipe's `encoder` names, if it names a model. Its encoder is ready to train.
    pub fn open(run: &Run, name: &str) -> Result<Option<(Self, Encoder, Arc<Vocabulary>)>> {
        let model = if name == BUILT_IN {
            load_model(None, Backend::Cpu)?
        } else if is_model_file(name) {
            load_model(Some(&run.locations.resolve(name)), Backend::Cpu)?
        } else {
            return Ok(None);
        };
        let Model { config, provenance, vocabulary, network: Network { encoder, heads, parser }, .. } = model;
        let encoder = copy_weights(&encoder, config.encoder.init(&run.device)?, |_| true)?;
        Ok(Some((Self { config, heads, parser, terms: provenance.terms }, encoder, vocabulary)))
    }

    /// Copies the model's heads into fresh ones of the same shape. The classifier of domains stays
    /// fresh, because the student has other domains.
    pub fn initialise(&self, fresh: Heads) -> Result<Heads> {
        copy_weights(&self.heads, fresh, |name| !name.starts_with("domain."))
    }
}

fn copy_weights<M: Module>(trained: &M, fresh: M, is_copied: fn(&str) -> bool) -> Result<M> {
    let mut weights = weights_of(&fresh, Weights::All);
    weights.extend(weights_of(trained, Weights::All).into_iter().filter(|(name, _)| is_copied(name)));
    Ok(load_weights(fresh, Weights::All, |name| Ok(weights[name].clone()))?)
}
