//! Linear layers, in int8 where a model file's weights were loaded on the CPU.

use std::sync::Arc;

use burn::{
    module::{Module, Reparameterization},
    nn::Linear,
    tensor::{Device, Tensor},
};
use polyaspect_kernels::int8::Int8Matrix;

use super::{
    activation::{Activation, activate},
    host::{Host, is_cpu_in_use},
    matmul,
};

/// Below this many weights int8 saves no time, and would round the few numbers that end a network.
const FEWEST_INT8_WEIGHTS: usize = 4096;

/// Stands in for a layer's matrix. Whatever else reads that parameter gets its values as f32.
#[derive(Module, Debug)]
pub(crate) struct Int8Weights {
    #[module(skip)]
    matrix: Arc<Int8Matrix>,
}

impl Int8Weights {
    /// `steps` is `[outputs, inputs]`. `None` for a small matrix, on a GPU, and in training.
    pub fn new(steps: &[i8], scales: &[f32], device: &Device) -> Option<Self> {
        (steps.len() >= FEWEST_INT8_WEIGHTS && is_cpu_in_use(device))
            .then(|| Self { matrix: Int8Matrix::new(steps, scales.to_vec()).into() })
    }
}

impl Reparameterization for Int8Weights {
    const NAME: &'static str = "int8";

    fn apply<const D: usize>(&self, placeholder: Tensor<D>) -> Tensor<D> {
        Host::new(self.matrix.to_floats(), placeholder.shape()).into_tensor()
    }
}

/// Takes the place of [`Linear::forward`].
pub(crate) trait Layer {
    /// `[rows, inputs]` to `[rows, outputs]`.
    fn apply(&self, input: Tensor<2>) -> Tensor<2>;
    /// The same, followed by a function of each value.
    fn activated(&self, function: Activation, input: Tensor<2>) -> Tensor<2>;
}

impl Layer for Linear {
    fn apply(&self, input: Tensor<2>) -> Tensor<2> {
        forward(self, input, None)
    }

    fn activated(&self, function: Activation, input: Tensor<2>) -> Tensor<2> {
        forward(self, input, Some(function))
    }
}

fn forward(layer: &Linear, input: Tensor<2>, function: Option<Activation>) -> Tensor<2> {
    let bias = layer.bias.as_ref().expect("every layer has a bias").val();
    let ([rows, inputs], [outputs]) = (input.dims(), bias.dims());
    let output = match layer.weight.reparameterization() {
        Some(Int8Weights { matrix }) => {
            let output = matrix.forward(&Host::of(input), &Host::of(bias), function);
            return Host::new(output, [rows, outputs]).into_tensor();
        }
        None if inputs * outputs < FEWEST_INT8_WEIGHTS => {
            matmul(input, layer.weight.val()) + bias.unsqueeze()
        }
        #[cfg(all(feature = "training", target_arch = "x86_64"))]
        None if let Some(output) = super::mixed::linear(&input, layer.weight.val(), &bias) => output,
        None => layer.forward(input),
    };
    function.into_iter().fold(output, |output, function| activate(function, output))
}
