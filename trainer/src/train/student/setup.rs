//! What a student's training, scoring and export all need.

use burn::tensor::{Device, Tensor};
use polyaspect_model::{
    encoder::{Encoder, Pieces, word_states},
    model::HeadsConfig,
    packed::{Packed, Packing},
    tan::TanDesign,
};

use crate::{
    error::{Error, Result},
    recipe::Recipe,
    train::{backbone::Backbone, run::Run},
};

/// A discriminator is scored on at most this many held-out sentences of each side.
const DISCRIMINATED_SENTENCES: usize = 256;

/// Those of some held-out sentences on which a discriminator is scored. They are evenly spaced.
pub fn discriminated<T>(sentences: &[T]) -> Vec<&T> {
    sentences.iter().step_by(sentences.len().div_ceil(DISCRIMINATED_SENTENCES).max(1)).collect()
}

pub struct StudentSetup<'a> {
    pub run: &'a Run,
    pub backbone: &'a Backbone,
    /// The sizes of the student's heads.
    pub heads: HeadsConfig,
    pub tan: TanDesign,
    /// The names of each aspect of the inventory.
    pub names: Vec<Vec<Pieces>>,
    /// Unlabelled sentences in the target languages, which the adversaries train on.
    pub unlabelled_train: Vec<Pieces>,
    /// Unlabelled sentences on which the adversaries are scored.
    pub unlabelled_development: Vec<Pieces>,
}

impl<'a> StudentSetup<'a> {
    pub fn new(run: &'a Run, backbone: &'a Backbone) -> Result<Self> {
        let split = |texts: &Vec<String>| {
            texts.iter().map(|text| backbone.frozen.pieces(text)).collect::<Result<_>>()
        };
        let (heads, tan) = shape_of_heads(&run.recipe, backbone)?;
        Ok(Self {
            run,
            backbone,
            heads,
            tan,
            names: run.dataset.inventory.names.iter().map(split).collect::<Result<_>>()?,
            unlabelled_train: split(&run.dataset.unlabelled.train)?,
            unlabelled_development: split(
                &discriminated(&run.dataset.unlabelled.development).into_iter().cloned().collect(),
            )?,
        })
    }

    /// The state of each word of some texts.
    pub fn encode_words(&self, encoder: &Encoder, texts: &[&Pieces]) -> Packed {
        word_states(&self.backbone.frozen.encode(encoder, texts), texts)
    }

    /// The names of each category.
    pub fn category_names(&self) -> &[Vec<Pieces>] {
        &self.names[..self.run.dataset.inventory.labels.categories.len()]
    }

    /// `[categories, width]`, on the CPU. A model is not told a review's language, so each category's
    /// vector is the mean over its names in all languages.
    pub fn category_name_vectors(&self, encoder: &Encoder) -> Tensor<2> {
        let names: Vec<_> = self.category_names().iter().flatten().collect();
        let vectors = self.backbone.frozen.encode(encoder, &names).means().to_device(&Device::flex());
        Packed { vectors, packing: Packing::new(self.category_names().iter().map(Vec::len)) }.means()
    }
}

/// The heads have the shape that the recipe gives them, or that of the model that the student starts from.
fn shape_of_heads(recipe: &Recipe, backbone: &Backbone) -> Result<(HeadsConfig, TanDesign)> {
    let Some(model) = &backbone.frozen.starting_model else {
        return Ok((recipe.heads.clone(), recipe.tan_design()));
    };
    let changes_sizes = recipe.heads != model.config.heads && recipe.heads != HeadsConfig::default();
    if changes_sizes || recipe.tan.trees.is_some() || recipe.tan.auxiliary.is_some() {
        let rule = "a student that starts from a model has its heads: leave out [heads], tan.trees and tan.auxiliary";
        return Err(Error::Recipe(rule.into()));
    }
    Ok((model.config.heads.clone(), model.config.tan))
}
