//! Fits the thresholds for categories and for phrases on the development data.

use std::collections::{BTreeMap, BTreeSet};

use polyaspect_model::{
    Model, Request,
    additions::{Detections, LOWEST_THRESHOLD, best_threshold},
};

use crate::{error::Result, train::run::Run};

/// For each phrase that a sentence names, it is asked about this many that it does not.
const ABSENT_PHRASES: usize = 3;

/// One threshold for each of the model's domains.
pub fn fit_category_thresholds(Run { recipe, dataset, .. }: &Run, model: &Model) -> Result<Vec<f32>> {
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

/// The threshold that best finds an English term in the translations of its sentence, and does not find
/// the terms of other sentences of its category.
pub fn fit_phrase_threshold(Run { recipe, dataset, .. }: &Run, model: &Model) -> Result<f32> {
    let mut by_category = BTreeMap::<_, Vec<_>>::new();
    for sentence in dataset.development_for(&recipe.student) {
        if let Some(Some(category)) = sentence.term_categories.first() {
            by_category.entry(category).or_default().push((sentence, sentence.term_text(0).to_lowercase()));
        }
    }
    // Each question is a translation, with its English term followed by the absent ones.
    let mut questions = Vec::new();
    for terms in by_category.values() {
        for (at, (sentence, term)) in terms.iter().enumerate() {
            let english = sentence.english().text.to_lowercase();
            let others = terms[at..].iter().chain(&terms[..at]).map(|(_, other)| other);
            let absent = others.filter(|other| !english.contains(*other)).take(ABSENT_PHRASES);
            let phrases = Vec::from_iter([term].into_iter().chain(absent).cloned());
            questions.extend(sentence.versions[1..].iter().map(|version| (&version.text, phrases.clone())));
        }
    }
    let questions = recipe.student.checked(questions);
    let request = Request { threshold: Some(LOWEST_THRESHOLD), ..Request::default() };
    let requests = questions.iter().map(|(text, aspects)| Request { text, aspects, ..request });
    let analyses = model.analyze(&Vec::from_iter(requests))?;

    let detections = analyses.iter().map(|analysis| Detections {
        gold: [&analysis.aspects[0].aspect[..]].into(),
        certain: BTreeSet::new(),
        scores: analysis.aspects.iter().map(|aspect| (&aspect.aspect[..], aspect.score)).collect(),
    });
    Ok(best_threshold(&Vec::from_iter(detections)))
}
