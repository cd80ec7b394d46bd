//! Orders a computation in which items depend on earlier ones, such as the steps of a GRU or the
//! nodes of a tree, so that all the items of one level can be computed in one product.

use burn::tensor::Tensor;

use crate::packed::{rows, split};

/// Items that are computed level by level, each from those of lower levels.
pub(crate) struct Levels {
    /// The items of each level.
    pub members: Vec<Vec<usize>>,
    /// Each item's position, once the levels are laid end to end.
    pub rows: Vec<usize>,
}

impl Levels {
    /// `levels` holds each item's level.
    pub fn new(levels: &[usize]) -> Self {
        let mut members = vec![Vec::new(); levels.iter().max().map_or(0, |top| top + 1)];
        for (item, &level) in levels.iter().enumerate() {
            members[level].push(item);
        }
        let mut rows = vec![0; levels.len()];
        for (row, &item) in members.iter().flatten().enumerate() {
            rows[item] = row;
        }
        Self { members, rows }
    }

    /// The rows of `inputs` that the items read, level after level.
    pub fn in_order(&self, inputs: Tensor<2>, input_of: impl Fn(usize) -> usize) -> Tensor<2> {
        rows(inputs, self.members.iter().flatten().map(|&item| input_of(item)))
    }

    /// Cuts a matrix whose rows are in that order into one for each level.
    pub fn split(&self, in_order: Tensor<2>) -> Vec<Tensor<2>> {
        split(in_order, &self.members.iter().map(Vec::len).collect::<Vec<_>>())
    }
}
