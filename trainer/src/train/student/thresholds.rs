//! Fits each domain's threshold for categories on the development data.

use std::collections::BTreeSet;

use polyaspect_model::{
    Model, Request,
    additions::{Detections, LOWEST_THRESHOLD, best_threshold},
};

use crate::{error::Result, train::run::Run};

/// One threshold for each of the model's domains.
pub fn fit_thresholds(Run { recipe, dataset, .. }: &Run, model: &Model) -> Result<Vec<f32>> {
    let categories = &model.labels.categories;
    let mut thresholds = Vec::new();
    for (index, domain) in model.labels.domains.iter().enumerate() {
        let mut labelled = Vec::new();
        for sentence in dataset.development_for(&recipe.student).filter(|sentence| sentence.domain == index) {
            let Some(aspects) = &sentence.aspects else { continue };
            // The aspects that come after the categories are free phrases.
            let gold =
                BTreeSet::from_iter(aspects.iter().filter_map(|&aspect| Some(&categories.get(aspect)?[..])));
            labelled.extend(sentence.versions.iter().map(|version| (&version.text, gold.clone())));
        }
        let labelled = recipe.student.checked(labelled);
        let request =
            Request { domain: Some(&domain.name), threshold: Some(LOWEST_THRESHOLD), ..Request::default() };
        let analyses =
            model.analyze(&Vec::from_iter(labelled.iter().map(|(text, _)| Request { text, ..request })))?;

        let mut sentences = Vec::new();
        for ((_, gold), analysis) in labelled.into_iter().zip(&analyses) {
            let terms = analysis.terms.iter().filter(|_| model.config.is_coherent);
            sentences.push(Detections {
                gold,
                certain: terms.map(|term| &term.category[..]).collect(),
                scores: analysis.aspects.iter().map(|aspect| (&aspect.aspect[..], aspect.score)).collect(),
            });
        }
        thresholds.push(best_threshold(&sentences));
    }
    Ok(thresholds)
}
