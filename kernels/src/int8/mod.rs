//! A linear layer in int8.
//!
//! Each row of the input is rounded on its own scale, so it does not matter what else is in a batch.
//! It gets 7 bits: on 0 to 127 AVX2's product cannot saturate, and relaxed SIMD's is exact. So every
//! kernel gives the same integer sums.

#[cfg(any(target_arch = "x86_64", all(target_arch = "wasm32", feature = "relaxed-simd")))]
mod dots;
mod library;
#[cfg(any(target_arch = "x86_64", all(target_arch = "wasm32", feature = "relaxed-simd")))]
mod narrow;

use fearless_simd::{dispatch, f32x16, i32x16, prelude::*};

use crate::{
    activation::Activation,
    lanes::{LANES, ROUNDER, level, load, starts, store},
};

/// Rows are multiplied this many at a time, so that their sums are still in the cache when they are scaled.
const BLOCK_ROWS: usize = 48;
const TOP_STEP: f32 = 127.0;

/// A matrix of steps, laid out for one kernel.
trait Kernel: Send + Sync {
    /// The products of the rows of `steps` with the matrix.
    fn multiply(&self, steps: &[u8], sums: &mut [i32]);
}

/// The weights of a linear layer.
pub struct Int8Matrix {
    kernel: Box<dyn Kernel>,
    inputs: usize,
    /// For each output, what one step of its weights is worth.
    scales: Vec<f32>,
    /// For each output, the sum of its steps.
    totals: Vec<f32>,
}

impl std::fmt::Debug for Int8Matrix {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Int8Matrix{:?}", self.shape())
    }
}

/// How a row was rounded: a value is `(step - zero) * scale`.
#[derive(Clone, Copy)]
struct Rounding {
    scale: f32,
    zero: f32,
}

impl Int8Matrix {
    /// `steps` is `[outputs, inputs]`, and a weight is its step times its output's scale.
    pub fn new(steps: &[i8], scales: Vec<f32>) -> Self {
        let inputs = steps.len() / scales.len();
        let total = |row: &[i8]| row.iter().map(|&step| i32::from(step)).sum::<i32>() as f32;
        let depth = inputs.next_multiple_of(LANES);
        let mut padded = vec![0; scales.len() * depth];
        for (padded, row) in padded.chunks_exact_mut(depth).zip(steps.chunks_exact(inputs)) {
            padded[..inputs].copy_from_slice(row);
        }
        Self {
            kernel: best_kernel(&padded, depth),
            inputs,
            totals: steps.chunks(inputs).map(total).collect(),
            scales,
        }
    }

    /// Its outputs and inputs.
    pub fn shape(&self) -> [usize; 2] {
        [self.scales.len(), self.inputs]
    }

    /// `[inputs, outputs]`: the weights as f32. A step of 1 in one input reads them out exactly.
    pub fn to_floats(&self) -> Vec<f32> {
        let (depth, columns) = (self.inputs.next_multiple_of(LANES), self.scales.len());
        let identity: Vec<u8> =
            (0..self.inputs * depth).map(|at| (at / depth == at % depth).into()).collect();
        let mut steps = vec![0; self.inputs * columns];
        self.kernel.multiply(&identity, &mut steps);
        let rows = steps.chunks(columns).flat_map(|row| row.iter().zip(&self.scales));
        rows.map(|(&step, scale)| step as f32 * scale).collect()
    }

    /// `[rows, inputs]` to `[rows, outputs]`.
    pub fn forward(&self, input: &[f32], bias: &[f32], activation: Option<Activation>) -> Vec<f32> {
        let [outputs, inputs] = self.shape();
        let (depth, block_rows) = (inputs.next_multiple_of(LANES), BLOCK_ROWS.min(input.len() / inputs));
        let (mut steps, mut roundings) = (vec![0; block_rows * depth], Vec::with_capacity(block_rows));
        let mut output = Vec::with_capacity(input.len() / inputs * outputs);
        dispatch!(level(), simd => {
            for input in input.chunks(BLOCK_ROWS * inputs) {
                roundings.clear();
                for (row, steps) in input.chunks_exact(inputs).zip(steps.chunks_exact_mut(depth)) {
                    roundings.push(round(simd, row, steps));
                }
                // The integer sums go where their floats will be.
                let done = output.len();
                output.resize(done + roundings.len() * outputs, 0.0);
                self.kernel.multiply(&steps[..roundings.len() * depth], bytemuck::cast_slice_mut(&mut output[done..]));
                for (output, rounding) in output[done..].chunks_exact_mut(outputs).zip(&roundings) {
                    for at in starts(outputs) {
                        let sums: f32x16<_> = load(simd, output, at, 0.0).bitcast::<i32x16<_>>().to_float();
                        let centred = sums - load(simd, &self.totals, at, 0.0) * rounding.zero;
                        let scales = load(simd, &self.scales, at, 0.0) * rounding.scale;
                        let mut value = centred * scales + load(simd, bias, at, 0.0);
                        if let Some(activation) = activation {
                            value = activation.roughly_of(value);
                        }
                        store(value, output, at);
                    }
                }
            }
        });
        output
    }
}

