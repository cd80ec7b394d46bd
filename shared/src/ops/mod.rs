//! The operations that the networks are written in. Each is a function of Burn tensors with two
//! bodies: Burn's own operations, which run anywhere, and a kernel for the CPU.

mod activation;
#[cfg(feature = "training")]
pub mod adamw;
mod attention;
mod dropout;
mod host;
mod linear;
#[cfg(all(feature = "training", target_arch = "x86_64"))]
mod mixed;
mod norm;
mod products;

pub(crate) use activation::{Activation::*, activate};
pub(crate) use attention::Sequences;
pub(crate) use dropout::Dropout;
pub(crate) use host::is_cpu;
pub(crate) use linear::{Int8Weights, Layer};
pub(crate) use norm::Norm;
pub(crate) use products::{matmul, routed_matmul};

/// Asserts that an operation and its plain form agree, in their values and in every input's gradient.
#[cfg(test)]
#[track_caller]
fn assert_same_as<const N: usize>(
    shapes: [[usize; 2]; N],
    operation: impl Fn([burn::Tensor<2>; N]) -> burn::Tensor<2>,
    plain: impl Fn([burn::Tensor<2>; N]) -> burn::Tensor<2>,
) {
    use crate::packed::{assert_close, matrix, values};

    let (device, mut random) = (burn::tensor::Device::flex().autodiff(), fastrand::Rng::with_seed(1));
    let mut draw = |[rows, columns]: [usize; 2]| {
        // Multiples of 1/128, which bf16 holds exactly.
        matrix((0..rows * columns).map(|_| f32::from(random.i8(..)) / 128.0).collect(), columns, &device)
    };
    let inputs = shapes.map(&mut draw);
    let in_use = operation(inputs.clone().map(burn::Tensor::without_autodiff));
    let weights = draw(in_use.dims());
    let trained = |function: &dyn Fn([burn::Tensor<2>; N]) -> burn::Tensor<2>| {
        let inputs = inputs.clone().map(|input| input.detach().require_grad());
        let output = function(inputs.clone());
        let gradients = (output.clone() * weights.clone()).sum().backward();
        (values(output), inputs.map(|input| values(input.grad(&gradients).unwrap())).concat())
    };
    let (found, expected) = (trained(&operation), trained(&plain));
    assert_close(&values(in_use), &expected.0);
    assert_close(&found.0, &expected.0);
    assert_close(&found.1, &expected.1);
}
