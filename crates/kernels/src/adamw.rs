//! AdamW (Loshchilov and Hutter 2019) in one pass over the weights, where Burn's optimiser takes a dozen
//! passes.

use fearless_simd::{dispatch, f32x16, prelude::*};

use crate::lanes::{level, load, starts, store};

/// The settings of one update.
#[derive(Clone, Copy, Debug)]
pub struct Update {
    /// The learning rate.
    pub rate: f32,
    /// The factor of gradient clipping. The gradient is multiplied by it first.
    pub clip: f32,
    /// The weight decay.
    pub decay: f32,
    /// β₁ and β₂: the share of the first and of the second moment that an update keeps.
    pub betas: [f32; 2],
    /// It is added to the square root of the second moment, to avoid a division by zero.
    pub epsilon: f32,
}

impl Update {
    /// Updates the weights and their two moments. `time` is the number of the training step, counted from 1.
    pub fn apply(self, time: usize, gradient: &[f32], weights: &mut [f32], moments: [&mut [f32]; 2]) {
        let Self { rate, clip, decay, betas, epsilon } = self;
        let [first_moments, second_moments] = moments;
        let bias_corrections = betas.map(|beta| 1.0 / (1.0 - beta.powi(time as i32)));
        dispatch!(level(), simd => {
            for at in starts(weights.len()) {
                let gradient = load(simd, gradient, at, 0.0) * clip;
                let square = gradient * gradient;
                let first = load(simd, first_moments, at, 0.0) * betas[0] + gradient * (1.0 - betas[0]);
                let second = load(simd, second_moments, at, 0.0) * betas[1] + square * (1.0 - betas[1]);
                let denominator = (second * bias_corrections[1]).sqrt() + epsilon;
                let change = first * (rate * bias_corrections[0]) / denominator;
                let decayed = load(simd, weights, at, 0.0) * (1.0 - rate * decay);
                store(decayed - change, weights, at);
                store(first, first_moments, at);
                store(second, second_moments, at);
            }
        });
    }
}

/// The squared norm of a gradient, which gradient clipping needs.
pub fn sum_of_squares(values: &[f32]) -> f32 {
    dispatch!(level(), simd => {
        let mut sum = f32x16::splat(simd, 0.0);
        for at in starts(values.len()) {
            let vector = load(simd, values, at, 0.0);
            sum += vector * vector;
        }
        sum.reduce_sum()
    })
}
