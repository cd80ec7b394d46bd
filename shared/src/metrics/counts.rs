//! The counts behind F1 and accuracy.

use std::collections::BTreeSet;

use polyaspect_core::analysis::Span;
use serde::{Serialize, Serializer, ser::SerializeMap};

/// Counts for precision and recall.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Matches {
    /// The number of items in the labels.
    pub gold: usize,
    /// The number of items in the answers.
    pub predicted: usize,
    /// The number of items in both.
    pub correct: usize,
}

impl Matches {
    /// Counts the distinct items of one sentence.
    pub fn add<T: Ord>(&mut self, gold: impl IntoIterator<Item = T>, predicted: impl IntoIterator<Item = T>) {
        let gold = BTreeSet::from_iter(gold);
        let predicted = BTreeSet::from_iter(predicted);
        self.gold += gold.len();
        self.predicted += predicted.len();
        self.correct += gold.intersection(&predicted).count();
    }

    /// Precision in percent.
    pub fn precision(&self) -> f64 {
        percent(self.correct, self.predicted)
    }

    /// Recall in percent.
    pub fn recall(&self) -> f64 {
        percent(self.correct, self.gold)
    }

    /// F1 in percent.
    pub fn f1(&self) -> f64 {
        percent(2 * self.correct, self.gold + self.predicted)
    }
}

impl Serialize for Matches {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (key, count) in [("gold", self.gold), ("predicted", self.predicted), ("correct", self.correct)] {
            map.serialize_entry(key, &count)?;
        }
        for (key, share) in [("precision", self.precision()), ("recall", self.recall()), ("f1", self.f1())] {
            map.serialize_entry(key, &share)?;
        }
        map.end()
    }
}

/// Counts for corpora that draw a term's boundaries in their own way. A found term is right if it overlaps
/// a gold term of its polarity, and a gold term is found likewise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Overlaps {
    /// The found terms that are right.
    pub precision: Share,
    /// The gold terms that are found.
    pub recall: Share,
    /// The harmonic mean of the two, in percent.
    pub f1: f64,
}

impl Overlaps {
    /// Counts the terms of one text, each with its polarity. Returns whether none is wrong or missed.
    pub fn add<P: PartialEq>(&mut self, gold: &[(Span, P)], found: &[(Span, P)]) -> bool {
        let mut are_all_right = true;
        for (share, terms, others) in [(&mut self.precision, found, gold), (&mut self.recall, gold, found)] {
            for (span, polarity) in terms {
                let is_right = others.iter().any(|other| other.0.overlaps(*span) && other.1 == *polarity);
                share.add(is_right);
                are_all_right &= is_right;
            }
        }
        let sum = self.precision.percent + self.recall.percent;
        self.f1 = if sum > 0.0 { 2.0 * self.precision.percent * self.recall.percent / sum } else { 0.0 };
        are_all_right
    }
}

/// How many of some cases meet a condition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Share {
    /// The number of cases.
    pub of: usize,
    /// How many of them meet the condition.
    pub count: usize,
    /// That share, in percent.
    pub percent: f64,
}

impl Share {
    /// Counts one case.
    pub fn add(&mut self, meets_condition: bool) {
        self.of += 1;
        self.count += usize::from(meets_condition);
        self.percent = percent(self.count, self.of);
    }
}

pub(super) fn percent(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { 100.0 * part as f64 / whole as f64 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overlap_needs_a_shared_character_and_the_same_polarity() {
        let term = |start, end, polarity| (Span { start, end }, polarity);
        let gold = [term(0, 9, '+'), term(12, 15, '-')];
        let found = [term(0, 3, '+'), term(4, 9, '+'), term(9, 12, '-'), term(12, 15, '+'), term(8, 10, '+')];
        let mut overlaps = Overlaps::default();
        assert!(!overlaps.add(&gold, &found) && Overlaps::default().add(&gold[..1], &found[..2]));
        assert_eq!((overlaps.precision.percent, overlaps.recall.percent), (60.0, 50.0));
        assert_eq!(overlaps.f1, 6000.0 / 110.0);
    }
}
