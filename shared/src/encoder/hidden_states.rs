//! The encoder's states between two of its layers. The parser reads them, and training caches
//! those that come out of frozen layers.

use burn::tensor::Tensor;

use super::vocabulary::Pieces;
use crate::{
    packed::{Packed, Packing, rows, split},
    transformer::Block,
};

/// The most attention weights that one head holds at once. It bounds the memory that a text of very
/// many windows takes; a batch of ordinary sentences stays below it.
const ATTENTION_CELLS: usize = 1 << 21;

/// The states of some texts after the encoder's lowest layers.
#[derive(Clone, Debug)]
pub struct HiddenStates {
    /// `[rows, width]`: each window of each text, with a special piece at both ends.
    states: Tensor<2>,
    /// For each text, the number of rows of each of its windows.
    windows: Vec<Vec<usize>>,
    depth: usize,
}

impl HiddenStates {
    /// The inverse of [`HiddenStates::by_text`], for an encoder that has `positions`, after `depth` blocks.
    pub fn new(states: Tensor<2>, texts: &[&Pieces], positions: usize, depth: usize) -> Self {
        let windows = |text: &&Pieces| text.window_bodies(positions).map(|body| body.len() + 2).collect();
        Self { states, windows: texts.iter().map(windows).collect(), depth }
    }

    /// The number of blocks that the texts have been through.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// All the rows of each text, those of special pieces included.
    pub fn by_text(&self) -> Packed {
        let packing = Packing::new(self.windows.iter().map(|windows| windows.iter().sum()));
        Packed { vectors: self.states.clone(), packing }
    }

    /// One state for each piece of each text.
    pub fn piece_states(&self) -> Packed {
        let windows = Packing::new(self.windows.concat());
        let bodies = windows.ranges().iter().flat_map(|window| window.start + 1..window.end - 1);
        let pieces = |windows: &Vec<usize>| windows.iter().map(|rows| rows - 2).sum();
        Packed {
            vectors: rows(self.states.clone(), bodies),
            packing: Packing::new(self.windows.iter().map(pieces)),
        }
    }

    pub(super) fn through(self, blocks: &[Block]) -> Self {
        let lengths = self.windows.concat();
        let longest = lengths.iter().max().unwrap_or(&1);
        let groups: Vec<_> = lengths.chunks((ATTENTION_CELLS / longest.pow(2)).max(1)).collect();
        let heights: Vec<_> = groups.iter().map(|group| group.iter().sum()).collect();
        let run = |(vectors, group): (_, &[usize])| {
            Block::run_stack(blocks, &Packed { vectors, packing: Packing::new(group.to_vec()) }).vectors
        };
        let states = Tensor::cat(split(self.states, &heights).into_iter().zip(groups).map(run).collect(), 0);
        Self { states, windows: self.windows, depth: self.depth + blocks.len() }
    }
}
