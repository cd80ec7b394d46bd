//! The scores of a student in training, for each task.

use polyaspect_model::{
    encoder::{Pieces, in_batches},
    labels::aspect_wording,
    loss::Metrics,
    metrics::{Labelled, Matches, Scores, TwoWay, answers},
    text,
};

use super::{
    export::uncalibrated_model,
    network::StudentNetwork,
    questions::{CategoryQuestion, encode_questions},
    setup::{StudentSetup, discriminated},
};
use crate::{
    error::Result,
    recipe::{Input, Task},
    train::run::Run,
};

/// The student's scores on the development data, and those of its discriminators.
pub fn development_scores(setup: &StudentSetup, network: &StudentNetwork) -> Result<Metrics> {
    let Run { dataset, recipe, .. } = setup.run;
    let versions = dataset.development_for(&recipe.student).flat_map(|sentence| sentence.labelled_versions());
    let usable = versions.filter(|(language, version)| {
        recipe.data.learn_from.includes(*language) && !text::words(&version.text).is_empty()
    });
    let mut source = Vec::new();
    let mut translated = Vec::new();
    let mut sentences = Vec::new();
    for (language, sentence) in recipe.student.checked(usable.collect()) {
        let side = if language == 0 { &mut source } else { &mut translated };
        side.push(setup.backbone.frozen.pieces(&sentence.text)?);
        sentences.push(sentence);
    }
    let mut metrics = score(setup, network, &sentences)?;
    metrics.extend(discriminator_accuracies(setup, network, &source, &translated));
    Ok(metrics)
}

/// The scores of the recipe's task on some labelled sentences.
pub fn score(setup: &StudentSetup, network: &StudentNetwork, sentences: &[Labelled]) -> Result<Metrics> {
    match setup.run.recipe.task {
        Task::Terms => score_terms(setup, network, sentences),
        Task::Polarity => score_polarity(setup, network, sentences),
        Task::All | Task::Parser => score_whole_model(setup, network, sentences),
    }
}

/// The whole model is scored as a user would run it.
fn score_whole_model(
    setup: &StudentSetup,
    network: &StudentNetwork,
    sentences: &[Labelled],
) -> Result<Metrics> {
    let scores = Scores::of(sentences, &answers(&uncalibrated_model(setup, network), sentences, None)?);
    Ok(Metrics::from([
        ("term_f1", scores.terms.f1()),
        ("term_with_polarity_f1", scores.terms_with_polarity.f1()),
        ("overlap_f1", scores.overlapping_terms.f1),
        ("category_f1", scores.categories.f1()),
        ("polarity_accuracy", scores.polarity.accuracy),
        ("mixed_accuracy", scores.mixed.percent),
        ("polarity_loss", scores.polarity.loss),
        ("evidence", scores.polarity.evidence),
    ]))
}

/// TAN's measure: a term is right if its span is exact.
fn score_terms(setup: &StudentSetup, network: &StudentNetwork, sentences: &[Labelled]) -> Result<Metrics> {
    let backbone = setup.backbone;
    let texts = sentences
        .iter()
        .map(|sentence| backbone.frozen.pieces(&sentence.text))
        .collect::<Result<Vec<_>>>()?;
    let texts: Vec<_> = texts.iter().filter(|text| !text.words().is_empty()).collect();
    backbone.cache(texts.iter().copied())?;
    let found = in_batches(&setup.run.device, &texts, |_, texts| {
        network.tagger().find_terms(&setup.encode_words(&network.encoder, texts), &backbone.trees(texts))
    });

    let mut found = found.into_iter();
    let mut matches = Matches::default();
    for sentence in sentences {
        let words = text::words(&sentence.text);
        let terms =
            if words.is_empty() { vec![] } else { found.next().expect("each sentence with words was read") };
        matches.add(sentence.terms().into_keys(), terms.into_iter().map(|term| text::span_of(&words[term])));
    }
    Ok(Metrics::from([
        ("term_f1", matches.f1()),
        ("term_precision", matches.precision()),
        ("term_recall", matches.recall()),
    ]))
}