fn best_kernel(steps: &[i8], depth: usize) -> Box<dyn Kernel> {
    #[cfg(any(target_arch = "x86_64", all(target_arch = "wasm32", feature = "relaxed-simd")))]
    {
        if let Some(narrow) = narrow::Narrow::new(steps, depth) {
            return Box::new(narrow);
        }
        if let Some(dots) = dots::Dots::new(steps, depth) {
            return Box::new(dots);
        }
    }
    Box::new(library::Library::new(steps, depth))
}

/// Spreads a row over the steps. Zero is one of them, since most of GELU's outputs are nearly zero.
#[inline(always)]
fn round<S: Simd>(simd: S, row: &[f32], steps: &mut [u8]) -> Rounding {
    let (mut low, mut high) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
    for at in starts(row.len()) {
        let values = load(simd, row, at, 0.0);
        (low, high) = (low.min(values), high.max(values));
    }
    let (low, high) = (low.reduce_min(), high.reduce_max());
    let scale = (high / TOP_STEP - low / TOP_STEP).max(f32::MIN_POSITIVE);
    let (inverse, zero) = (1.0 / scale, (-low / scale).round_ties_even());
    for (at, steps) in starts(row.len()).zip(steps.as_chunks_mut::<LANES>().0) {
        let rounded = (load(simd, row, at, 0.0) * inverse + (zero + ROUNDER)).min(TOP_STEP + ROUNDER);
        let (first, second) = rounded.to_bits().split();
        let (first, second) = first.narrow(second).split();
        first.narrow(second).store_array(steps);
    }
    Rounding { scale, zero }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_near, on_every_level, random};

    fn weights(count: usize) -> Vec<i8> {
        random(count, 127.9).into_iter().map(|value| value as i8).collect()
    }

    #[track_caller]
    pub fn assert_exact(kernel: &dyn Kernel, weights: &[i8], depth: usize) {
        let (rows, outputs) = (BLOCK_ROWS + 5, weights.len() / depth);
        let mut steps: Vec<u8> =
            random(rows * depth, 127.9).into_iter().map(|value| value.abs() as u8).collect();
        // The rows with the first column's highest and lowest sum, and the two constant ones.
        let extremes: [fn(i8) -> bool; 4] = [i8::is_positive, i8::is_negative, |_| true, |_| false];
        for (row, is_top) in steps.chunks_mut(depth).zip(extremes) {
            row.iter_mut().zip(weights).for_each(|(step, &weight)| *step = 127 * u8::from(is_top(weight)));
        }
        let mut sums = vec![-1; rows * outputs];
        kernel.multiply(&steps, &mut sums);
        for (sums, row) in sums.chunks(outputs).zip(steps.chunks(depth)) {
            let dot = |own: &[i8]| -> i32 {
                own.iter().zip(row).map(|(&weight, &step)| i32::from(weight) * i32::from(step)).sum()
            };
            assert_eq!(sums, Vec::from_iter(weights.chunks(depth).map(dot)));
        }
    }

    #[test]
    fn every_kernel_gives_the_plain_integer_sums_even_at_the_extremes() {
        for (depth, outputs) in [(16, 1), (48, 67), (1536, 130)] {
            for weights in [weights(outputs * depth), vec![127; outputs * depth], vec![-128; outputs * depth]]
            {
                assert_exact(&*best_kernel(&weights, depth), &weights, depth);
                assert_exact(&library::Library::new(&weights, depth), &weights, depth);
            }
        }
    }

    #[test]
    fn a_layer_errs_by_no_more_than_rounding_allows_and_each_row_stands_alone() {
        let (inputs, outputs) = (37, 21);
        let (steps, scales) = (weights(inputs * outputs), random(outputs, 0.01));
        let matrix = Int8Matrix::new(&steps, scales.clone());
        let weight = |input: usize, output: usize| f32::from(steps[output * inputs + input]) * scales[output];
        let plain_weights = (0..inputs * outputs).map(|at| weight(at / outputs, at % outputs));
        assert_eq!(matrix.to_floats(), Vec::from_iter(plain_weights));

        let mut rows: Vec<_> = (0..50).map(|row| random(inputs, 10f32.powi(row - 20))).collect();
        rows.extend([0.0, 5.0, -5.0].map(|value| vec![value; inputs]));
        let together = on_every_level(|| matrix.forward(&rows.concat(), &[0.0; 21], None));
        for (row, found) in rows.iter().zip(together.chunks(outputs)) {
            assert_eq!(matrix.forward(row, &[0.0; 21], None), found);
            let step = 2.0 * row.iter().fold(0f32, |top, value| top.max(value.abs())) / TOP_STEP;
            for (output, &found) in found.iter().enumerate() {
                let plain = (0..inputs).map(|at| f64::from(row[at]) * f64::from(weight(at, output))).sum();
                let length = (0..inputs).map(|at| weight(at, output).powi(2)).sum::<f32>().sqrt();
                // Four deviations of the sum of uniform rounding errors.
                assert_near(&[found], &[plain], (4.0 * length * step / 12f32.sqrt()).into());
            }
        }

        let bias = random(outputs, 1.0);
        let mut apart: Vec<_> =
            together[20 * outputs..].iter().zip(&bias).map(|(sum, bias)| sum + bias).collect();
        Activation::Gelu.apply(&mut apart);
        let fused = matrix.forward(&rows[20], &bias, Some(Activation::Gelu));
        assert_near(&fused, &Vec::from_iter(apart.into_iter().map(f64::from)), 3e-4);
    }
}
