//! The labels joined to their translations, and the unlabelled text, each split for development.

use std::collections::{BTreeMap, BTreeSet};

use polyaspect_model::{analysis::Polarity, metrics::Labelled, model::aspect_wording, text};

use serde::Serialize;

use super::source::Source;
use crate::{
    Result,
    corpus::{CorpusSentence, Translation, read_labels, read_semeval, read_translations},
    error::InFile,
    files,
    recipe::{Locations, Recipe, Task},
};

/// Everything that a run learns from.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// In alphabetical order.
    pub categories: Vec<String>,
    /// For each category its names, English first.
    pub category_names: Vec<Vec<String>>,
    pub train: Vec<Source>,
    /// Whole reviews, so that no sentence or translation of them is trained on.
    pub development: Vec<Source>,
    pub unlabelled: UnlabelledText,
    /// A checksum of each labelled file that it was read from.
    pub checksums: Vec<u32>,
}

/// Target-language sentences, without their labels.
#[derive(Clone, Debug, Default, Serialize)]
pub struct UnlabelledText {
    pub train: Vec<String>,
    pub development: Vec<String>,
}

impl UnlabelledText {
    fn read(recipe: &Recipe, locations: &Locations) -> Result<Self> {
        let mut all = Self::default();
        let Some(settings) = &recipe.unlabelled else { return Ok(all) };
        for path in &settings.text {
            let mut sentences = read_semeval(&locations.resolve(path))?;
            sentences.retain(|sentence| !text::words(&sentence.labelled.text).is_empty());
            let (development, train): (Vec<_>, Vec<_>) =
                sentences.into_iter().partition(|own| is_held_out(own, recipe));
            let used = (settings.share * train.len() as f64).ceil() as usize;
            all.train.extend(train.into_iter().take(used).map(|sentence| sentence.labelled.text));
            all.development.extend(development.into_iter().map(|sentence| sentence.labelled.text));
        }
        Ok(all)
    }
}

fn is_held_out(sentence: &CorpusSentence, recipe: &Recipe) -> bool {
    (sentence.review + 1).is_multiple_of(recipe.data.hold_out_every)
}

/// RTCLD's section 4.1: keeps the positive and negative opinions, without their terms, of the
/// categories that have at least `min_category_size` of them.
pub fn keep_two_way(mut sentences: Vec<&mut Labelled>, min_category_size: usize) {
    let mut sizes: BTreeMap<String, usize> = BTreeMap::new();
    for Labelled { opinions, .. } in &mut sentences {
        opinions.retain(|opinion| matches!(opinion.polarity, Some(Polarity::Positive | Polarity::Negative)));
        for opinion in opinions {
            opinion.target = None;
            *sizes.entry(opinion.category.clone()).or_default() += 1;
        }
    }
    for sentence in sentences {
        sentence.opinions.retain(|opinion| sizes[&opinion.category] >= min_category_size);
    }
}

/// Each labelled sentence with its translations.
fn read_parallel(recipe: &Recipe, locations: &Locations) -> Result<Vec<(CorpusSentence, Vec<Translation>)>> {
    let mut all = Vec::new();
    for (part, labels_path) in
        recipe.data.labels.paths().iter().map(|path| locations.resolve(path)).enumerate()
    {
        let mut sentences: Vec<_> = read_labels(&labels_path)?.into_iter().map(|own| (own, vec![])).collect();
        for path in recipe.data.translations.iter().map(|files| locations.resolve(&files.paths()[part])) {
            let own = read_translations(&path)?;
            if own.len() != sentences.len() {
                let (found, expected, labels) = (own.len(), sentences.len(), labels_path.display());
                return Err(format!("it has {found} sentences, but {labels} has {expected}")).in_file(&path);
            }
            sentences.iter_mut().zip(own).for_each(|((_, translations), own)| translations.push(own));
        }
        all.extend(sentences);
    }
    if recipe.task == Task::Polarity {
        keep_two_way(
            all.iter_mut().map(|(own, _)| &mut own.labelled).collect(),
            recipe.data.min_category_size,
        );
        all.retain(|(own, _)| !own.labelled.opinions.is_empty());
        all.iter_mut().flat_map(|(_, translations)| translations).for_each(|own| own.terms.clear());
    }
    Ok(all)
}

impl Dataset {
    pub fn read(recipe: &Recipe, locations: &Locations) -> Result<Self> {
        let labels_path = locations.resolve(&recipe.data.labels.paths()[0]);
        let sentences = read_parallel(recipe, locations)?;
        let categories = sentences
            .iter()
            .flat_map(|(sentence, _)| &sentence.labelled.opinions)
            .map(|opinion| opinion.category.clone());
        let categories = Vec::from_iter(BTreeSet::from_iter(categories));
        let (mut train, mut development) = (Vec::new(), Vec::new());
        for (sentence, translations) in sentences {
            if sentence.out_of_scope || text::words(&sentence.labelled.text).is_empty() {
                continue;
            }
            let part = if is_held_out(&sentence, recipe) { &mut development } else { &mut train };
            part.push(Source::new(sentence.labelled, translations, &categories));
        }
        for (part, name) in [(&train, "training"), (&development, "development")] {
            if part.iter().all(|source| source.questions.is_empty()) {
                return Err(format!("no opinion is left for {name}: add reviews, or change hold_out_every"))
                    .in_file(&labels_path);
            }
        }
        let category_names = category_names(&categories, recipe, locations)?;
        let corpora = [&recipe.data.labels].into_iter().chain(&recipe.data.translations);
        let paths = corpora.flat_map(|files| files.paths()).chain(&recipe.data.lexicon);
        let checksum =
            |path: &String| Ok(crc32fast::hash(files::read_text(&locations.resolve(path))?.as_bytes()));
        Ok(Self {
            categories,
            category_names,
            train,
            development,
            unlabelled: UnlabelledText::read(recipe, locations)?,
            checksums: paths.map(checksum).collect::<Result<_>>()?,
        })
    }

    /// The English wording of a category or a phrase.
    pub fn english_name(&self, aspect: &str) -> String {
        let category = self.categories.iter().position(|category| category.eq_ignore_ascii_case(aspect));
        category.map_or_else(|| aspect_wording(aspect), |category| self.category_names[category][0].clone())
    }
}

/// A category that the lexicon lacks goes by its own words.
fn category_names(categories: &[String], recipe: &Recipe, locations: &Locations) -> Result<Vec<Vec<String>>> {
    let lexicon = recipe.data.lexicon.as_ref().map(|path| files::read_toml(&locations.resolve(path)));
    let mut lexicon: BTreeMap<String, Vec<String>> = lexicon.transpose()?.unwrap_or_default();
    let names = |category: &String| {
        lexicon
            .remove(category)
            .filter(|names| !names.is_empty())
            .unwrap_or_else(|| vec![aspect_wording(category)])
    };
    Ok(categories.iter().map(names).collect())
}
