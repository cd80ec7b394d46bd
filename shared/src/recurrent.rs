//! A GRU over sequences that may share their beginnings, with no padding.
//!
//! The sequences form a forest of *links*. All links that have the same number before them take one
//! step of the GRU together.

use burn::{nn::Gru, tensor::Tensor};

use crate::packed::{Packed, rows, split};

/// One step of a sequence.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    /// The row of its input.
    pub input: usize,
    /// The link that it continues, which comes earlier.
    pub previous: Option<usize>,
}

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

    /// For each level, the rows of `inputs` that its items read.
    pub fn deal(&self, inputs: Tensor<2>, input_of: impl Fn(usize) -> usize) -> Vec<Tensor<2>> {
        let in_order = rows(inputs, self.members.iter().flatten().map(|&item| input_of(item)));
        split(in_order, &self.members.iter().map(Vec::len).collect::<Vec<_>>())
    }
}

/// `[links, width]`: the GRU's state after each link.
pub(crate) fn follow(gru: &Gru, inputs: Tensor<2>, links: &[Link]) -> Tensor<2> {
    let mut depths = Vec::with_capacity(links.len());
    for link in links {
        depths.push(link.previous.map_or(0, |previous| depths[previous] + 1));
    }
    let levels = Levels::new(&depths);
    let (mut states, mut first_row): (Vec<Tensor<2>>, _) = (Vec::new(), 0);
    for (members, inputs) in levels.members.iter().zip(levels.deal(inputs, |link| links[link].input)) {
        let before = states.last().map(|last| {
            let previous = members.iter().filter_map(|&link| links[link].previous);
            let before = rows(last.clone(), previous.map(|link| levels.rows[link] - first_row));
            first_row += last.dims()[0];
            before
        });
        states.push(gru.forward(inputs.unsqueeze_dim(1), before).squeeze_dim(1));
    }
    rows(Tensor::cat(states, 0), levels.rows)
}

/// The links of separate sequences, each given as the rows of its inputs.
pub(crate) fn chains<S: IntoIterator<Item = usize>>(sequences: impl IntoIterator<Item = S>) -> Vec<Link> {
    let mut links = Vec::new();
    for sequence in sequences {
        let first = links.len();
        for input in sequence {
            links.push(Link { input, previous: (links.len() > first).then(|| links.len() - 1) });
        }
    }
    links
}

/// `[elements, 2 * width]`: for each element, the states of a GRU that reads forwards and of one
/// that reads backwards.
pub(crate) fn both_ways(forwards: &Gru, backwards: &Gru, sequences: &Packed) -> Packed {
    let ranges = sequences.packing.ranges();
    let reversed = || ranges.iter().map(|range| range.clone().rev());
    sequences.map(|inputs| {
        let ahead = follow(forwards, inputs.clone(), &chains(ranges.iter().cloned()));
        let back = follow(backwards, inputs, &chains(reversed()));
        Tensor::cat(vec![ahead, rows(back, reversed().flatten())], 1)
    })
}

#[cfg(test)]
mod tests {
    use burn::{
        nn::GruConfig,
        tensor::{Device, Distribution},
    };

    use super::*;
    use crate::packed::{assert_close, values};

    #[test]
    fn each_link_has_the_state_of_its_own_sequence_read_alone() {
        let device = Device::flex();
        let gru = GruConfig::new(3, 2, true).init(&device);
        let inputs = Tensor::<2>::random([4, 3], Distribution::Normal(0.0, 1.0), &device);
        let links = [(2, None), (0, Some(0)), (1, None), (3, Some(0)), (1, Some(3))];
        let states = follow(&gru, inputs.clone(), &links.map(|(input, previous)| Link { input, previous }));

        let sequences: [&[usize]; 5] = [&[2], &[2, 0], &[1], &[2, 3], &[2, 3, 1]];
        let alone = sequences.map(|sequence| {
            let all = values(gru.forward(rows(inputs.clone(), sequence.to_vec()).unsqueeze_dim(0), None));
            all[all.len() - 2..].to_vec()
        });
        assert_close(&values(states), &alone.concat());
    }
}
