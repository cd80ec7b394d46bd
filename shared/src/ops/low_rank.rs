//! Low-rank adaptation (Hu et al. 2022): a pretrained matrix `W` stays frozen, and a layer learns only a
//! correction `A B` to it, in which `A` has few columns and `B` few rows.
//!
//! No gradient of `W` is needed, which saves one of a layer's three large products. On the CPU the other
//! two can then be in int8, since `W` has to be quantised only once.

use std::sync::Arc;

use burn::{
    module::{LoraAdapter, Module, Param, Reparameterization, Reparameterizer},
    tensor::{Tensor, module::linear},
};
use fastrand::Rng;
use polyaspect_kernels::int8::Int8Matrix;
use rayon::prelude::*;

use super::host::{HostTensor, is_cpu, run_kernel};
use crate::packed::{matrix, values};

/// The correction is multiplied by this, the paper's α / r.
const SCALE: f64 = 2.0;

/// What stands beside a frozen matrix. Whatever reads that parameter gets it with the correction added.
#[derive(Module, Debug)]
pub(crate) struct LowRank {
    /// A layer that is wholly frozen has none.
    correction: Option<LoraAdapter>,
    /// `W`, if it is on the CPU.
    #[module(skip)]
    weights: Option<Arc<Int8Matrix>>,
    /// The transpose of `W`, which carries the gradient back through a layer that trains on the CPU.
    #[module(skip)]
    transposed: Option<Arc<Int8Matrix>>,
}

impl Reparameterization for LowRank {
    const NAME: &'static str = "low_rank";

    fn apply<const D: usize>(&self, frozen: Tensor<D>) -> Tensor<D> {
        match &self.correction {
            Some(correction) => correction.apply(frozen),
            None => frozen,
        }
    }
}

impl LowRank {
    /// Whether [`LowRank::forward`] can be used.
    pub(super) fn is_int8(&self) -> bool {
        self.weights.is_some()
    }

    /// `x W + x A B + bias`, from `[rows, inputs]` to `[rows, outputs]`.
    pub(super) fn forward(&self, input: Tensor<2>, bias: Tensor<1>) -> Tensor<2> {
        let weights = self.weights.clone().expect("the matrix is on the CPU");
        let [outputs, inputs] = weights.shape();
        let [rows, _] = input.dims();
        let rest = match &self.correction {
            Some(LoraAdapter { a, b, scale }) => {
                linear(input.clone().matmul(a.val()) * *scale, b.val(), Some(bias))
            }
            None => bias.unsqueeze::<2>().expand([rows, outputs]),
        };
        let transposed = self.transposed.clone();
        run_kernel(
            [input, rest],
            |[input, mut output]| {
                add_product(&mut output, &input, &weights);
                output
            },
            move |_, gradient| {
                let mut of_input = vec![0.0; rows * inputs];
                add_product(
                    &mut of_input,
                    &gradient,
                    &transposed.expect("no gradient reaches a frozen layer"),
                );
                [HostTensor::new(of_input, [rows, inputs]), gradient]
            },
        )
    }
}

/// Adds the product of some rows and a matrix to `sums`. Each thread takes an equal share of the rows.
fn add_product(sums: &mut [f32], rows: &[f32], matrix: &Int8Matrix) {
    let [outputs, inputs] = matrix.shape();
    let share = (rows.len() / inputs).div_ceil(rayon::current_num_threads());
    let no_bias = vec![0.0; outputs];
    sums.par_chunks_mut(share * outputs).zip(rows.par_chunks(share * inputs)).for_each(|(sums, rows)| {
        for (sum, product) in sums.iter_mut().zip(matrix.forward(rows, &no_bias, None)) {
            *sum += product;
        }
    });
}

/// Freezes each matrix of a module, and gives a correction of this rank to those that were to train.
/// The vectors, which are biases and the weights of norms, train as before.
pub(crate) fn with_low_rank<M: Module>(module: M, rank: usize, seed: u64) -> M {
    module.apply_reparameterization(Adaptation { rank, random: Rng::with_seed(seed) })
}

