//! The GRU that turns a stack into a vector, and the tables of such vectors that a batch needs.

use burn::{
    module::{Initializer, Module, Param},
    nn::{Gru, GruConfig},
    tensor::{Device, Tensor},
};

use crate::{
    packed::Packed,
    recurrent::{Link, run_gru},
};

/// Turns the words on a stack into one vector: the paper's `f_GRU`.
#[derive(Module, Debug)]
pub(super) struct StackEncoder {
    gru: Gru,
    /// `[1, width]`: the learned vector of the empty stack.
    empty: Param<Tensor<2>>,
}

impl StackEncoder {
    pub fn new(width: usize, device: &Device) -> Self {
        Self {
            gru: GruConfig::new(width, width, true).init(device),
            empty: Initializer::Normal { mean: 0.0, std: 0.1 }.init([1, width], device),
        }
    }

    /// A table of `[1 + links, width]`: the empty stack, and then the GRU's state after each link.
    pub fn table(&self, inputs: Tensor<2>, links: &[Link]) -> Tensor<2> {
        let mut parts = vec![self.empty.val()];
        if !links.is_empty() {
            parts.push(run_gru(&self.gru, inputs, links));
        }
        Tensor::cat(parts, 0)
    }
}

/// Where a table has the stack of `size` words whose links begin at `first_link`.
pub(super) fn table_row(first_link: usize, size: usize) -> usize {
    if size == 0 { 0 } else { first_link + size }
}

/// What can be computed before any action is known. The output stack always holds a prefix of the
/// sentence and the buffer a suffix, so one pass of each GRU covers every configuration.
pub(super) struct StackTables {
    /// The vector of each word, as the candidate stack and the buffer read it.
    pub words: Packed,
    /// The output stack's vector for each prefix of each sentence.
    pub prefixes: Tensor<2>,
    /// The buffer's vector for each suffix of each sentence.
    pub suffixes: Tensor<2>,
}

impl StackTables {
    pub fn without_autodiff(&self) -> Self {
        Self {
            words: self.words.map(Tensor::without_autodiff),
            prefixes: self.prefixes.clone().without_autodiff(),
            suffixes: self.suffixes.clone().without_autodiff(),
        }
    }
}
