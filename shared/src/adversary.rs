//! The adversary of both papers: a discriminator behind a gradient reversal layer (Ganin et al. 2016).
//!
//! TAN's tells a configuration's language (equations 3 to 7), and RTCLD's tells translated from
//! native text (equation 7). Only training uses it, so it is not in a model file.

use burn::{
    module::Module,
    nn::{Linear, LinearConfig},
    tensor::{Device, Tensor},
};

use crate::{
    ops::{Layer, Tanh},
    packed::{cross_entropy, values},
};

/// The identity, with a gradient of `-strength` times the incoming one. Whatever learns to lower a
/// loss after it teaches the layers before it to raise that loss.
pub fn reverse_gradient(features: Tensor<2>, strength: f32) -> Tensor<2> {
    let fixed = features.clone().detach();
    fixed.clone() + (features - fixed) * -strength
}

/// Tells which of two sides a vector comes from.
#[derive(Module, Debug)]
pub struct Discriminator {
    hidden: Linear,
    side: Linear,
}

/// How well a discriminator did. Each side counts for half, however many vectors it has.
pub struct Discrimination {
    /// Its cross-entropy.
    pub loss: Tensor<1>,
    /// In percent: 50 is chance.
    pub accuracy: f64,
}

impl Discriminator {
    /// A discriminator of vectors with `inputs` values, with a hidden layer of `width`.
    pub fn new(inputs: usize, width: usize, device: &Device) -> Self {
        Self {
            hidden: LinearConfig::new(inputs, width).init(device),
            side: LinearConfig::new(width, 2).init(device),
        }
    }

    /// Each side is `[vectors, inputs]`. `strength` is TAN's α or RTCLD's λ. At 0 the discriminator
    /// still learns, and so measures how far apart the sides are, but it moves nothing below it.
    pub fn discriminate(&self, sides: [Tensor<2>; 2], strength: f32) -> Discrimination {
        let (mut losses, mut accuracy) = (Vec::new(), 0.0);
        for (side, features) in sides.into_iter().enumerate() {
            let [count, _] = features.dims();
            let logits = self.side.apply(self.hidden.activated(Tanh, reverse_gradient(features, strength)));
            let by_vector = cross_entropy(logits, vec![side; count]);
            let correct = values(by_vector.clone()).into_iter().filter(|&loss| loss < 2f32.ln()).count();
            accuracy += 50.0 * correct as f64 / count as f64;
            losses.push(by_vector.mean());
        }
        Discrimination { loss: Tensor::cat(losses, 0).mean(), accuracy }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packed::{assert_close, matrix};

    #[test]
    fn the_reversal_keeps_the_value_and_turns_and_scales_the_gradient() {
        let features = matrix(vec![3.0, -1.0], 2, &Device::flex().autodiff()).require_grad();
        let reversed = reverse_gradient(features.clone(), 0.1);
        assert_eq!(values(reversed.clone()), [3.0, -1.0]);
        // The gradient of a sum of squares is 2x, or (6, -2).
        let gradients = reversed.square().sum().backward();
        assert_close(&values(features.grad(&gradients).unwrap()), &[-0.6, 0.2]);
    }

    #[test]
    fn a_step_down_the_gradient_makes_the_features_harder_to_tell_apart() {
        let device = Device::flex().autodiff();
        let discriminator = Discriminator::new(2, 4, &device);
        let loss = |first: Tensor<2>, strength| {
            discriminator.discriminate([first, matrix(vec![-1.0, 0.5], 2, &device)], strength).loss
        };
        let first = matrix(vec![1.0, 0.2], 2, &device).require_grad();
        let gradients = |strength| {
            let gradients = loss(first.clone(), strength).backward();
            let own = discriminator.side.weight.val().grad(&gradients).unwrap();
            (first.grad(&gradients).unwrap(), values(own))
        };
        let ((below, own), (below_at_0, own_at_0)) = (gradients(1.0), gradients(0.0));
        let moved = first.clone().detach() - below.autodiff();
        assert!(values(loss(moved, 1.0)) > values(loss(first, 1.0)));
        assert_eq!((values(below_at_0), own_at_0), (vec![0.0; 2], own));
    }
}