struct Adaptation {
    rank: usize,
    random: Rng,
}

impl Reparameterizer for Adaptation {
    type Reparam = LowRank;

    fn reparameterize<const D: usize>(
        &mut self,
        _name: &str,
        param: Param<Tensor<D>>,
    ) -> (Param<Tensor<D>>, Option<LowRank>) {
        let &[inputs, outputs] = &param.dims()[..] else { return (param, None) };
        let trains = param.val().is_require_grad();
        let frozen = param.val().without_autodiff().reshape([inputs, outputs]);
        let device = param.device();

        // `B` starts at zero, so that the layer starts as the pretrained one.
        let correction = trains.then(|| {
            let draw = |_| (2.0 * self.random.f32() - 1.0) / (inputs as f32).sqrt();
            let a = matrix((0..inputs * self.rank).map(draw).collect(), self.rank, &device);
            let b = Tensor::zeros([self.rank, outputs], &device);
            LoraAdapter { a: Param::from_tensor(a), b: Param::from_tensor(b), scale: SCALE }
        });
        let quantised = |rows: Tensor<2>| {
            let [_, width] = rows.dims();
            Arc::new(Int8Matrix::rotated(values(rows), width))
        };
        let weights = is_cpu(&device).then(|| quantised(frozen.clone().transpose()));
        let transposed = (is_cpu(&device) && trains).then(|| quantised(frozen));
        (param.set_require_grad(false), Some(LowRank { correction, weights, transposed }))
    }
}

#[cfg(test)]
mod tests {
    use burn::nn::{Linear, LinearConfig};

    use super::*;
    use crate::{
        ops::Layer,
        storage::{Array, Weights, load_weights, weights_of},
        testing::{training_device, with_seeded_weights},
    };

    /// The length of the difference of two vectors, as a share of the second one's length.
    fn relative_error(found: &[f32], expected: &[f32]) -> f32 {
        let error: f32 = found.iter().zip(expected).map(|(found, expected)| (found - expected).powi(2)).sum();
        (error / expected.iter().map(|value| value * value).sum::<f32>()).sqrt()
    }

    #[test]
    fn only_the_correction_and_the_bias_train_and_int8_gives_the_merged_layers_values_and_gradients() {
        let device = training_device();
        let pretrained: Linear = with_seeded_weights(LinearConfig::new(64, 32).init(&device));
        let layer = with_low_rank(pretrained.clone(), 2, 1);
        assert_eq!(weights_of(&layer, Weights::All), weights_of(&pretrained, Weights::All));
        let mut trained = weights_of(&layer, Weights::Trained);
        let names = ["bias", "weight.low_rank.correction.a", "weight.low_rank.correction.b"];
        assert_eq!(Vec::from_iter(trained.keys()), names);

        let mut random = Rng::with_seed(2);
        let mut draw = |count| Vec::from_iter((0..count).map(|_| random.f32() - 0.5));
        trained.insert(names[2].into(), Array::new(vec![2, 32], draw(64)));
        let layer = load_weights(layer, Weights::Trained, |name| Ok(trained[name].clone())).unwrap();
        assert_ne!(weights_of(&layer, Weights::All), weights_of(&pretrained, Weights::All));

        let input = matrix(draw(5 * 64), 64, &device).require_grad();
        let of_output = matrix(draw(5 * 32), 32, &device);
        let LoraAdapter { a, b, .. } =
            layer.weight.reparameterization::<LowRank>().unwrap().correction.clone().unwrap();
        let value_and_gradients = |output: Tensor<2>| {
            let gradients = (output.clone() * of_output.clone()).sum().backward();
            let by_tensor = [input.clone(), a.val(), b.val()].map(|tensor| tensor.grad(&gradients).unwrap());
            Vec::from_iter([output].into_iter().chain(by_tensor).map(values))
        };
        let merged = value_and_gradients(layer.forward(input.clone()));
        for (found, expected) in value_and_gradients(layer.apply(input.clone())).iter().zip(&merged) {
            assert!(relative_error(found, expected) < 0.02);
        }
    }
}
