//! The scores of a parser.

use serde::Serialize;

use super::counts::percent;
use crate::parser::{Arc, Tree};

/// A parser's attachment scores, in percent of the words, punctuation included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Attachments {
    /// The number of words.
    pub words: usize,
    /// The unlabelled attachment score: the words that have the right head.
    pub uas: f64,
    /// The labelled attachment score: the words that have the right head and relation.
    pub las: f64,
}

impl Attachments {
    /// Compares each tree that was found with its gold one.
    pub fn of<'a>(gold: impl IntoIterator<Item = &'a Tree>, found: &[Tree]) -> Self {
        let pairs: Vec<_> = gold.into_iter().flatten().zip(found.iter().flatten()).collect();
        let share = |agree: fn(&Arc, &Arc) -> bool| {
            percent(pairs.iter().filter(|(gold, found)| agree(gold, found)).count(), pairs.len())
        };
        Self { words: pairs.len(), uas: share(|a, b| a.head == b.head), las: share(|a, b| a == b) }
    }
}
