//! Multi-head attention over sequences that lie end to end, with no padding.

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};

use crate::{
    activation::exp,
    lanes::{level, load_as, store},
    product::{Strided, multiply, transpose},
};

/// One call of attention. Queries, keys, values and outputs are all `[rows, width]`.
pub struct Attention {
    /// The rows of each sequence.
    pub sequences: Vec<Range<usize>>,
    /// The number of columns.
    pub width: usize,
    /// The number of heads. It divides `width`.
    pub heads: usize,
    /// The factor by which dropout multiplies each attention weight. There is one `[keys, queries]`
    /// matrix for each sequence and head.
    pub dropout: Option<Vec<f32>>,
}

/// One head of one sequence.
struct Head<'a> {
    /// Where its first row starts in a `[rows, width]` matrix.
    start: usize,
    /// The number of columns of all heads together.
    width: usize,
    /// The number of rows in the sequence.
    length: usize,
    /// The number of columns of this head.
    columns: usize,
    /// The factors of dropout, `[keys, queries]`. It is empty if there is no dropout.
    dropout: &'a [f32],
}

impl Head<'_> {
    /// This head's part of a `[rows, width]` matrix.
    fn of<'a>(&self, matrix: &'a [f32]) -> Strided<&'a [f32]> {
        Strided { values: &matrix[self.start..], stride: self.width }
    }

    fn scale(&self) -> f32 {
        1.0 / (self.columns as f32).sqrt()
    }

    /// Multiplies `scores`, or their transpose, by this head's part of `right`. The product goes to this
    /// head's part of `output`.
    #[inline(always)]
    fn mix<S: Simd, const TRANSPOSED: bool>(
        &self,
        simd: S,
        scores: &Scores,
        right: &[f32],
        output: &mut [f32],
    ) {
        let left = Strided { values: &scores.values[..], stride: scores.stride };
        let output = Strided { values: &mut output[self.start..], stride: self.width };
        let shape = [self.length, self.length, self.columns];
        multiply::<S, TRANSPOSED>(simd, [left, self.of(right)], output, shape);
    }
}

/// One head's scores, its attention weights or their gradient, as a `[keys, queries]` matrix. Each query
/// has a separate lane, so a softmax never crosses lanes. Rows are padded to whole vectors, and the
/// values in the padding are never used.
#[derive(Default)]
struct Scores {
    values: Vec<f32>,
    stride: usize,
    /// A buffer for the transposed queries, which is kept so that each head does not allocate one.
    transposed: Vec<f32>,
}

impl Scores {
    /// Fills the matrix with the dot product of each key and each query. The backward pass also calls it
    /// with the values and the output's gradient in their places.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, head: &Head, keys: &[f32], queries: &[f32]) {
        let stride = head.length.next_multiple_of(S::f32s::LEN);
        self.stride = stride;
        self.values.resize(head.length * stride, 0.0);
        self.transposed.resize(head.columns.next_multiple_of(4) * stride, 0.0);
        let transposed = Strided { values: &mut self.transposed[..], stride };
        transpose(simd, head.of(queries), transposed, [head.length, head.columns]);
        let factors = [head.of(keys), Strided { values: &self.transposed[..], stride }];
        let output = Strided { values: &mut self.values[..], stride };
        multiply::<S, false>(simd, factors, output, [head.length, head.columns, stride]);
    }

    #[inline(always)]
    fn softmax<S: Simd>(&mut self, simd: S, scale: f32) {
        for at in (0..self.stride).step_by(S::f32s::LEN) {
            let mut top = S::f32s::splat(simd, f32::MIN);
            let mut sum = S::f32s::splat(simd, 0.0);
            for row in self.values.chunks_exact(self.stride) {
                top = top.max(load_as::<S, S::f32s>(simd, row, at, 0.0));
            }
            for row in self.values.chunks_exact_mut(self.stride) {
                let score: S::f32s = load_as(simd, row, at, 0.0);
                let weight = exp(simd, (score - top) * scale);
                sum += weight;
                store(weight, row, at);
            }
            let inverse = S::f32s::splat(simd, 1.0) / sum;
            for row in self.values.chunks_exact_mut(self.stride) {
                store(inverse * load_as::<S, S::f32s>(simd, row, at, 0.0), row, at);
            }
        }
    }

    /// Turns the gradient of a softmax's `weights` into that of its scores.
    #[inline(always)]
    fn softmax_backward<S: Simd>(&mut self, simd: S, weights: &Self, scale: f32) {
        for at in (0..self.stride).step_by(S::f32s::LEN) {
            let mut expected = S::f32s::splat(simd, 0.0);
            for start in (at..self.values.len()).step_by(self.stride) {
                let weight: S::f32s = load_as(simd, &weights.values, start, 0.0);
                expected += weight * load_as::<S, S::f32s>(simd, &self.values, start, 0.0);
            }
            for start in (at..self.values.len()).step_by(self.stride) {
                let weight: S::f32s = load_as(simd, &weights.values, start, 0.0);
                let gradient: S::f32s = load_as(simd, &self.values, start, 0.0);
                store((gradient - expected) * weight * scale, &mut self.values, start);
            }
        }
    }

    #[inline(always)]
    fn drop_out(&mut self, head: &Head) {
        for (row, factors) in self.values.chunks_exact_mut(self.stride).zip(head.dropout.chunks(head.length))
        {
            for (value, factor) in row.iter_mut().zip(factors) {
                *value *= factor;
            }
        }
    }
}

