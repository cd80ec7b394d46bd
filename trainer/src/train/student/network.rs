//! Every weight that trains in the student's stage.

use burn::{
    module::{Module, Param},
    tensor::Tensor,
};
use polyaspect_model::{
    additions::Conventions,
    adversary::Discriminator,
    encoder::Encoder,
    model::Heads,
    packed::{matrix, values},
    rtcld::Classifier,
    tan::{BioTagger, Tagger},
};

use super::setup::StudentSetup;
use crate::{
    error::Result,
    recipe::{TaggerKind, Task},
    train::run::Run,
};

/// A model file takes the first three fields. The fields' names are those of the weights in a checkpoint.
#[derive(Module, Debug)]
pub struct StudentNetwork {
    pub encoder: Encoder,
    pub heads: Heads,
    /// `[categories, width]`: the categories' vectors, if they are learned and not encoded from their names.
    pub categories: Option<Param<Tensor<2>>>,
    /// The vectors that tell the tagger a corpus's convention, if the corpora have several.
    pub conventions: Option<Conventions>,
    /// The judge of the blind reward, if it is to read words without their context.
    pub word_reader: Option<Classifier>,
    /// The baseline that takes TAN's place, if the recipe asks for it.
    pub bio: Option<BioTagger>,
    /// TAN's discriminator of languages.
    pub language: Option<Discriminator>,
    /// RTCLD's discriminator of translated and native text.
    pub translation: Option<Discriminator>,
}

impl StudentNetwork {
    /// The network before training. Without native text in a target language it has no discriminators.
    pub fn new(setup: &StudentSetup, has_native_text: bool) -> Result<Self> {
        let Run { recipe, device, dataset, student_seed, .. } = setup.run;
        let frozen = &setup.backbone.frozen;
        let sizes = &setup.heads;
        let width = frozen.config.transformer.width;

        let mut heads = sizes.init(setup.tan, dataset.inventory.labels.domains.len(), width, device)?;
        if let Some(model) = &frozen.starting_model {
            // Copying reads the fresh weights, which is when Burn draws them.
            device.seed(*student_seed);
            heads = model.initialise(heads)?;
        }
        let conventions = recipe.data.conventions().len();
        let learns_from_source = recipe.data.learn_from.includes(0);
        let learns_from_translations =
            recipe.data.learn_from.includes(1) && !recipe.data.translations.is_empty();
        Ok(Self {
            encoder: frozen.encoder.clone(),
            heads,
            categories: (recipe.rtcld.learned_categories && recipe.task == Task::All)
                .then(|| initial_categories(setup)),
            conventions: (conventions > 0).then(|| Conventions::new(conventions, width, device)),
            word_reader: (recipe.rtcld.rats && recipe.rtcld.blind_to_context)
                .then(|| sizes.classifier(width, device)),
            bio: (recipe.tan.tagger == TaggerKind::Bio)
                .then(|| BioTagger::new(width, sizes.tan_width, sizes.dropout, device)),
            language: (has_native_text && learns_from_source && recipe.task != Task::Polarity)
                .then(|| Discriminator::new(sizes.tan_width, sizes.tan_width, device)),
            translation: (has_native_text && learns_from_translations && recipe.task != Task::Terms)
                .then(|| Discriminator::new(width, sizes.block_width, device)),
        })
    }

    /// The network that finds the terms.
    pub fn tagger(&self) -> &dyn Tagger {
        match &self.bio {
            Some(bio) => bio,
            None => &self.heads.tan,
        }
    }
}

/// Learned categories start from the vectors of their names. Those are centred and scaled, since a
/// pretrained encoder may give all short texts nearly the same vector.
fn initial_categories(setup: &StudentSetup) -> Param<Tensor<2>> {
    let named = setup.category_name_vectors(&setup.backbone.frozen.without_autodiff);
    let centred = named.clone() - named.mean_dim(0);
    let [_, width] = centred.dims();
    let scaled = centred.clone() / (centred.square().mean_dim(1) + 1e-8).sqrt() * 0.5;
    Param::from_tensor(matrix(values(scaled), width, &setup.run.device))
}