/// RTCLD's measure: positive against negative, for the category of each opinion.
fn score_polarity(setup: &StudentSetup, network: &StudentNetwork, sentences: &[Labelled]) -> Result<Metrics> {
    let frozen = &setup.backbone.frozen;
    let input = setup.run.recipe.rtcld.input;
    // These have one entry for each opinion.
    let mut texts = Vec::new();
    let mut names = Vec::new();
    let mut gold = Vec::new();
    let mut is_mixed = Vec::new();
    for sentence in sentences.iter().filter(|sentence| !text::words(&sentence.text).is_empty()) {
        for (category, polarity) in sentence.judgements() {
            texts.push(frozen.pieces(&sentence.text)?);
            gold.push(polarity);
            is_mixed.push(sentence.is_mixed());
            names.push(match setup.run.dataset.inventory.aspect(category) {
                Some(aspect) => setup.names[aspect].clone(),
                // A category that training never saw is named by the words of its label.
                None => vec![frozen.pieces(&aspect_wording(category))?],
            });
        }
    }
    if input == Input::Pair {
        let pairs = texts.iter().zip(&names).map(|(text, names)| frozen.vocabulary.pair(text, &names[0]));
        frozen.cache(&Vec::from_iter(pairs))?;
    } else {
        frozen.cache(texts.iter().chain(names.iter().flatten()))?;
    }
    let predictions = in_batches(&setup.run.device, &Vec::from_iter(&texts), |opinions, texts| {
        let question = |(text, &opinion): (usize, &usize)| CategoryQuestion { text, names: &names[opinion] };
        let questions: Vec<_> = opinions.iter().enumerate().map(question).collect();
        let aspects = encode_questions(input, frozen, &network.encoder, texts, &questions);
        network.heads.student(&aspects).predict(&aspects)
    });

    let keep_rates = predictions.iter().map(|prediction| f64::from(prediction.mask.keep_rate()));
    let keep_rate = keep_rates.sum::<f64>() / predictions.len() as f64;
    let answer = |opinion: usize| (gold[opinion], predictions[opinion].logits);
    let all = TwoWay::of((0..gold.len()).map(answer));
    let mixed = TwoWay::of((0..gold.len()).filter(|&opinion| is_mixed[opinion]).map(answer));
    Ok(Metrics::from([
        ("polarity_accuracy", all.accuracy),
        ("polarity_macro_f1", all.macro_f1),
        ("mixed_accuracy", mixed.accuracy),
        ("polarity_loss", all.loss),
        ("kept_words", 100.0 * keep_rate),
    ]))
}

/// How well each discriminator tells held-out native text from held-out text of its other side.
fn discriminator_accuracies(
    setup: &StudentSetup,
    network: &StudentNetwork,
    source: &[Pieces],
    translated: &[Pieces],
) -> Metrics {
    let mut metrics = Metrics::new();
    let native = Vec::from_iter(&setup.unlabelled_development);
    if native.is_empty() {
        return metrics;
    }
    let encode = |texts: &[&Pieces]| setup.encode_words(&network.encoder, texts);
    if let Some(discriminator) = &network.language
        && !source.is_empty()
    {
        let configurations = |texts: &Vec<&Pieces>| {
            let no_labels = vec![None; texts.len()];
            network
                .tagger()
                .forward(&encode(texts), &setup.backbone.trees(texts), &no_labels)
                .features
                .vectors
        };
        let classes = [&discriminated(source), &native].map(configurations);
        metrics.insert("language_discriminator_accuracy", discriminator.discriminate(classes, 0.0).accuracy);
    }
    if let Some(discriminator) = &network.translation
        && !translated.is_empty()
    {
        let classes = [&discriminated(translated), &native].map(|texts| encode(texts).means());
        metrics
            .insert("translation_discriminator_accuracy", discriminator.discriminate(classes, 0.0).accuracy);
    }
    metrics
}
