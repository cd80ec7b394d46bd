//! A labelled sentence with its translations, and the questions that it answers.

use std::collections::{BTreeMap, BTreeSet};

use polyaspect_model::{
    analysis::{Polarity, Span},
    metrics::{Labelled, Opinion},
};

use super::{
    inventory::Inventory,
    parallel::{CorpusFiles, ParallelSentence},
};
use crate::recipe::Teaches;

/// What a label is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// A category or a phrase, by its index in the inventory.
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
    /// 0 for English, then the others in the recipe's order.
    pub language: usize,
    pub text: String,
    /// The terms, paired by order with the English ones. `None` where they are not known, or where
    /// a translation has another number of them. Its projection has then lost or split a term, and the
    /// student must not learn that mistake.
    pub terms: Option<Vec<Span>>,
}

/// A sentence of a corpus, with whatever labels and translations it has.
#[derive(Clone, Debug)]
pub struct TrainingSentence {
    /// The index of its corpus in the recipe.
    pub corpus: usize,
    pub domain: usize,
    /// The convention that its terms follow, unless that is the main corpus's.
    pub convention: Option<usize>,
    /// The original, and then its translations.
    pub versions: Vec<Version>,
    pub opinions: Vec<Opinion>,
    /// The aspects that it discusses. `None` where the labels may not name them all.
    pub aspects: Option<BTreeSet<usize>>,
    /// The category of each term: that of the first opinion on it.
    pub term_categories: Vec<Option<usize>>,
    pub questions: Vec<Question>,
}

impl TrainingSentence {
    pub(super) fn new(
        ParallelSentence { corpus, sentence, translations }: ParallelSentence,
        files: &CorpusFiles,
        inventory: &Inventory,
    ) -> Self {
        let labelled = sentence.labelled;
        let aspect = |opinion: &Opinion| inventory.aspect(opinion.category.as_ref()?);
        let marks_terms = match files.teaches {
            Teaches::All => true,
            Teaches::Contrasts => labelled.opinions.iter().any(|opinion| opinion.target.is_some()),
            Teaches::Categories | Teaches::Text => false,
        };
        let terms = (marks_terms && !sentence.has_lost_term).then(|| labelled.terms());
        let term_opinions = || terms.iter().flat_map(BTreeMap::values);

        let by_category = labelled
            .opinions
            .iter()
            .filter_map(|opinion| Some((Subject::Category(aspect(opinion)?), opinion)));
        let by_term = term_opinions().enumerate().map(|(at, &opinion)| (Subject::Term(at), opinion));
        let questions: BTreeSet<_> = by_category
            .chain(by_term)
            .filter_map(|(subject, opinion)| Some(Question { subject, polarity: opinion.polarity? }))
            .collect();

        let spans = terms.as_ref().map(|terms| terms.keys().copied().collect());
        let mut versions =
            vec![Version { language: files.language, text: labelled.text.clone(), terms: spans }];
        versions.extend((1..).zip(translations).map(|(language, translation)| {
            Version {
                language,
                text: translation.text,
                terms: translation
                    .terms
                    .filter(|projected| Some(projected.len()) == terms.as_ref().map(BTreeMap::len)),
            }
        }));
        let has_categories = labelled.opinions.is_empty() || labelled.judgements().next().is_some();
        let names_all_aspects = has_categories && matches!(files.teaches, Teaches::All | Teaches::Categories);
        let is_category = |&aspect: &usize| aspect < inventory.labels.categories.len();
        Self {
            corpus,
            domain: inventory.labels.domain(&files.domain).expect("the inventory has each corpus's domain"),
            convention: files.convention,
            versions,
            aspects: names_all_aspects.then(|| labelled.opinions.iter().filter_map(aspect).collect()),
            term_categories: term_opinions().map(|opinion| aspect(opinion).filter(is_category)).collect(),
            questions: questions.into_iter().collect(),
            opinions: labelled.opinions,
        }
    }

    pub fn english(&self) -> &Version {
        &self.versions[0]
    }

    /// The English words of a term.
    pub fn term_text(&self, term: usize) -> String {
        self.english().terms.as_ref().expect("a sentence with a term has English terms")[term]
            .of(&self.english().text)
    }

    /// Every version, with the categories and polarities of the original and without its terms.
    pub fn judged_versions(&self) -> impl Iterator<Item = Labelled> {
        let opinions: Vec<_> =
            self.opinions.iter().map(|opinion| Opinion { target: None, ..opinion.clone() }).collect();
        self.versions
            .iter()
            .map(move |version| Labelled { text: version.text.clone(), opinions: opinions.clone() })
    }

    /// Each version whose terms pair up with the original's, with all the labels, after its index.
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
