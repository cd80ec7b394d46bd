//! Reads a recipe's labelled corpora, and joins each sentence to its translations.

use std::collections::BTreeMap;

use polyaspect_model::{
    analysis::Polarity,
    metrics::{Labelled, Opinion},
};

use crate::{
    corpus::{CorpusSentence, Translation, read_labels, read_text, read_translations},
    error::{InFile, Result},
    recipe::{LANGUAGE, Locations, MAIN_CORPUS, Recipe, SOURCE_LANGUAGE, Task, Teaches},
};

/// A corpus of a recipe, with its paths written out.
pub struct CorpusFiles {
    pub name: String,
    pub domain: String,
    pub teaches: Teaches,
    /// The index of its convention for terms, unless that is the main corpus's.
    pub convention: Option<usize>,
    whole_reviews: bool,
    /// The category of an opinion that has none.
    pub category: Option<String>,
    /// The language of its `labels`.
    pub language: usize,
    pub labels: Vec<String>,
    /// For each other language, one file for each of `labels`.
    pub translations: Vec<Vec<String>>,
}

/// A sentence with its translations.
pub struct ParallelSentence {
    /// The index of its [`CorpusFiles`].
    pub corpus: usize,
    pub sentence: CorpusSentence,
    pub translations: Vec<Translation>,
}

impl CorpusFiles {
    /// Every corpus of a recipe, with the main one first.
    pub fn all_of(Recipe { data, about, .. }: &Recipe) -> Vec<Self> {
        let domain = about.as_ref().map_or_default(|about| about.domain.clone());
        let mut all = vec![Self {
            name: MAIN_CORPUS.into(),
            domain: domain.clone(),
            teaches: Teaches::All,
            convention: None,
            whole_reviews: false,
            category: None,
            language: 0,
            labels: data.labels.paths().into(),
            translations: data.translations.iter().map(|files| files.paths().into()).collect(),
        }];
        for corpus in &data.more {
            let paths = corpus.files.paths();
            let written_in =
                |language: &str| paths.iter().map(|path| path.replace(LANGUAGE, language)).collect();
            let others = data.languages.iter().filter(|_| corpus.is_translated());
            all.push(Self {
                name: corpus.name.clone(),
                domain: corpus.domain.clone().unwrap_or(domain.clone()),
                teaches: corpus.teaches,
                convention: corpus
                    .convention
                    .as_ref()
                    .and_then(|name| data.conventions().iter().position(|known| *known == name)),
                whole_reviews: corpus.whole_reviews,
                category: corpus.category.clone(),
                language: corpus.language.as_ref().and_then(|name| data.language(name)).unwrap_or(0),
                labels: written_in(SOURCE_LANGUAGE),
                translations: others.map(|language| written_in(language)).collect(),
            });
        }
        all
    }

    fn read(&self, corpus: usize, locations: &Locations) -> Result<Vec<ParallelSentence>> {
        let read = if self.teaches == Teaches::Text { read_text } else { read_labels };
        let mut all = Vec::new();
        for (part, labels) in self.labels.iter().map(|path| locations.resolve(path)).enumerate() {
            let mut texts = read(&labels)?;
            if self.whole_reviews {
                texts = texts.iter().flat_map(CorpusSentence::divided).collect();
            }
            let mut sentences: Vec<_> = texts
                .into_iter()
                .map(|sentence| ParallelSentence { corpus, sentence, translations: vec![] })
                .collect();
            for path in self.translations.iter().map(|paths| locations.resolve(&paths[part])) {
                let translations = read_translations(&path)?;
                if translations.len() != sentences.len() {
                    let found = translations.len();
                    return Err(format!(
                        "it has {found} sentences, but {} has {}",
                        labels.display(),
                        sentences.len()
                    ))
                    .in_file(&path);
                }
                for (sentence, translation) in sentences.iter_mut().zip(translations) {
                    sentence.translations.push(translation);
                }
            }
            all.extend(sentences);
        }
        if self.teaches == Teaches::Contrasts {
            all.retain(|parallel| parallel.sentence.labelled.is_mixed());
            for parallel in &mut all {
                parallel.sentence.labelled.opinions.retain(is_two_way);
            }
        }
        Ok(all)
    }
}

/// Every sentence of every corpus, with the labels that the recipe's task uses.
pub fn read_parallel(
    corpora: &[CorpusFiles],
    recipe: &Recipe,
    locations: &Locations,
) -> Result<Vec<ParallelSentence>> {
    let mut all = Vec::new();
    for (corpus, files) in corpora.iter().enumerate() {
        all.extend(files.read(corpus, locations)?);
    }
    if recipe.task == Task::Polarity {
        keep_two_way(
            all.iter_mut().map(|parallel| &mut parallel.sentence.labelled).collect(),
            recipe.data.min_category_size,
        );
        all.retain(|parallel| !parallel.sentence.labelled.opinions.is_empty());
        for parallel in &mut all {
            parallel.sentence.has_lost_term = false;
            for translation in &mut parallel.translations {
                translation.terms = Some(vec![]);
            }
        }
    }
    Ok(all)
}

fn is_two_way(opinion: &Opinion) -> bool {
    matches!(opinion.polarity, Some(Polarity::Positive | Polarity::Negative))
}

/// RTCLD's section 4.1: keeps the positive and negative opinions, without their terms, of the
/// categories that have at least `min_category_size` of them.
pub fn keep_two_way(mut sentences: Vec<&mut Labelled>, min_category_size: usize) {
    let mut sizes: BTreeMap<Option<String>, usize> = BTreeMap::new();
    for Labelled { opinions, .. } in &mut sentences {
        opinions.retain(|opinion| opinion.category.is_some() && is_two_way(opinion));
        for opinion in opinions {
            opinion.target = None;
            *sizes.entry(opinion.category.clone()).or_default() += 1;
        }
    }
    for sentence in sentences {
        sentence.opinions.retain(|opinion| sizes[&opinion.category] >= min_category_size);
    }
}
