//! A labelled sentence with its translations, and the questions that it answers.

use std::collections::{BTreeMap, BTreeSet};

use polyaspect_model::{
    analysis::{Polarity, Span},
    metrics::{Labelled, Opinion},
};

use crate::corpus::Translation;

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
    /// `categories` is sorted, and holds those of the labels.
    pub fn new(english: Labelled, translations: Vec<Translation>, categories: &[String]) -> Self {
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
