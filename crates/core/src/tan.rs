//! The part of TAN that needs no network: the transition system of section 4.1. The page uses it to let
//! a learner choose the actions. The networks are in the model crate's `tan` module.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A transition of TAN (section 4.1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Action {
    /// Moves the buffer's first word to the output stack: it is part of no term.
    Output,
    /// Moves the buffer's first word to the candidate stack.
    Shift,
    /// Moves the whole candidate stack to the output stack, as one term.
    Reduce,
}

impl Action {
    /// The actions, in the order of the action classifier's outputs.
    pub const ALL: [Action; 3] = [Self::Output, Self::Shift, Self::Reduce];

    /// The name in the paper.
    pub fn name(self) -> &'static str {
        match self {
            Self::Output => "OUTPUT",
            Self::Shift => "SHIFT",
            Self::Reduce => "REDUCE",
        }
    }
}

/// The probability of each action in one configuration. An illegal action has 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct ActionProbabilities {
    /// The probability of [`Action::Output`].
    pub output: f32,
    /// The probability of [`Action::Shift`].
    pub shift: f32,
    /// The probability of [`Action::Reduce`].
    pub reduce: f32,
}

impl ActionProbabilities {
    /// The probability of one action.
    pub fn of(self, action: Action) -> f32 {
        [self.output, self.shift, self.reduce][action as usize]
    }
}

/// The state of the three stacks. They always divide the sentence into three parts, in order: output,
/// candidate and buffer. So it is enough to store the range of the candidate stack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Configuration {
    candidate: Range<usize>,
    length: usize,
}

impl Configuration {
    /// The initial configuration, in which all `length` words are in the buffer.
    pub fn new(length: usize) -> Self {
        Self { candidate: 0..0, length }
    }

    /// The configuration with these words on the candidate stack, or `None` if a sentence of `length`
    /// words has no such range.
    pub fn with_candidate(candidate: Range<usize>, length: usize) -> Option<Self> {
        if candidate.start > candidate.end || candidate.end > length {
            return None;
        }
        Some(Self { candidate, length })
    }

    /// Every configuration whose candidate stack is empty, except the final one.
    pub fn between_terms(length: usize) -> impl Iterator<Item = Self> {
        (0..length).map(move |position| Self { candidate: position..position, length })
    }

    /// The words on the output stack.
    pub fn output(&self) -> Range<usize> {
        0..self.candidate.start
    }

    /// The words of the term that is being built.
    pub fn candidate(&self) -> Range<usize> {
        self.candidate.clone()
    }

    /// The words still to read.
    pub fn buffer(&self) -> Range<usize> {
        self.candidate.end..self.length
    }

    /// Whether every word has reached the output stack.
    pub fn is_final(&self) -> bool {
        self.candidate.start == self.length
    }

    /// Whether the action may be taken. The paper leaves this to the network; we mask the illegal
    /// actions, so that every sequence ends and every term is contiguous.
    pub fn allows(&self, action: Action) -> bool {
        match action {
            Action::Output => self.candidate.is_empty() && !self.buffer().is_empty(),
            Action::Shift => !self.buffer().is_empty(),
            Action::Reduce => !self.candidate.is_empty(),
        }
    }

    /// The configuration after an action.
    ///
    /// # Panics
    ///
    /// If the action is illegal.
    pub fn after(&self, action: Action) -> Self {
        assert!(self.allows(action), "{action:?} is illegal in {self:?}");
        let Range { start, end } = self.candidate;
        let candidate = match action {
            Action::Output => end + 1..end + 1,
            Action::Shift => start..end + 1,
            Action::Reduce => end..end,
        };
        Self { candidate, length: self.length }
    }
}

/// The paper's set `I`: the words of the output stack that have no parent on it. `heads` holds the
/// parent of each of its words.
pub fn roots(heads: impl ExactSizeIterator<Item = Option<usize>>) -> Vec<usize> {
    let size = heads.len();
    let is_root = |head: Option<usize>| head.is_none_or(|head| head >= size);
    heads.enumerate().filter(|&(_, head)| is_root(head)).map(|(word, _)| word).collect()
}

/// The actions that produce these terms, each with the configuration that it is taken in.
///
/// No sequence produces terms that overlap, so the one that starts first wins.
pub fn oracle(length: usize, terms: &[Range<usize>]) -> Vec<(Configuration, Action)> {
    let mut configuration = Configuration::new(length);
    let mut steps = Vec::new();
    while !configuration.is_final() {
        let candidate = configuration.candidate();
        let term_end = terms
            .iter()
            .filter(|term| term.start == candidate.start && !term.is_empty())
            .map(|term| term.end)
            .max();
        let action = match term_end {
            None => Action::Output,
            Some(end) if candidate.end < end => Action::Shift,
            Some(_) => Action::Reduce,
        };
        let next = configuration.after(action);
        steps.push((configuration, action));
        configuration = next;
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;
    use Action::{Output, Reduce, Shift};

    fn actions(length: usize, terms: &[Range<usize>]) -> Vec<Action> {
        oracle(length, terms).into_iter().map(|(_, action)| action).collect()
    }

    #[test]
    fn the_oracle_gives_figure_2() {
        // We love the [pink pony] and [atmosphere]
        let expected = [Output, Output, Output, Shift, Shift, Reduce, Output, Shift, Reduce];
        assert_eq!(actions(7, &[3..5, 6..7]), expected);
        let (before_reduce, _) = &oracle(7, &[3..5, 6..7])[5];
        assert_eq!(
            [before_reduce.output(), before_reduce.candidate(), before_reduce.buffer()],
            [0..3, 3..5, 5..7]
        );
    }

    #[test]
    fn of_overlapping_terms_the_first_wins() {
        assert_eq!(actions(3, &[1..3, 0..1, 0..2]), [Shift, Shift, Reduce, Output]);
    }

    #[test]
    fn any_legal_sequence_ends_and_is_the_oracle_of_its_terms() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..500 {
            let length = random.usize(..12);
            let mut configuration = Configuration::new(length);
            let mut taken = Vec::new();
            let mut terms = Vec::new();
            while !configuration.is_final() {
                let legal: Vec<_> =
                    Action::ALL.into_iter().filter(|&action| configuration.allows(action)).collect();
                let action = random.choice(legal).expect("only the final configuration has no legal action");
                if action == Reduce {
                    terms.push(configuration.candidate());
                }
                taken.push(action);
                assert!(taken.len() <= 2 * length);
                configuration = configuration.after(action);
            }
            assert!(terms.windows(2).all(|pair| pair[0].end <= pair[1].start));
            assert_eq!(actions(length, &terms), taken);
        }
    }
}
