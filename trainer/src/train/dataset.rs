//! The labels joined to their translations, and the unlabelled text, each split for development.

use std::collections::{BTreeMap, BTreeSet};

use polyaspect_model::{
    analysis::{Polarity, Span},
    metrics::{Labelled, Opinion},
    model::aspect_wording,
    text,
};

use serde::Serialize;

use crate::{
    Result,
    corpus::{CorpusSentence, Translation, read_labels, read_semeval, read_translations},
    error::InFile,
    files,
    recipe::{Locations, Recipe, Task},
};

/// What a label is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// A category, by its index in the dataset.
    Category(usize),
    /// A term, by its index in the sentence.
    Term(usize),
}

/// One polarity that teacher and student both learn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Question {
    pub subject: Subject,
    pub polarity: Polarity,
}

/// A sentence in one language.
#[derive(Clone, Debug)]
pub struct Version {
    pub text: String,
    /// The terms, paired by order with the English ones. `None` where a translation has another
    /// number of them: its projection has lost or split a term, and would teach that.
    pub terms: Option<Vec<Span>>,
}

/// An English sentence with its labels and translations.
#[derive(Clone, Debug)]
pub struct Source {
    /// English first.
    pub versions: Vec<Version>,
    pub opinions: Vec<Opinion>,
    /// The categories that it discusses.
    pub categories: BTreeSet<usize>,
    /// The category of each term: that of the first opinion on it.
    pub term_categories: Vec<usize>,
    pub questions: Vec<Question>,
}

impl Source {
    fn new(english: Labelled, translations: Vec<Translation>, categories: &[String]) -> Self {
        let Labelled { text, opinions } = &english;
        let category = |opinion: &Opinion| categories.partition_point(|name| *name < opinion.category);
        let terms = english.terms();

        let by_category = opinions.iter().map(|opinion| (Subject::Category(category(opinion)), opinion));
        let by_term = terms.values().enumerate().map(|(at, &opinion)| (Subject::Term(at), opinion));
        let questions: BTreeSet<_> = by_category
            .chain(by_term)
            .filter_map(|(subject, opinion)| Some(Question { subject, polarity: opinion.polarity? }))
            .collect();

        let mut versions = vec![Version { text: text.clone(), terms: Some(terms.keys().copied().collect()) }];
        versions.extend(translations.into_iter().map(|translation| Version {
            text: translation.text,
            terms: Some(translation.terms).filter(|projected| projected.len() == terms.len()),
        }));
        Self {
            versions,
            categories: opinions.iter().map(category).collect(),
            term_categories: terms.values().map(|opinion| category(opinion)).collect(),
            questions: questions.into_iter().collect(),
            opinions: english.opinions,
        }
    }

    pub fn english(&self) -> &Version {
        &self.versions[0]
    }

    /// The English words of a term.
    pub fn term_text(&self, term: usize) -> String {
        self.english().terms.as_ref().expect("English has its own terms")[term].of(&self.english().text)
    }

    /// The labels carried over to each version whose terms pair up, with its index.
    pub fn labelled_versions(&self) -> impl Iterator<Item = (usize, Labelled)> {
        self.versions.iter().enumerate().filter_map(|(language, version)| {
            let moved: BTreeMap<_, _> =
                self.english().terms.as_ref()?.iter().zip(version.terms.as_ref()?).collect();
            let carry = |opinion: &Opinion| Opinion {
                target: opinion.target.map(|span| *moved[&span]),
                ..opinion.clone()
            };
            let opinions = self.opinions.iter().map(carry).collect();
            Some((language, Labelled { text: version.text.clone(), opinions }))
        })
    }
}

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