impl Attention {
    fn each_head(&self) -> impl Iterator<Item = Head<'_>> {
        let width = self.width;
        let columns = width / self.heads;
        let mut dropout = self.dropout.as_deref().unwrap_or_default();
        let all = self.sequences.iter().flat_map(|rows| (0..self.heads).map(move |head| (rows, head)));
        all.map(move |(rows, head)| Head {
            start: rows.start * width + head * columns,
            width,
            length: rows.len(),
            columns,
            dropout: dropout.split_off(..rows.len().pow(2)).unwrap_or_default(),
        })
    }

    /// For each query, the weighted mean of the values in the same sequence.
    pub fn forward(&self, [query, key, value]: [&[f32]; 3]) -> Vec<f32> {
        let mut output = vec![0.0; query.len()];
        let mut weights = Scores::default();
        dispatch!(level(), simd => {
            for head in self.each_head() {
                weights.fill(simd, &head, key, query);
                weights.softmax(simd, head.scale());
                weights.drop_out(&head);
                head.mix::<_, true>(simd, &weights, value, &mut output);
            }
        });
        output
    }

    /// The gradients of the queries, keys and values, given that of the outputs. It computes the
    /// weights again, which costs less than keeping them.
    pub fn backward(&self, [query, key, value]: [&[f32]; 3], gradient: &[f32]) -> [Vec<f32>; 3] {
        let mut query_gradient = vec![0.0; query.len()];
        let mut key_gradient = vec![0.0; query.len()];
        let mut value_gradient = vec![0.0; query.len()];
        let mut weights = Scores::default();
        let mut score_gradient = Scores::default();
        dispatch!(level(), simd => {
            for head in self.each_head() {
                weights.fill(simd, &head, key, query);
                weights.softmax(simd, head.scale());
                score_gradient.fill(simd, &head, value, gradient);
                score_gradient.drop_out(&head);
                score_gradient.softmax_backward(simd, &weights, head.scale());
                weights.drop_out(&head);
                head.mix::<_, true>(simd, &score_gradient, key, &mut query_gradient);
                head.mix::<_, false>(simd, &score_gradient, query, &mut key_gradient);
                head.mix::<_, false>(simd, &weights, gradient, &mut value_gradient);
            }
        });
        [query_gradient, key_gradient, value_gradient]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_near, on_every_level, random};

    const WIDTH: usize = 10;

    fn attention(dropout: Option<Vec<f32>>) -> Attention {
        Attention { sequences: vec![0..1, 1..36, 36..39], width: WIDTH, heads: 2, dropout }
    }

    fn plain(attention: &Attention, [query, key, value]: &[Vec<f64>; 3]) -> Vec<f64> {
        let mut first_factor = 0;
        let mut output = vec![0.0; query.len()];
        for (rows, columns) in attention.sequences.iter().flat_map(|rows| [(rows, 0..5), (rows, 5..10)]) {
            for row in rows.clone() {
                let dot =
                    |other| columns.clone().map(move |at| query[row * WIDTH + at] * key[other * WIDTH + at]);
                let scores: Vec<f64> =
                    rows.clone().map(|other| dot(other).sum::<f64>() / 5f64.sqrt()).collect();
                for (other, score) in rows.clone().zip(&scores) {
                    let at = first_factor + (other - rows.start) * rows.len() + row - rows.start;
                    let factor = attention.dropout.as_ref().map_or(1.0, |factors| f64::from(factors[at]));
                    let weight = factor / scores.iter().map(|rival| (rival - score).exp()).sum::<f64>();
                    for at in columns.clone() {
                        output[row * WIDTH + at] += weight * value[other * WIDTH + at];
                    }
                }
            }
            first_factor += rows.len().pow(2);
        }
        output
    }

    fn widened(inputs: &[Vec<f32>; 3]) -> [Vec<f64>; 3] {
        inputs.each_ref().map(|input| input.iter().copied().map(f64::from).collect())
    }

    #[test]
    fn it_matches_the_definition_even_where_scores_are_huge() {
        for scale in [0.0, 2.0, 1e12] {
            let inputs = [scale, 3.0, 1.0].map(|scale| random(39 * WIDTH, scale));
            let found = on_every_level(|| attention(None).forward(inputs.each_ref().map(Vec::as_slice)));
            assert_near(&found, &plain(&attention(None), &widened(&inputs)), 1e-5);
        }
    }

    #[test]
    fn gradients_under_dropout_match_finite_differences() {
        let factors = random(2 * (1 + 35 * 35 + 9), 1.0).iter().map(|draw| draw.signum() + 1.0).collect();
        let attention = attention(Some(factors));
        let gradient = random(39 * WIDTH, 0.7);
        let inputs = [2.0, 1.5, 1.0].map(|scale| random(39 * WIDTH, scale));
        let slices = inputs.each_ref().map(Vec::as_slice);
        assert_near(&attention.forward(slices), &plain(&attention, &widened(&inputs)), 1e-5);
        for (input, found) in attention.backward(slices, &gradient).into_iter().enumerate() {
            for at in (0..found.len()).step_by(13) {
                let loss = |shift: f64| -> f64 {
                    let mut moved = widened(&inputs);
                    moved[input][at] += shift;
                    let outputs = plain(&attention, &moved);
                    outputs.iter().zip(&gradient).map(|(output, &slope)| output * f64::from(slope)).sum()
                };
                assert_near(&[found[at]], &[(loss(1e-5) - loss(-1e-5)) / 2e-5], 1e-5);
            }
        }
    }
}
