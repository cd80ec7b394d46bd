//! The feature extractor of figure 1: a GRU for each stack, equations (9) to (11), and then the
//! configuration's vector, equation (1).

use std::ops::Range;

use burn::{
    module::{Initializer, Module, Param},
    nn::{Gru, GruConfig},
    tensor::{Device, Tensor},
};

use super::{Configuration, Tan, Trees, partial_trees::Forest};
use crate::{
    ops::{Layer, Tanh, activate},
    packed::{Packed, Packing, rows},
    parser::Tree,
    recurrent::{Link, chains, follow},
};

/// Turns the words on a stack into one vector.
#[derive(Module, Debug)]
pub(super) struct StackReader {
    gru: Gru,
    /// `[1, width]`: the learned vector of the empty stack.
    empty: Param<Tensor<2>>,
}

impl StackReader {
    pub fn new(width: usize, device: &Device) -> Self {
        Self {
            gru: GruConfig::new(width, width, true).init(device),
            empty: Initializer::Normal { mean: 0.0, std: 0.1 }.init([1, width], device),
        }
    }

    /// `[1 + links, width]`: the empty stack, then the state after each link.
    fn read(&self, inputs: Tensor<2>, links: &[Link]) -> Tensor<2> {
        let states = (!links.is_empty()).then(|| follow(&self.gru, inputs, links));
        Tensor::cat([self.empty.val()].into_iter().chain(states).collect(), 0)
    }
}

/// The row of a stack of `size` words, in a table whose row `1 + start` is that of its first word.
fn stack_row(start: usize, size: usize) -> usize {
    if size == 0 { 0 } else { start + size }
}

/// What can be computed before any action is known. The output stack always holds a prefix of the
/// sentence and the buffer a suffix, so one pass of each GRU covers every configuration.
pub(super) struct Stacks {
    /// Each word's vector on the candidate stack and in the buffer.
    pub words: Packed,
    prefixes: Tensor<2>,
    suffixes: Tensor<2>,
}

impl Stacks {
    pub fn without_autodiff(&self) -> Self {
        Self {
            words: self.words.map(Tensor::without_autodiff),
            prefixes: self.prefixes.clone().without_autodiff(),
            suffixes: self.suffixes.clone().without_autodiff(),
        }
    }
}

impl Tan {
    pub(super) fn stacks(&self, word_states: &Packed, trees: &[Tree]) -> Stacks {
        let sentences = word_states.packing.ranges();
        let with_trees = || trees.iter().zip(sentences.iter().map(|words| words.start));
        // W_v x + b
        let inputs = self.word.apply(self.dropout.forward(word_states.vectors.clone()));
        let compose = |forest: &Forest| {
            self.composition.as_ref().expect("a design with trees has one").states(inputs.clone(), forest)
        };
        let mut forest = Forest::default();

        let words = if self.design.trees == Trees::Full {
            let nodes: Vec<_> =
                with_trees().flat_map(|(tree, first)| forest.add_whole(tree, first)).collect();
            rows(compose(&forest), nodes)
        } else {
            activate(Tanh, inputs.clone())
        };
        let prefixes = if self.design.trees == Trees::Partial {
            let mut links = Vec::new();
            let last_links: Vec<_> =
                with_trees().flat_map(|(tree, first)| forest.add_prefixes(tree, first, &mut links)).collect();
            let table = self.output_stack.read(compose(&forest), &links);
            rows(table, [0].into_iter().chain(last_links.into_iter().map(|link| 1 + link)))
        } else {
            self.output_stack.read(words.clone(), &chains(sentences.iter().cloned()))
        };
        let backwards = chains(sentences.iter().map(|words| words.clone().rev()));
        Stacks {
            prefixes,
            suffixes: self.buffer.read(words.clone(), &backwards),
            words: word_states.map(|_| words),
        }
    }

    /// Equation (1), `[configurations, width]`. Each configuration comes with its sentence's index.
    pub(super) fn features(&self, stacks: &Stacks, configurations: &[(usize, Configuration)]) -> Tensor<2> {
        let packing = &stacks.words.packing;
        let look_up = |table: &Tensor<2>, stack: fn(&Configuration) -> Range<usize>| {
            let row = |(sentence, configuration): &(usize, _)| {
                stack_row(packing.range(*sentence).start, stack(configuration).len())
            };
            rows(table.clone(), configurations.iter().map(row))
        };
        let candidates: Vec<_> = configurations
            .iter()
            .map(|(sentence, configuration)| packing.part(*sentence, &configuration.candidate()))
            .collect();
        let table = self.candidate_stack.read(stacks.words.vectors.clone(), &chains(candidates.clone()));
        let in_table = Packing::new(candidates.iter().map(Range::len));
        let parts = vec![
            look_up(&stacks.prefixes, Configuration::output),
            rows(table, in_table.ranges().iter().map(|links| stack_row(links.start, links.len()))),
            look_up(&stacks.suffixes, Configuration::buffer),
        ];
        self.configuration.activated(Tanh, Tensor::cat(parts, 1))
    }
}
