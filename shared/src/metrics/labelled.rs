//! A sentence with its gold labels.

use std::collections::BTreeMap;

use polyaspect_core::analysis::{Polarity, Span};

/// One label of a sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Opinion {
    /// The term that it is about, if the sentence names one.
    pub target: Option<Span>,
    /// Its category, in a corpus that has them.
    pub category: Option<String>,
    /// `None` stands for `conflict`, which no answer matches.
    pub polarity: Option<Polarity>,
}

/// A sentence as a corpus divides it, with its labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Labelled {
    /// The untrimmed text.
    pub text: String,
    /// Its labels, duplicates included.
    pub opinions: Vec<Opinion>,
}

impl Labelled {
    /// Each distinct target in reading order, with the first opinion on it.
    pub fn terms(&self) -> BTreeMap<Span, &Opinion> {
        // Reversed, so that the first opinion on a span is the one that stays.
        self.opinions.iter().rev().filter_map(|opinion| Some((opinion.target?, opinion))).collect()
    }

    /// The category and the polarity of each opinion that has a category.
    pub fn judgements(&self) -> impl Iterator<Item = (&String, Option<Polarity>)> + Clone {
        self.opinions.iter().filter_map(|opinion| Some((opinion.category.as_ref()?, opinion.polarity)))
    }

    /// Whether it holds both a positive and a negative opinion.
    pub fn is_mixed(&self) -> bool {
        let holds = |polarity| self.opinions.iter().any(|opinion| opinion.polarity == Some(polarity));
        holds(Polarity::Positive) && holds(Polarity::Negative)
    }
}
