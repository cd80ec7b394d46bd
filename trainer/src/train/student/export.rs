//! From a student's weights to a model that can analyse text and be stored.

use burn::{module::Module, tensor::Device};
use polyaspect_model::{
    Model,
    analysis::DISCUSSED,
    metrics::{Scores, answers},
    model::{ModelConfig, Network, Provenance},
};

use super::{
    network::StudentNetwork,
    setup::StudentSetup,
    thresholds::{fit_category_thresholds, fit_phrase_threshold},
};
use crate::{
    error::Result,
    train::{backbone::Backbone, run::Run},
};

/// The finished model. If the recipe asks for it, its thresholds and its confidences are fitted on the development data.
pub fn export(setup: &StudentSetup, network: &StudentNetwork) -> Result<Model> {
    let Run { recipe, dataset, .. } = setup.run;
    let mut model = uncalibrated_model(setup, network);
    if recipe.answer.fit_thresholds {
        model.config.thresholds = fit_category_thresholds(setup.run, &model)?;
        model.config.phrase_threshold = Some(fit_phrase_threshold(setup.run, &model)?);
    }
    if recipe.calibrates() {
        let versions =
            dataset.development_for(&recipe.student).flat_map(|sentence| sentence.judged_versions());
        let sentences =
            recipe.student.checked(versions.filter(|version| !version.opinions.is_empty()).collect());
        let scores = Scores::of(&sentences, &answers(&model, &sentences, None)?);
        model.config.calibration = scores.calibration.best_temperature();
    }
    Ok(model)
}

pub fn uncalibrated_model(setup: &StudentSetup, network: &StudentNetwork) -> Model {
    let Backbone { frozen, parser, .. } = setup.backbone;
    let cpu = Device::flex();
    Model {
        config: ModelConfig {
            encoder: frozen.config.clone(),
            heads: setup.heads.clone(),
            tan: setup.tan,
            parser: parser.as_ref().map(|parser| parser.config.clone()),
            calibration: 1.0,
            is_coherent: setup.run.recipe.answer.coherent
                || frozen.starting_model.as_ref().is_some_and(|model| model.config.is_coherent),
            thresholds: vec![DISCUSSED; setup.run.dataset.inventory.labels.domains.len()],
            phrase_threshold: None,
        },
        labels: setup.run.dataset.inventory.labels.clone(),
        provenance: provenance(setup),
        teacher_records: vec![],
        vocabulary: frozen.vocabulary.clone(),
        network: Network {
            encoder: network.encoder.clone(),
            heads: network.heads.clone().to_device(&cpu),
            parser: parser.as_ref().map(|parser| parser.network.clone()),
        },
        category_vectors: match &network.categories {
            Some(learned) => learned.val().to_device(&cpu),
            None => setup.category_name_vectors(&network.encoder),
        },
    }
}

fn provenance(setup: &StudentSetup) -> Provenance {
    let recipe = &setup.run.recipe;
    let about = recipe.about.clone().expect("a recipe that exports a model has [about]");
    let teacher = if recipe.labelling.is_teacher { &recipe.labeller } else { &recipe.teacher };
    let teacher = teacher.as_ref().filter(|_| recipe.distils());
    Provenance {
        encoder: recipe.student.encoder.clone(),
        teacher: teacher.map_or_default(|teacher| teacher.encoder.clone()),
        data: about.data,
        terms: match &setup.backbone.frozen.starting_model {
            Some(model) => format!("{} Of the model that it started from: {}", about.terms, model.terms),
            None => about.terms,
        },
        seed: setup.run.student_seed,
    }
}
