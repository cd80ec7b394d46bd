//! The counts behind F1 and accuracy.

use std::collections::BTreeSet;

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
