//! Where an answer differs from its labels, for an error analysis like RTCLD's section 4.5.

use std::collections::BTreeSet;

use polyaspect_core::analysis::{Polarity, Span};
use serde::Serialize;

use super::{answers::Answer, labelled::Labelled};

/// What went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A gold term was not found with its exact span.
    MissedTerm,
    /// A term was found that is not in the labels.
    ExtraTerm,
    /// A term was found, with the wrong polarity.
    TermPolarity,
    /// A gold category was not detected.
    MissedCategory,
    /// A category was detected that is not in the labels.
    ExtraCategory,
    /// An opinion's category, once named, got the wrong polarity.
    CategoryPolarity,
}

/// One thing that the scores count against a model.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mistake {
    /// What went wrong.
    pub kind: Kind,
    /// The term's text, or the category.
    pub aspect: String,
    /// For a wrong polarity, the label.
    pub gold: Option<&'static str>,
    /// For a wrong polarity, the answer.
    pub found: Option<&'static str>,
    /// For a category's wrong polarity, the runs of words that RATS kept.
    pub evidence: Vec<String>,
}

impl Mistake {
    fn new(kind: Kind, aspect: String) -> Self {
        Self { kind, aspect, gold: None, found: None, evidence: vec![] }
    }

    fn polarity(kind: Kind, aspect: String, gold: Option<Polarity>, found: Polarity) -> Option<Self> {
        if gold == Some(found) {
            return None;
        }
        let gold = gold.map_or("conflict", Polarity::name);
        Some(Self { gold: Some(gold), found: Some(found.name()), ..Self::new(kind, aspect) })
    }

    /// Every mistake in a model's answer to a sentence.
    pub fn all(sentence: &Labelled, answer: &Answer) -> Vec<Self> {
        let mut mistakes = Vec::new();
        let mut gold_terms = sentence.terms();
        for term in &answer.free.terms {
            mistakes.extend(match gold_terms.remove(&term.span) {
                Some(gold) => {
                    Self::polarity(Kind::TermPolarity, term.text.clone(), gold.polarity, term.polarity)
                }
                None => Some(Self::new(Kind::ExtraTerm, term.text.clone())),
            });
        }
        mistakes.extend(gold_terms.keys().map(|span| Self::new(Kind::MissedTerm, span.of(&sentence.text))));

        let gold: BTreeSet<_> = sentence.judgements().map(|(category, _)| category).collect();
        let found: BTreeSet<_> = answer.detected().collect();
        mistakes.extend(found.difference(&gold).map(|&name| Self::new(Kind::ExtraCategory, name.clone())));
        mistakes.extend(gold.difference(&found).map(|&name| Self::new(Kind::MissedCategory, name.clone())));

        for ((_, gold), aspect) in sentence.judgements().zip(&answer.judged) {
            let evidence = aspect.evidence.iter().map(|&[start, end]| Span { start, end }.of(&sentence.text));
            let found = aspect.probabilities.best();
            if let Some(mistake) = Self::polarity(Kind::CategoryPolarity, aspect.aspect.clone(), gold, found)
            {
                mistakes.push(Self { evidence: evidence.collect(), ..mistake });
            }
        }
        mistakes
    }
}
