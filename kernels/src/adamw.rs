//! AdamW (Loshchilov and Hutter 2019) in one pass over the weights, where Burn's takes a dozen.

use fearless_simd::{dispatch, f32x16, prelude::*};

use crate::lanes::{level, load, starts, store};

/// The settings of one update.
#[derive(Clone, Copy, Debug)]
pub struct Update {
    /// The learning rate.
    pub rate: f32,
    /// What the gradient is multiplied by first.
    pub clip: f32,
    /// The weight decay.
    pub decay: f32,
    /// How much of each moment is kept.
    pub betas: [f32; 2],
    /// Added to the root of the second moment.
    pub epsilon: f32,
}

impl Update {
    /// Takes step number `time`, counted from 1.
    pub fn apply(self, time: usize, gradient: &[f32], weights: &mut [f32], [first, second]: [&mut [f32]; 2]) {
        let Self { rate, clip, decay, betas, epsilon } = self;
        let unbias = betas.map(|beta| 1.0 / (1.0 - beta.powi(time as i32)));
        dispatch!(level(), simd => {
            for at in starts(weights.len()) {
                let gradient = load(simd, gradient, at, 0.0) * clip;
                let mean = load(simd, first, at, 0.0) * betas[0] + gradient * (1.0 - betas[0]);
                let square = load(simd, second, at, 0.0) * betas[1] + gradient * gradient * (1.0 - betas[1]);
                let step = mean * (rate * unbias[0]) / ((square * unbias[1]).sqrt() + epsilon);
                store(load(simd, weights, at, 0.0) * (1.0 - rate * decay) - step, weights, at);
                store(mean, first, at);
                store(square, second, at);
            }
        });
    }
}

/// The squared length of a gradient, for clipping it.
pub fn sum_of_squares(values: &[f32]) -> f32 {
    dispatch!(level(), simd => {
        let mut sum = f32x16::splat(simd, 0.0);
        for at in starts(values.len()) {
            let own = load(simd, values, at, 0.0);
            sum += own * own;
        }
        sum.reduce_sum()
    })
}
