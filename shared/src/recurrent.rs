//! A GRU and an LSTM over sequences that may share their beginnings, with no padding.
//!
//! The sequences form a forest of *links*. All links that have the same number before them take one
//! step together.

use burn::{
    nn::{GateController, Gru, Lstm},
    tensor::Tensor,
};

use crate::{
    levels::Levels,
    ops::{Layer, Sigmoid, Tanh, activate},
    packed::{Packed, rows},
};

/// One element of a sequence.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    /// The row of its input.
    pub input: usize,
    /// The link that it continues, which comes earlier.
    pub previous: Option<usize>,
}

/// `[links, width]`: the GRU's state after each link.
pub(crate) fn run_gru(gru: &Gru, inputs: Tensor<2>, links: &[Link]) -> Tensor<2> {
    let gates = [&gru.update_gate, &gru.reset_gate, &gru.new_gate];
    unroll(gates, gru.d_hidden, inputs, links, |[update, reset, new], [state]| {
        let [update, reset] = [update, reset].map(|gate| activate(Sigmoid, gate.of_input + gate.of_state));
        let candidate = activate(Tanh, reset * new.of_state + new.of_input);
        [(state - candidate.clone()) * update + candidate]
    })
}

/// `[links, width]`: the LSTM's hidden state after each link.
pub(crate) fn run_lstm(lstm: &Lstm, inputs: Tensor<2>, links: &[Link]) -> Tensor<2> {
    let forget_gate = lstm.forget_gate.as_ref().expect("the gates are not coupled");
    let gates = [&lstm.input_gate, forget_gate, &lstm.output_gate, &lstm.cell_gate];
    unroll(gates, lstm.d_hidden, inputs, links, |gates, [_, cell]| {
        let [input, forget, output, new] = gates.map(|gate| gate.of_input + gate.of_state);
        let cell = activate(Sigmoid, forget) * cell + activate(Sigmoid, input) * activate(Tanh, new);
        [activate(Sigmoid, output) * activate(Tanh, cell.clone()), cell]
    })
}

/// What a gate's two layers make of a step's input and of the state before it.
struct Gate {
    of_input: Tensor<2>,
    of_state: Tensor<2>,
}

/// Takes a step for each level. The gates read the first part of the state, which is the output too.
fn unroll<const GATES: usize, const PARTS: usize>(
    gates: [&GateController; GATES],
    width: usize,
    inputs: Tensor<2>,
    links: &[Link],
    step: impl Fn([Gate; GATES], [Tensor<2>; PARTS]) -> [Tensor<2>; PARTS],
) -> Tensor<2> {
    let mut depths = Vec::with_capacity(links.len());
    for link in links {
        depths.push(link.previous.map_or(0, |previous| depths[previous] + 1));
    }
    let levels = Levels::new(&depths);
    // The inputs do not depend on the states, so they all go through their layers at once.
    let inputs = levels.in_order(inputs, |link| links[link].input);
    let mut of_inputs =
        gates.map(|gate| levels.split(gate.input_transform.apply(inputs.clone())).into_iter());

    let mut state = [(); PARTS].map(|()| Tensor::zeros([1, width], &inputs.device()));
    let mut outputs = Vec::new();
    let mut last_level = 0..0;
    for members in &levels.members {
        let row_before = |&link: &usize| {
            links[link].previous.map_or(0, |previous| levels.rows[previous] - last_level.start)
        };
        let before = state.map(|part| rows(part, members.iter().map(row_before)));
        let gate = |at: usize| Gate {
            of_input: of_inputs[at].next().expect("each level has its inputs"),
            of_state: gates[at].hidden_transform.apply(before[0].clone()),
        };
        state = step(std::array::from_fn(gate), before);
        outputs.push(state[0].clone());
        last_level = last_level.end..last_level.end + members.len();
    }
    rows(Tensor::cat(outputs, 0), levels.rows)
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
pub(crate) fn run_bidirectional(forwards: &Gru, backwards: &Gru, sequences: &Packed) -> Packed {
    let ranges = sequences.packing.ranges();
    let reversed = || ranges.iter().map(|range| range.clone().rev());
    sequences.map(|inputs| {
        let ahead = run_gru(forwards, inputs.clone(), &chains(ranges.iter().cloned()));
        let back = run_gru(backwards, inputs, &chains(reversed()));
        Tensor::cat(vec![ahead, rows(back, reversed().flatten())], 1)
    })
}

#[cfg(test)]
mod tests {
    use burn::{
        nn::{GruConfig, LstmConfig},
        tensor::{Device, Distribution},
    };

    use super::*;
    use crate::{
        packed::values,
        testing::{assert_close, with_seeded_weights},
    };

    #[test]
    fn each_link_has_the_state_of_its_own_sequence_read_alone() {
        let device = Device::flex();
        let gru = with_seeded_weights(GruConfig::new(3, 2, true).init(&device));
        let lstm = with_seeded_weights(LstmConfig::new(3, 2, true).init(&device));
        let inputs = Tensor::<2>::random([4, 3], Distribution::Normal(0.0, 1.0), &device);
        let links = [(2, None), (0, Some(0)), (1, None), (3, Some(0)), (1, Some(3))];
        let links = links.map(|(input, previous)| Link { input, previous });

        let by_burn = |layer: &dyn Fn(Tensor<3>) -> Tensor<3>| {
            let sequences: [&[usize]; 5] = [&[2], &[2, 0], &[1], &[2, 3], &[2, 3, 1]];
            let alone = sequences.map(|sequence| {
                let all = values(layer(rows(inputs.clone(), sequence.to_vec()).unsqueeze_dim(0)));
                all[all.len() - 2..].to_vec()
            });
            alone.concat()
        };
        assert_close(
            &values(run_gru(&gru, inputs.clone(), &links)),
            &by_burn(&|sequence| gru.forward(sequence, None)),
        );
        let states = run_lstm(&lstm, inputs.clone(), &links);
        assert_close(&values(states), &by_burn(&|sequence| lstm.forward(sequence, None).0));
    }
}
