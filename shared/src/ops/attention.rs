//! Multi-head attention, in which a token attends to its own sequence only.

use std::sync::Arc;

use burn::tensor::{Device, Int, Tensor, activation::softmax};
use polyaspect_kernels::attention::Attention;

use super::{
    dropout::Dropout,
    host::{HostTensor, is_cpu, run_kernel},
};
use crate::packed::{IMPOSSIBLE, Packing, indices, matrix, rows};

/// How a stack of blocks finds its sequences among the rows of its tokens.
#[expect(clippy::large_enum_variant, reason = "there is one, on the stack, for a whole batch")]
pub(crate) enum Sequences<'a> {
    /// The CPU's kernel needs no padding.
    Packed(&'a Packing),
    /// A GPU gets one square of scores for each sequence and head. It compiles shaders for each new
    /// shape, so the squares and the tokens are both padded to one of a few sizes.
    Padded {
        /// For each place of each sequence, its token.
        tokens: Tensor<1, Int>,
        /// For each token, its place.
        places: Tensor<1, Int>,
        /// `[sequences, 1, 1, longest]`: it gives padding no share of a softmax.
        bias: Tensor<4>,
    },
}

/// Rounds a size up to the next of 16, 32, 48, 64, 96, 128, 192, 256 and so on.
fn rounded_up(size: usize) -> usize {
    size.next_multiple_of((size.next_power_of_two() / 4).max(16))
}

impl<'a> Sequences<'a> {
    pub fn new(packing: &'a Packing, device: &Device) -> Self {
        if is_cpu(device) { Self::Packed(packing) } else { Self::padded(packing, device) }
    }

    fn padded(packing: &Packing, device: &Device) -> Self {
        let ranges = packing.ranges();
        let longest = rounded_up(packing.longest());
        let slots = || ranges.iter().flat_map(|rows| (rows.start..).take(longest).map(|row| (row, rows.end)));
        let mut places: Vec<_> =
            slots().zip(0..).filter(|((row, end), _)| row < end).map(|(_, place)| place).collect();
        places.resize(rounded_up(places.len()), 0);
        let bias = slots().map(|(row, end)| if row < end { 0.0 } else { IMPOSSIBLE }).collect();
        Self::Padded {
            tokens: indices(slots().map(|(row, end)| row.min(end - 1)), device),
            places: indices(places, device),
            bias: matrix(bias, longest, device).reshape([ranges.len(), 1, 1, longest]),
        }
    }

    /// Runs blocks on `[tokens, width]`, with the extra rows that [`Sequences::attend`] expects.
    pub fn around(&self, tokens: Tensor<2>, blocks: impl FnOnce(Tensor<2>) -> Tensor<2>) -> Tensor<2> {
        let Self::Padded { places, .. } = self else { return blocks(tokens) };
        let [count, _] = tokens.dims();
        let [padded] = places.dims();
        blocks(rows(tokens, (0..padded).map(|row| row.min(count - 1)))).narrow(0, 0, count)
    }

    /// Each query's mixture of values. Queries, keys and values are each `[tokens, width]`.
    pub fn attend(&self, projections: [Tensor<2>; 3], heads: usize, dropout: &Dropout) -> Tensor<2> {
        let shape @ [_, width] = projections[0].dims();
        match self {
            Self::Packed(packing) => {
                let sequences = packing.ranges().to_vec();
                let weights = heads * sequences.iter().map(|rows| rows.len().pow(2)).sum::<usize>();
                let dropout = dropout.factors(weights, &projections[0].device());
                let attention = Arc::new(Attention { sequences, width, heads, dropout });
                let for_backward = attention.clone();
                run_kernel(
                    projections,
                    |[query, key, value]| HostTensor::new(attention.forward([&query, &key, &value]), shape),
                    move |[query, key, value], gradient| {
                        for_backward
                            .backward([&query, &key, &value], &gradient)
                            .map(|values| HostTensor::new(values, shape))
                    },
                )
            }
            Self::Padded { tokens, places, bias } => {
                let [sequences, _, _, longest] = bias.dims();
                let head_width = width / heads;
                // [sequences, heads, longest, head_width]
                let [query, key, value] = projections.map(|projection| {
                    projection
                        .select(0, tokens.clone())
                        .reshape([sequences, longest, heads, head_width])
                        .swap_dims(1, 2)
                });
                let scores = query.matmul(key.swap_dims(2, 3)) / (head_width as f32).sqrt() + bias.clone();
                let mixed = dropout.forward(softmax(scores, 3)).matmul(value);
                mixed.swap_dims(1, 2).reshape([sequences * longest, width]).select(0, places.clone())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::testing::assert_same_as;

    #[test]
    fn packed_and_padded_sequences_give_the_same_values_and_gradients() {
        let packing = Packing::new([3, 1, 18]);
        let dropout = Dropout::new(0.0);
        let attend = |sequences: Sequences, tokens| {
            sequences.around(tokens, |tokens| {
                sequences.attend([0, 6, 12].map(|start| tokens.clone().narrow(1, start, 6)), 2, &dropout)
            })
        };
        assert_same_as(
            [[22, 18]],
            |[tokens]| attend(Sequences::Packed(&packing), tokens),
            |[tokens]| attend(Sequences::padded(&packing, &tokens.device()), tokens),
        );
    }

    #[test]
    fn a_gpu_sees_few_sizes() {
        let mut sizes: Vec<_> = (1..=256).map(rounded_up).collect();
        sizes.dedup();
        assert_eq!(sizes, [16, 32, 48, 64, 96, 128, 192, 256]);
    }
}
