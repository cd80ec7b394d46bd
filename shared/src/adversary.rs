//! The adversary of both papers: a discriminator behind a gradient reversal layer (Ganin et al. 2016).
//!
//! TAN's discriminator tells the language of a configuration (equation 3), and RTCLD's tells
//! translated from native text (equation 7). Only training uses them, so a model file has neither.

use burn::{
    module::Module,
    nn::{Linear, LinearConfig},
    tensor::{Device, Tensor},
};

use crate::{
    ops::{Layer, Tanh},
    packed::{cross_entropy, values},
};

/// Passes its input on unchanged, but multiplies the gradient by `-strength` on the way back. So the
/// layers before it learn to raise the loss that the layers after it learn to lower.
pub fn reverse_gradient(features: Tensor<2>, strength: f32) -> Tensor<2> {
    let fixed = features.clone().detach();
    fixed.clone() + (features - fixed) * -strength
}

/// Tells which of two classes a vector comes from.
#[derive(Module, Debug)]
pub struct Discriminator {
    hidden: Linear,
    side: Linear,
}

/// A discriminator with the sentences of a batch that it is to tell apart.
pub struct Adversary<'a> {
    /// The network.
    pub discriminator: &'a Discriminator,
    /// The sentences of the labelled side: the source language for TAN, and translations for RTCLD.
    pub labelled: Vec<usize>,
    /// The sentences that people wrote in a target language.
    pub native: Vec<usize>,
}

/// How well a discriminator did. Each class counts for half, however many vectors it has.
pub struct Discrimination {
    /// The cross-entropy.
    pub loss: Tensor<1>,
    /// The accuracy in percent, of which 50 is chance.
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

    /// Classifies the vectors of both classes, each given as `[vectors, inputs]`.
    ///
    /// `strength` is TAN's α or RTCLD's λ. At 0 the discriminator still learns, and so measures how
    /// far apart the classes are, but it changes nothing below it.
    pub fn discriminate(&self, classes: [Tensor<2>; 2], strength: f32) -> Discrimination {
        let mut losses = Vec::new();
        let mut accuracy = 0.0;
        for (class, features) in classes.into_iter().enumerate() {
            let [count, _] = features.dims();
            let logits = self.side.apply(self.hidden.activated(Tanh, reverse_gradient(features, strength)));
            let by_vector = cross_entropy(logits, vec![class; count]);
            // A loss below ln 2 means that the right class got more than half of the probability.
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
    use crate::{
        packed::matrix,
        testing::{assert_close, training_device, with_seeded_weights},
    };

    #[test]
    fn the_reversal_keeps_the_value_and_turns_and_scales_the_gradient() {
        let features = matrix(vec![3.0, -1.0], 2, &training_device()).require_grad();
        let reversed = reverse_gradient(features.clone(), 0.1);
        assert_eq!(values(reversed.clone()), [3.0, -1.0]);
        // The gradient of a sum of squares is 2x, or (6, -2).
        let gradients = reversed.square().sum().backward();
        assert_close(&values(features.grad(&gradients).unwrap()), &[-0.6, 0.2]);
    }

    #[test]
    fn a_step_down_the_gradient_makes_the_features_harder_to_tell_apart() {
        let device = training_device();
        let discriminator = with_seeded_weights(Discriminator::new(2, 4, &device));
        let loss = |first: Tensor<2>, strength| {
            discriminator.discriminate([first, matrix(vec![-1.0, 0.5], 2, &device)], strength).loss
        };
        let first = matrix(vec![1.0, 0.2], 2, &device).require_grad();
        let gradients = |strength| {
            let gradients = loss(first.clone(), strength).backward();
            let of_weights = discriminator.side.weight.val().grad(&gradients).unwrap();
            (first.grad(&gradients).unwrap(), values(of_weights))
        };
        let (of_features, of_weights) = gradients(1.0);
        let (of_features_at_0, of_weights_at_0) = gradients(0.0);
        let moved = first.clone().detach() - of_features.autodiff();
        assert!(values(loss(moved, 1.0)) > values(loss(first, 1.0)));
        assert_eq!(values(of_features_at_0), [0.0; 2]);
        assert_eq!(of_weights_at_0, of_weights);
    }
}
