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
    /// What dropout multiplies each weight by: for each sequence and head, `[keys, queries]`.
    pub dropout: Option<Vec<f32>>,
}

/// One head of one sequence.
struct Head<'a> {
    /// Where its first row starts in a `[rows, width]` matrix.
    start: usize,
    width: usize,
    length: usize,
    columns: usize,
    dropout: &'a [f32],
}

impl Head<'_> {
    fn of<'a>(&self, matrix: &'a [f32]) -> Strided<&'a [f32]> {
        Strided { values: &matrix[self.start..], stride: self.width }
    }

    fn scale(&self) -> f32 {
        1.0 / (self.columns as f32).sqrt()
    }

    /// Writes the product of a square, or of its transpose, and this head's part of `right`.
    #[inline(always)]
    fn mix<S: Simd, const TRANSPOSED: bool>(
        &self,
        simd: S,
        square: &Square,
        right: &[f32],
        output: &mut [f32],
    ) {
        let square = Strided { values: &square.values[..], stride: square.stride };
        let output = Strided { values: &mut output[self.start..], stride: self.width };
        multiply::<S, TRANSPOSED>(
            simd,
            [square, self.of(right)],
            output,
            [self.length, self.length, self.columns],
        );
    }
}

/// `[keys, queries]`. Each query has a lane of its own, so a softmax never crosses lanes. Rows are
/// whole vectors, and what lies past the last query means nothing.
#[derive(Default)]
struct Square {
    values: Vec<f32>,
    stride: usize,
    transposed: Vec<f32>,
}

impl Square {
    /// The dot product of each key's row with each query's.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, head: &Head, of_keys: &[f32], of_queries: &[f32]) {
        let stride = head.length.next_multiple_of(S::f32s::LEN);
        self.stride = stride;
        self.values.resize(head.length * stride, 0.0);
        self.transposed.resize(head.columns.next_multiple_of(4) * stride, 0.0);
        let transposed = Strided { values: &mut self.transposed[..], stride };
        transpose(simd, head.of(of_queries), transposed, [head.length, head.columns]);
        let factors = [head.of(of_keys), Strided { values: &self.transposed[..], stride }];
        let output = Strided { values: &mut self.values[..], stride };
        multiply::<S, false>(simd, factors, output, [head.length, head.columns, stride]);
    }

    #[inline(always)]
    fn softmax<S: Simd>(&mut self, simd: S, scale: f32) {
        for at in (0..self.stride).step_by(S::f32s::LEN) {
            let (mut top, mut sum) = (S::f32s::splat(simd, f32::MIN), S::f32s::splat(simd, 0.0));
            for row in self.values.chunks_exact(self.stride) {
                top = top.max(load_as::<S, S::f32s>(simd, row, at, 0.0));
            }
            for row in self.values.chunks_exact_mut(self.stride) {
                let weight = exp(simd, (load_as::<S, S::f32s>(simd, row, at, 0.0) - top) * scale);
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
                let own: S::f32s = load_as(simd, &self.values, start, 0.0);
                store((own - expected) * weight * scale, &mut self.values, start);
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
        let (width, columns) = (self.width, self.width / self.heads);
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

    /// Each query's mixture of the values of its own sequence.
    pub fn forward(&self, [query, key, value]: [&[f32]; 3]) -> Vec<f32> {
        let (mut output, mut weights) = (vec![0.0; query.len()], Square::default());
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
        let [mut of_query, mut of_key, mut of_value] = [(); 3].map(|()| vec![0.0; query.len()]);
        let (mut weights, mut of_scores) = (Square::default(), Square::default());
        dispatch!(level(), simd => {
            for head in self.each_head() {
                weights.fill(simd, &head, key, query);
                weights.softmax(simd, head.scale());
                of_scores.fill(simd, &head, value, gradient);
                of_scores.drop_out(&head);
                of_scores.softmax_backward(simd, &weights, head.scale());
                weights.drop_out(&head);
                head.mix::<_, true>(simd, &of_scores, key, &mut of_query);
                head.mix::<_, false>(simd, &of_scores, query, &mut of_key);
                head.mix::<_, false>(simd, &weights, gradient, &mut of_value);
            }
        });
        [of_query, of_key, of_value]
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
                    columns
                        .clone()
                        .for_each(|at| output[row * WIDTH + at] += weight * value[other * WIDTH + at]);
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
        let (attention, gradient) = (attention(Some(factors)), random(39 * WIDTH, 0.7));
        let inputs = [2.0, 1.5, 1.0].map(|scale| random(39 * WIDTH, scale));
        let slices = inputs.each_ref().map(Vec::as_slice);
        assert_near(&attention.forward(slices), &plain(&attention, &widened(&inputs)), 1e-5);
        for (input, found) in attention.backward(slices, &gradient).into_iter().enumerate() {
            for at in (0..found.len()).step_by(13) {
                let loss = |step: f64| -> f64 {
                    let mut moved = widened(&inputs);
                    moved[input][at] += step;
                    plain(&attention, &moved).iter().zip(&gradient).map(|(y, &own)| y * f64::from(own)).sum()
                };
                assert_near(&[found[at]], &[(loss(1e-5) - loss(-1e-5)) / 2e-5], 1e-5);
            }
        }
    }
}
