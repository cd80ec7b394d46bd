//! The aspects that a run learns: each domain's categories, the labels that are free phrases, and
//! the names of both.

use std::collections::{BTreeMap, BTreeSet};

use polyaspect_model::{
    labels::{Domain, Labels, aspect_wording, plain_spelling},
    metrics::Labelled,
    text,
};
use serde::de::DeserializeOwned;

use super::parallel::{CorpusFiles, ParallelSentence};
use crate::{
    corpus::CorpusSentence,
    error::{Error, Result},
    files,
    recipe::{Data, Locations},
};

/// The category of every opinion of a domain whose corpora have none.
const ONLY_CATEGORY: &str = "GENERAL";

/// Some categories, with their other spellings.
type Spellings = BTreeMap<String, Vec<String>>;
/// The categories of each domain.
type Mapping = BTreeMap<String, Spellings>;

/// Every aspect of a run. An aspect's index counts the categories, and then the phrases.
#[derive(Clone, Debug)]
pub struct Inventory {
    /// The domains, and the categories in alphabetical order.
    pub labels: Labels,
    /// The labels that the mapping lacks, in alphabetical order.
    phrases: Vec<String>,
    /// For each aspect its names, English first.
    pub names: Vec<Vec<String>>,
}

impl Inventory {
    /// Lists the aspects of the sentences' labels, and respells those labels by the recipe's mapping.
    pub(super) fn of(
        sentences: &mut [ParallelSentence],
        corpora: &[CorpusFiles],
        data: &Data,
        locations: &Locations,
    ) -> Result<Self> {
        let mapping: Mapping = read_if_named(&data.categories, locations)?;
        for ParallelSentence { corpus, sentence, .. } in &mut *sentences {
            if let CorpusFiles { category: Some(category), domain, .. } = &corpora[*corpus] {
                categorise_by_words(sentence, mapping.get(domain), category);
            }
        }
        give_a_category_where_there_are_none(sentences, corpora);
        let mut by_domain = BTreeMap::<_, BTreeSet<_>>::new();
        let mut phrases = BTreeSet::new();
        for ParallelSentence { corpus, sentence, .. } in sentences {
            let domain = &corpora[*corpus].domain;
            for label in sentence.labelled.opinions.iter_mut().filter_map(|opinion| opinion.category.as_mut())
            {
                let category = match mapping.get(domain) {
                    Some(spellings) => category_of(label, spellings),
                    None => Some(label.clone()),
                };
                if let Some(category) = category {
                    *label = category;
                    by_domain.entry(domain).or_default().insert(label.clone());
                } else {
                    *label = plain_spelling(label);
                    phrases.insert(label.clone());
                }
            }
        }

        let categories = Vec::from_iter(BTreeSet::from_iter(by_domain.values().flatten().cloned()));
        let mut domains: Vec<Domain> = Vec::new();
        for CorpusFiles { domain: name, .. } in corpora {
            let Some(in_domain) = by_domain.get(name) else {
                return Err(Error::Recipe(format!("no opinion of the domain `{name}` has a category")));
            };
            if domains.iter().all(|known| known.name != *name) {
                let index_of = |category| categories.partition_point(|other| other < category);
                domains.push(Domain {
                    name: name.clone(),
                    categories: in_domain.iter().map(index_of).collect(),
                });
            }
        }

        let mut lexicon: BTreeMap<String, Vec<String>> = read_if_named(&data.lexicon, locations)?;
        // An aspect that the lexicon lacks is named by the words of its label.
        let names_of = |aspect: &String| {
            lexicon
                .remove(aspect)
                .filter(|names| !names.is_empty())
                .unwrap_or_else(|| vec![aspect_wording(aspect)])
        };
        let names = categories.iter().chain(&phrases).map(names_of).collect();
        Ok(Self { labels: Labels { domains, categories }, phrases: Vec::from_iter(phrases), names })
    }

    /// The index of a category or a phrase, as the respelt labels have it.
    pub fn aspect(&self, label: &String) -> Option<usize> {
        let categories = &self.labels.categories;
        categories
            .binary_search(label)
            .or_else(|_| self.phrases.binary_search(label).map(|at| categories.len() + at))
            .ok()
    }

    /// The label of a category or a phrase, by its index.
    pub fn label(&self, aspect: usize) -> &String {
        let categories = &self.labels.categories;
        categories.get(aspect).unwrap_or_else(|| &self.phrases[aspect - categories.len()])
    }

    /// The English wording of a category or a phrase.
    pub fn english_name(&self, aspect: &str) -> String {
        self.labels
            .category(aspect)
            .map_or_else(|| aspect_wording(aspect), |category| self.names[category][0].clone())
    }
}

fn read_if_named<T: DeserializeOwned + Default>(path: &Option<String>, locations: &Locations) -> Result<T> {
    path.as_ref().map_or(Ok(T::default()), |path| files::read_toml(&locations.resolve(path)))
}

/// Gives a category to each opinion that has none: the one that a word of its term or of its expression
/// spells, as "price" and "cheap" may, or else `otherwise`.
fn categorise_by_words(sentence: &mut CorpusSentence, spellings: Option<&Spellings>, otherwise: &str) {
    let Labelled { text, opinions } = &mut sentence.labelled;
    for (opinion, &expression) in opinions.iter_mut().zip(&sentence.expressions) {
        let mut words =
            opinion.target.into_iter().chain(expression).flat_map(|span| text::words(&span.of(text)));
        let spelt =
            spellings.and_then(|spellings| words.find_map(|word| category_of(word.plain_text(), spellings)));
        opinion.category.get_or_insert(spelt.unwrap_or_else(|| otherwise.into()));
    }
}

/// A domain needs at least one category, even if its corpora label only terms.
fn give_a_category_where_there_are_none(sentences: &mut [ParallelSentence], corpora: &[CorpusFiles]) {
    for domain in BTreeSet::from_iter(corpora.iter().map(|corpus| &corpus.domain)) {
        let in_domain = sentences.iter_mut().filter(|parallel| corpora[parallel.corpus].domain == *domain);
        let opinions =
            Vec::from_iter(in_domain.flat_map(|parallel| &mut parallel.sentence.labelled.opinions));
        if opinions.iter().all(|opinion| opinion.category.is_none()) {
            for opinion in opinions {
                opinion.category = Some(ONLY_CATEGORY.into());
            }
        }
    }
}

fn category_of(label: &str, categories: &Spellings) -> Option<String> {
    let label = plain_spelling(label);
    let means = |(name, others): &(&String, &Vec<String>)| {
        others.iter().chain([*name]).any(|spelling| plain_spelling(spelling) == label)
    };
    categories.iter().find(means).map(|(name, _)| name.clone())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::LabelFile;

    #[test]
    fn an_opinion_with_no_category_gets_the_one_that_its_words_spell() {
        let line = "Fair Price , neat seams , too expensive####\
                    [([1], [0], 'POS'), ([4], [3], 'POS'), ([-1], [6, 7], 'NEG')]";
        let (_, mut sentence) = LabelFile::of("a.txt", line.as_bytes()).sentences.remove(0);
        let spellings = Spellings::from([("COST".into(), vec!["price".into(), "expensive".into()])]);
        categorise_by_words(&mut sentence, Some(&spellings), "ITEM");
        let categories = sentence.labelled.judgements().map(|(category, _)| category);
        assert_eq!(Vec::from_iter(categories), ["COST", "ITEM", "COST"]);
    }
}
