//! What the unit tests share.

use std::collections::BTreeSet;

use burn::{
    module::{Module, ModuleVisitor, Param},
    tensor::{Device, Gradients, Tensor},
};
use fastrand::Rng;

use crate::{
    packed::{matrix, values},
    storage::{Array, Weights, load_weights, weights_of},
};

/// The CPU, with gradients.
pub fn training_device() -> Device {
    Device::flex().autodiff()
}

/// A matrix of values between -1 and 1, whose gradient is kept.
pub fn random_matrix(rows: usize, width: usize, random: &mut Rng) -> Tensor<2> {
    let entries = (0..rows * width).map(|_| 2.0 * random.f32() - 1.0).collect();
    matrix(entries, width, &training_device()).require_grad()
}

/// Gives a module the same random weights on every run. Burn's own generator is shared by all the tests
/// that run at once, so seeding it would not do that.
pub fn with_seeded_weights<M: Module>(module: M) -> M {
    let arrays = weights_of(&module, Weights::All);
    let mut random = Rng::with_seed(2);
    let random_array = |name: &str| {
        let shape = arrays[name].shape().to_vec();
        let entries = (0..shape.iter().product()).map(|_| random.f32() - 0.5).collect();
        Ok(Array::new(shape, entries))
    };
    load_weights(module, Weights::All, random_array).unwrap()
}

/// The gradient of a matrix, with zeros where a loss does not reach it.
pub fn gradient_of(input: &Tensor<2>, gradients: &Gradients) -> Vec<f32> {
    input.grad(gradients).map_or_else(|| vec![0.0; input.shape().num_elements()], values)
}

/// The names of the module's fields in which some parameter has a gradient other than zero.
pub fn fields_reached(module: &impl Module, gradients: &Gradients) -> Vec<String> {
    struct Visitor<'a> {
        gradients: &'a Gradients,
        path: Vec<String>,
        reached: BTreeSet<String>,
    }
    impl ModuleVisitor for Visitor<'_> {
        fn enter_module(&mut self, name: &str, _container: &str) {
            self.path.push(name.into());
        }
        fn exit_module(&mut self, _name: &str, _container: &str) {
            self.path.pop();
        }
        fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
            let gradient = param.val().grad(self.gradients).map_or_default(values);
            if gradient.iter().any(|&entry| entry != 0.0) {
                self.reached.insert(self.path[0].clone());
            }
        }
    }
    let mut visitor = Visitor { gradients, path: vec![], reached: BTreeSet::new() };
    module.visit(&mut visitor);
    Vec::from_iter(visitor.reached)
}

/// Asserts that two lists of numbers are equal but for rounding.
#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f32]) {
    let is_close =
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5);
    assert!(is_close, "{found:?} against {expected:?}");
}
