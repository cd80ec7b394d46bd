//! The layer itself. It quantises the input, multiplies the integers, and scales the sums back to f32.

use fearless_simd::{dispatch, f32x16, i32x16, prelude::*};

#[cfg(any(target_arch = "x86_64", all(target_arch = "wasm32", feature = "relaxed-simd")))]
use super::{dots::Dots, narrow::Narrow};
use super::{
    kernel::{BLOCK_ROWS, Kernel},
    library::Library,
    quantisation::{quantise, quantise_weights},
    rotation::rotate,
};
use crate::{
    activation::Activation,
    lanes::{LANES, level, load, starts, store},
};

/// The quantised weights of a linear layer.
pub struct Int8Matrix {
    kernel: Box<dyn Kernel>,
    inputs: usize,
    /// For each output, the factor that turns its quantised weights back into f32.
    scales: Vec<f32>,
    /// For each output, the sum of its quantised weights. It is needed to subtract the input's zero point.
    totals: Vec<f32>,
    /// Whether the weights were rotated before they were quantised, so that the input must be too.
    is_rotated: bool,
}

impl std::fmt::Debug for Int8Matrix {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Int8Matrix{:?}", self.shape())
    }
}

impl Int8Matrix {
    /// `quantised` is `[outputs, inputs]`, and a weight is its quantised value times its output's scale.
    pub fn new(quantised: &[i8], scales: Vec<f32>) -> Self {
        let inputs = quantised.len() / scales.len();
        let total = |row: &[i8]| row.iter().map(|&integer| i32::from(integer)).sum::<i32>() as f32;
        let depth = inputs.next_multiple_of(LANES);
        let mut padded = vec![0; scales.len() * depth];
        for (padded, row) in padded.chunks_exact_mut(depth).zip(quantised.chunks_exact(inputs)) {
            padded[..inputs].copy_from_slice(row);
        }
        Self {
            kernel: best_kernel(&padded, depth),
            inputs,
            totals: quantised.chunks(inputs).map(total).collect(),
            scales,
            is_rotated: false,
        }
    }

    /// A layer for inputs in which a few dimensions are far larger than the rest. It is a little slower.
    /// `weights` is `[outputs, inputs]`.
    pub fn rotated(mut weights: Vec<f32>, inputs: usize) -> Self {
        rotate(&mut weights, inputs);
        let (quantised, scales) = quantise_weights(&weights, inputs);
        Self { is_rotated: true, ..Self::new(&quantised, scales) }
    }

    /// The numbers of outputs and of inputs.
    pub fn shape(&self) -> [usize; 2] {
        [self.scales.len(), self.inputs]
    }

    /// The weights in f32, as `[inputs, outputs]`. Only the kernel knows how they are laid out, so they
    /// are read by a product with the identity matrix.
    pub fn to_floats(&self) -> Vec<f32> {
        let [outputs, inputs] = self.shape();
        let depth = inputs.next_multiple_of(LANES);
        let mut identity = vec![0; inputs * depth];
        for input in 0..inputs {
            identity[input * depth + input] = 1;
        }
        let mut quantised = vec![0; inputs * outputs];
        self.kernel.multiply(&identity, &mut quantised);
        let with_scales = quantised.chunks(outputs).flat_map(|row| row.iter().zip(&self.scales));
        let mut weights = Vec::from_iter(with_scales.map(|(&integer, scale)| integer as f32 * scale));
        if self.is_rotated {
            let mut by_output = vec![0.0; weights.len()];
            transpose::transpose(&weights, &mut by_output, outputs, inputs);
            rotate(&mut by_output, inputs);
            transpose::transpose(&by_output, &mut weights, inputs, outputs);
        }
        weights
    }

