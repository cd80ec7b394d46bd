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
    host::{HostTensor, is_cpu_inference},
    products::matmul,
};

/// Below this many weights int8 saves no time, and would round the few numbers that end a network.
const FEWEST_INT8_WEIGHTS: usize = 4096;

/// Stands in for a layer's matrix. Whatever else reads that parameter gets its values as f32.
#[derive(Module, Debug)]
pub(crate) struct Int8Weights {
    #[module(skip)]
    matrix: Arc<Int8Matrix>,
}

/// What a layer's inputs are like, which decides how they can be quantised.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Inputs {
    /// All dimensions are of about one size.
    Even,
    /// A few dimensions are far larger than the rest, so the inputs must be rotated first.
    WithOutliers,
}

impl Int8Weights {
    /// `integers` is `[outputs, inputs]`. `None` for a small matrix, on a GPU, and in training.
    pub fn new(integers: &[i8], scales: &[f32], inputs: Inputs, device: &Device) -> Option<Self> {
        if integers.len() < FEWEST_INT8_WEIGHTS || !is_cpu_inference(device) {
            return None;
        }
        let matrix = match inputs {
            Inputs::Even => Int8Matrix::new(integers, scales.to_vec()),
            Inputs::WithOutliers => {
                let width = integers.len() / scales.len();
                let mut weights = Vec::with_capacity(integers.len());
                for (row, scale) in integers.chunks(width).zip(scales) {
                    weights.extend(row.iter().map(|&integer| f32::from(integer) * scale));
                }
                Int8Matrix::rotated(weights, width)
            }
        };
        Some(Self { matrix: matrix.into() })
    }
}

impl Reparameterization for Int8Weights {
    const NAME: &'static str = "int8";

    fn apply<const D: usize>(&self, placeholder: Tensor<D>) -> Tensor<D> {
        HostTensor::new(self.matrix.to_floats(), placeholder.shape()).into_tensor()
    }
}

/// Takes the place of [`Linear::forward`], which would undo int8.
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
    let [rows, inputs] = input.dims();
    let [outputs] = bias.dims();
    let output = match layer.weight.reparameterization() {
        Some(Int8Weights { matrix }) => {
            let output = matrix.forward(&HostTensor::of(input), &HostTensor::of(bias), function);
            return HostTensor::new(output, [rows, outputs]).into_tensor();
        }
        #[cfg(feature = "training")]
        None if let Some(low_rank) = layer.weight.reparameterization::<super::low_rank::LowRank>()
            && low_rank.is_int8() =>
        {
            low_rank.forward(input, bias)
        }
        None if inputs * outputs < FEWEST_INT8_WEIGHTS => {
            matmul(input, layer.weight.val()) + bias.unsqueeze()
        }
        #[cfg(all(feature = "training", target_arch = "x86_64"))]
        None if let Some(bf16) = super::mixed::bf16_for(&input) => {
            super::mixed::linear(bf16, input, layer.weight.val(), bias)
        }
        None => layer.forward(input),
    };
    match function {
        Some(function) => activate(function, output),
        None => output,
    }
}
