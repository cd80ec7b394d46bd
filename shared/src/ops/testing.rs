//! Compares an operation with its plain form.

use burn::tensor::Tensor;

use crate::{
    packed::{matrix, values},
    testing::{assert_close, training_device},
};

/// Asserts that an operation and its plain form agree, in their values and in every input's gradient.
#[track_caller]
pub fn assert_same_as<const N: usize>(
    shapes: [[usize; 2]; N],
    operation: impl Fn([Tensor<2>; N]) -> Tensor<2>,
    plain: impl Fn([Tensor<2>; N]) -> Tensor<2>,
) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut draw = |[rows, columns]: [usize; 2]| {
        // These are multiples of 1/128, which bf16 holds exactly.
        let entries = (0..rows * columns).map(|_| f32::from(random.i8(..)) / 128.0);
        matrix(entries.collect(), columns, &training_device())
    };
    let inputs = shapes.map(&mut draw);
    let without_gradients = operation(inputs.clone().map(Tensor::without_autodiff));
    let weights = draw(without_gradients.dims());
    let output_and_gradients = |function: &dyn Fn([Tensor<2>; N]) -> Tensor<2>| {
        let inputs = inputs.clone().map(|input| input.detach().require_grad());
        let output = function(inputs.clone());
        let gradients = (output.clone() * weights.clone()).sum().backward();
        (values(output), inputs.map(|input| values(input.grad(&gradients).unwrap())).concat())
    };
    let (output, gradients) = output_and_gradients(&operation);
    let (expected_output, expected_gradients) = output_and_gradients(&plain);
    assert_close(&values(without_gradients), &expected_output);
    assert_close(&output, &expected_output);
    assert_close(&gradients, &expected_gradients);
}
