//! Draws a set number of examples for each epoch, from a corpus that is too large or too small for a stage.

use std::{iter::repeat_n, ops::Range};

use fastrand::Rng;

use crate::error::Result;

/// The examples of all the epochs of a stage.
pub struct Epochs<T> {
    pub examples: Vec<T>,
    /// Which of them each epoch has. Epochs with the same examples have the same range.
    pub ranges: Vec<Range<usize>>,
}

impl<T> Epochs<T> {
    /// Every epoch has all the examples.
    pub fn repeating(examples: Vec<T>, epochs: usize) -> Self {
        Self { ranges: vec![0..examples.len(); epochs], examples }
    }

    /// Each epoch takes the given number of examples from each corpus, and goes on where the last one stopped.
    /// Its examples are gone through `passes` times.
    pub fn drawn(mut corpora: Vec<(impl Iterator<Item = T>, usize)>, epochs: usize, passes: usize) -> Self {
        let mut examples = Vec::new();
        let mut ranges = Vec::new();
        for _ in 0..epochs {
            let start = examples.len();
            for (corpus, count) in &mut corpora {
                examples.extend(corpus.take(*count));
            }
            ranges.extend(repeat_n(start..examples.len(), passes));
        }
        Self { examples, ranges }
    }

    /// Replaces each example with any number of others.
    pub fn try_flat_map<U>(&self, expand: impl Fn(&T) -> Result<Vec<U>>) -> Result<Epochs<U>> {
        let mut examples = Vec::new();
        let mut starts = vec![0];
        for example in &self.examples {
            examples.extend(expand(example)?);
            starts.push(examples.len());
        }
        let ranges = self.ranges.iter().map(|range| starts[range.start]..starts[range.end]).collect();
        Ok(Epochs { examples, ranges })
    }
}

/// An endless sequence in which the groups take turns. No item comes again before the rest of its group has come.
pub fn in_turns<T: Clone>(mut groups: Vec<Vec<T>>, mut random: Rng) -> impl Iterator<Item = T> {
    groups.retain(|group| !group.is_empty());
    random.shuffle(&mut groups);
    for group in &mut groups {
        random.shuffle(group);
    }
    (0..groups.len()).cycle().enumerate().map(move |(turn, at)| {
        let round = turn / groups.len();
        groups[at][round % groups[at].len()].clone()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(items: &[usize]) -> Vec<usize> {
        let mut items = items.to_vec();
        items.sort_unstable();
        items
    }

    #[test]
    fn groups_share_the_draws_and_repeat_only_when_they_must() {
        let turns = in_turns(vec![vec![1], vec![], vec![2, 3, 4]], Rng::with_seed(1));
        assert_eq!(sorted(&Vec::from_iter(turns.take(6))), [1, 1, 1, 2, 3, 4]);
    }

    #[test]
    fn a_second_pass_has_the_same_examples() {
        let epochs = Epochs::drawn(vec![(0.., 3)], 2, 2);
        assert_eq!((epochs.examples.len(), epochs.ranges), (6, vec![0..3, 0..3, 3..6, 3..6]));
    }

    #[test]
    fn later_epochs_get_the_sentences_that_earlier_ones_left_out() {
        let corpus = in_turns((0..6).map(|sentence| vec![sentence]).collect(), Rng::with_seed(1));
        let epochs = Epochs::drawn(vec![(corpus, 2)], 3, 1);
        assert_eq!(epochs.ranges, [0..2, 2..4, 4..6]);
        assert_eq!(sorted(&epochs.examples), [0, 1, 2, 3, 4, 5]);
        assert_eq!(
            epochs.try_flat_map(|&sentence| Ok(vec![sentence; 2])).unwrap().ranges,
            [0..4, 4..8, 8..12]
        );
    }
}
