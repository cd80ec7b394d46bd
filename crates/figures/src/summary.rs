//! Counts what many reviews say. The memory that this needs grows with the number of distinct terms,
//! and not with the number of reviews.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use polyaspect_core::analysis::{Analysis, Aspect, Polarity};
use serde::{Deserialize, Serialize};

const QUOTES_PER_POLARITY: usize = 2;
const TERMS_PER_ASPECT: usize = 5;
const TOP_TERMS: usize = 20;

/// How often each polarity was found, in the order of [`Polarity::ALL`].
pub type PolarityCounts = [usize; 3];

/// A sentence that serves as an example of what reviews say about an aspect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    /// The id of the review that it comes from.
    pub id: String,
    /// The polarity of the aspect in this sentence.
    pub polarity: Polarity,
    /// The text of the sentence in parts. The flag is true for a part that RATS kept.
    pub parts: Vec<(String, bool)>,
    /// The aspect's score times the polarity's confidence. The quotes with the highest weights are shown.
    pub weight: f32,
}

/// What the reviews say about one aspect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AspectSummary {
    /// The category or the phrase.
    pub aspect: String,
    /// The number of reviews that discuss the aspect.
    pub reviews: usize,
    /// The number of sentences that discuss the aspect, by polarity.
    pub mentions: PolarityCounts,
    /// The aspect's most frequent terms, in lower case.
    pub terms: Vec<(String, PolarityCounts)>,
    /// For each polarity, the sentences of which the model is most certain.
    pub quotes: Vec<Quote>,
}

/// What a set of reviews says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The number of reviews.
    pub reviews: usize,
    /// The number of reviews that discuss no aspect.
    pub without_aspect: usize,
    /// The number of reviews with a sentence that the model cannot read.
    pub unreadable: usize,
    /// The number of reviews in each domain.
    pub domains: BTreeMap<String, usize>,
    /// The aspects that at least one review discusses.
    pub aspects: Vec<AspectSummary>,
    /// The most frequent terms of all aspects, in lower case.
    pub terms: Vec<(String, PolarityCounts)>,
}

/// Builds a [`Summary`] from one review at a time.
#[derive(Default)]
pub struct SummaryBuilder {
    /// Holds only the counts of reviews. [`Self::summary`] adds the aspects and the terms.
    totals: Summary,
    aspects: BTreeMap<String, AspectSummary>,
    terms_by_category: BTreeMap<String, BTreeMap<String, PolarityCounts>>,
}

impl SummaryBuilder {
    /// Counts one review.
    pub fn add(&mut self, id: &str, analysis: &Analysis) {
        let code_points: Vec<char> = analysis.text.chars().collect();
        let mut discussed = BTreeSet::new();
        for aspect in &analysis.aspects {
            // An aspect that the caller named has a mention for each sentence. A detected category is one mention.
            let mentions = aspect.mentions.as_deref().unwrap_or(std::slice::from_ref(aspect));
            for mention in mentions {
                let Some(polarity) = mention.polarity else { continue };
                let summary = self.aspects.entry(aspect.aspect.clone()).or_default();
                let is_first_mention = discussed.insert(&aspect.aspect);
                if is_first_mention {
                    summary.reviews += 1;
                }
                summary.mentions[polarity as usize] += 1;
                summary.consider_quote(Quote::of(id, polarity, mention, &code_points));
            }
        }
        for term in &analysis.terms {
            let terms = self.terms_by_category.entry(term.category.clone()).or_default();
            let counts = terms.entry(term.text.to_lowercase()).or_default();
            counts[term.polarity as usize] += 1;
        }

        self.totals.reviews += 1;
        if discussed.is_empty() {
            self.totals.without_aspect += 1;
        }
        if !analysis.unreadable.is_empty() {
            self.totals.unreadable += 1;
        }
        if let Some(domain) = &analysis.domain {
            *self.totals.domains.entry(domain.clone()).or_default() += 1;
        }
    }

    /// Summarises the reviews that have been added so far.
    pub fn summary(&self) -> Summary {
        let mut aspects = Vec::new();
        for (name, aspect) in &self.aspects {
            let terms = self.terms_by_category.get(name).into_iter().flatten();
            let terms = most_frequent(terms.map(|(term, counts)| (term, *counts)), TERMS_PER_ASPECT);
            aspects.push(AspectSummary { aspect: name.clone(), terms, ..aspect.clone() });
        }

        let mut all_terms: BTreeMap<&String, PolarityCounts> = BTreeMap::new();
        for (term, counts) in self.terms_by_category.values().flatten() {
            let totals = all_terms.entry(term).or_default();
            for (total, count) in totals.iter_mut().zip(counts) {
                *total += count;
            }
        }
        Summary { aspects, terms: most_frequent(all_terms, TOP_TERMS), ..self.totals.clone() }
    }
}

fn most_frequent<'a>(
    terms: impl IntoIterator<Item = (&'a String, PolarityCounts)>,
    limit: usize,
) -> Vec<(String, PolarityCounts)> {
    let mut terms = Vec::from_iter(terms);
    terms.sort_by_key(|(_, counts)| Reverse(counts.iter().sum::<usize>()));
    terms.into_iter().take(limit).map(|(term, counts)| (term.clone(), counts)).collect()
}

impl AspectSummary {
    /// Keeps a quote if it is new, and if its weight is among the highest of its polarity.
    fn consider_quote(&mut self, quote: Quote) {
        if self.quotes.iter().any(|known| known.parts == quote.parts) {
            return;
        }
        self.quotes.push(quote);
        self.quotes.sort_by(|a, b| a.polarity.cmp(&b.polarity).then(b.weight.total_cmp(&a.weight)));
        let mut seen = PolarityCounts::default();
        self.quotes.retain(|quote| {
            seen[quote.polarity as usize] += 1;
            seen[quote.polarity as usize] <= QUOTES_PER_POLARITY
        });
    }
}

impl Quote {
    fn of(id: &str, polarity: Polarity, mention: &Aspect, code_points: &[char]) -> Self {
        // The analysis may have been read from a file, so its offsets may lie outside the text.
        let sentence = code_points.iter().enumerate().take(mention.span.end).skip(mention.span.start);
        let mut parts: Vec<(String, bool)> = Vec::new();
        for (offset, &code_point) in sentence {
            let is_kept = mention.evidence.iter().any(|&[start, end]| (start..end).contains(&offset));
            match parts.last_mut() {
                Some((text, part_is_kept)) if *part_is_kept == is_kept => text.push(code_point),
                _ => parts.push((code_point.into(), is_kept)),
            }
        }
        let weight = mention.score * mention.confidence.unwrap_or(0.0);
        Self { id: id.into(), polarity, parts, weight }
    }
}