    /// Applies the layer, and then any activation. It takes `[rows, inputs]` and gives `[rows, outputs]`.
    pub fn forward(&self, input: &[f32], bias: &[f32], activation: Option<Activation>) -> Vec<f32> {
        let [outputs, inputs] = self.shape();
        let rows = input.len() / inputs;
        let depth = inputs.next_multiple_of(LANES);
        let block_rows = BLOCK_ROWS.min(rows);
        let mut quantised = vec![0; block_rows * depth];
        let mut quantisations = Vec::with_capacity(block_rows);
        let mut output = Vec::with_capacity(rows * outputs);
        let mut rotated = Vec::new();
        dispatch!(level(), simd => {
            for mut block in input.chunks(BLOCK_ROWS * inputs) {
                if self.is_rotated {
                    block.clone_into(&mut rotated);
                    rotate(&mut rotated, inputs);
                    block = &rotated;
                }
                quantisations.clear();
                for (row, quantised) in block.chunks_exact(inputs).zip(quantised.chunks_exact_mut(depth)) {
                    quantisations.push(quantise(simd, row, quantised));
                }
                // The kernel writes its integer sums into the output, where they are then turned into floats.
                let done = output.len();
                output.resize(done + quantisations.len() * outputs, 0.0);
                let sums = bytemuck::cast_slice_mut(&mut output[done..]);
                self.kernel.multiply(&quantised[..quantisations.len() * depth], sums);
                for (output, quantisation) in output[done..].chunks_exact_mut(outputs).zip(&quantisations) {
                    for at in starts(outputs) {
                        let sums: f32x16<_> = load(simd, output, at, 0.0).bitcast::<i32x16<_>>().to_float();
                        let centred = sums - load(simd, &self.totals, at, 0.0) * quantisation.zero_point;
                        let scales = load(simd, &self.scales, at, 0.0) * quantisation.scale;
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

/// The fastest kernel for this processor and these weights, which are `[outputs, depth]`.
fn best_kernel(weights: &[i8], depth: usize) -> Box<dyn Kernel> {
    #[cfg(any(target_arch = "x86_64", all(target_arch = "wasm32", feature = "relaxed-simd")))]
    {
        if let Some(narrow) = Narrow::new(weights, depth) {
            return Box::new(narrow);
        }
        if let Some(dots) = Dots::new(weights, depth) {
            return Box::new(dots);
        }
    }
    Box::new(Library::new(weights, depth))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        int8::{kernel::assert_exact, quantisation::MAX_QUANTISED},
        testing::{assert_near, on_every_level, random},
    };

    fn weights(count: usize) -> Vec<i8> {
        random(count, 127.9).into_iter().map(|value| value as i8).collect()
    }

    #[test]
    fn every_kernel_gives_the_plain_integer_sums_even_at_the_extremes() {
        for (depth, outputs) in [(16, 1), (48, 67), (1536, 130)] {
            for weights in [weights(outputs * depth), vec![127; outputs * depth], vec![-128; outputs * depth]]
            {
                assert_exact(&*best_kernel(&weights, depth), &weights, depth);
                assert_exact(&Library::new(&weights, depth), &weights, depth);
            }
        }
    }

    #[test]
    fn rotation_keeps_the_weights_and_saves_the_small_inputs_beside_a_huge_one() {
        let inputs = 256;
        let outputs = 40;
        let mut weights = random(outputs * inputs, 1.0);
        let mut row = random(inputs, 1.0);
        // As in a pretrained layer, the huge input has no large weight.
        row[7] = 60.0;
        weights.iter_mut().skip(7).step_by(inputs).for_each(|weight| *weight = 0.0);

        let (quantised, scales) = quantise_weights(&weights, inputs);
        let rotated = Int8Matrix::rotated(weights.clone(), inputs);
        let transposed = (0..inputs * outputs).map(|at| weights[at % outputs * inputs + at / outputs].into());
        assert_near(&rotated.to_floats(), &Vec::from_iter(transposed), 0.02);

        let squared_error = |matrix: &Int8Matrix| -> f32 {
            let dot = |weights: &[f32]| weights.iter().zip(&row).map(|(a, b)| a * b).sum::<f32>();
            let found = on_every_level(|| matrix.forward(&row, &[0.0; 40], None));
            weights.chunks(inputs).zip(found).map(|(weights, found)| (found - dot(weights)).powi(2)).sum()
        };
        assert!(squared_error(&rotated) < squared_error(&Int8Matrix::new(&quantised, scales)) / 8.0);
    }

    #[test]
    fn a_layer_errs_by_no_more_than_rounding_allows_and_each_row_stands_alone() {
        let inputs = 37;
        let outputs = 21;
        let quantised = weights(inputs * outputs);
        let scales = random(outputs, 0.01);
        let matrix = Int8Matrix::new(&quantised, scales.clone());
        let weight =
            |input: usize, output: usize| f32::from(quantised[output * inputs + input]) * scales[output];
        let plain_weights = (0..inputs * outputs).map(|at| weight(at / outputs, at % outputs));
        assert_eq!(matrix.to_floats(), Vec::from_iter(plain_weights));

        let mut rows: Vec<_> = (0..50).map(|row| random(inputs, 10f32.powi(row - 20))).collect();
        rows.extend([0.0, 5.0, -5.0].map(|value| vec![value; inputs]));
        let together = on_every_level(|| matrix.forward(&rows.concat(), &[0.0; 21], None));
        for (row, found) in rows.iter().zip(together.chunks(outputs)) {
            assert_eq!(matrix.forward(row, &[0.0; 21], None), found);
            let largest = row.iter().fold(0f32, |largest, value| largest.max(value.abs()));
            let spacing = 2.0 * largest / MAX_QUANTISED;
            for (output, &found) in found.iter().enumerate() {
                let plain = (0..inputs).map(|at| f64::from(row[at]) * f64::from(weight(at, output))).sum();
                let length = (0..inputs).map(|at| weight(at, output).powi(2)).sum::<f32>().sqrt();
                // The tolerance is four standard deviations of the sum of uniform rounding errors.
                assert_near(&[found], &[plain], (4.0 * length * spacing / 12f32.sqrt()).into());
            }
        }

        let bias = random(outputs, 1.0);
        let mut unfused: Vec<_> =
            together[20 * outputs..].iter().zip(&bias).map(|(sum, bias)| sum + bias).collect();
        Activation::Gelu.apply(&mut unfused);
        let fused = matrix.forward(&rows[20], &bias, Some(Activation::Gelu));
        assert_near(&fused, &Vec::from_iter(unfused.into_iter().map(f64::from)), 3e-4);
    }
}
