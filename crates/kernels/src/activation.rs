//! GELU, the logistic function and tanh. They work on whole vectors, whereas Burn's CPU back end calls a
//! scalar function for each value.

use std::f32::consts::{FRAC_1_SQRT_2, LOG2_E};

use fearless_simd::{dispatch, f32x16, prelude::*};

use crate::lanes::{ROUNDER, level, load, starts, store};

/// An activation function, which is applied to each value separately.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    /// `x` times the normal distribution function at `x`.
    Gelu,
    /// The logistic function.
    Sigmoid,
    /// The hyperbolic tangent.
    Tanh,
}

impl Activation {
    /// Replaces each value with the function's value there.
    pub fn apply(self, values: &mut [f32]) {
        dispatch!(level(), simd => {
            for at in starts(values.len()) {
                store(self.of(load(simd, values, at, 0.0)), values, at);
            }
        });
    }

    /// Turns the gradient of the outputs into that of the `inputs`.
    pub fn backward(self, inputs: &[f32], gradient: &mut [f32]) {
        dispatch!(level(), simd => {
            for at in starts(inputs.len()) {
                let slope = self.slope(load(simd, inputs, at, 0.0));
                store(slope * load(simd, gradient, at, 0.0), gradient, at);
            }
        });
    }

    /// A faster approximation, for values that are about to be rounded to 7 bits. GELU is then a
    /// polynomial with an error of at most 3e-4. The other functions do not change.
    #[inline(always)]
    pub(crate) fn roughly_of<S: Simd>(self, x: f32x16<S>) -> f32x16<S> {
        /// A minimax fit of `(Φ(x) - 1/2) / x` in `x²`, for `x` between `-END` and `END`.
        const FIT: [f32; 7] = [
            2.619_882_5e-8,
            -1.771_970_9e-6,
            5.142_773e-5,
            -8.488_808_5e-4,
            8.955_745e-3,
            -6.504_496e-2,
            0.398_331_6,
        ];
        /// Beyond this, Φ is treated as constant.
        const END: f32 = 3.9;
        if self != Self::Gelu {
            return self.of(x);
        }
        let x = x.max(-END);
        let inside = x.min(END);
        let mut fit = f32x16::splat(x.simd, FIT[0]);
        for &coefficient in &FIT[1..] {
            fit = fit * (inside * inside) + coefficient;
        }
        x * (fit * inside + 0.5).min(1.0)
    }

    #[inline(always)]
    fn of<S: Simd>(self, x: f32x16<S>) -> f32x16<S> {
        match self {
            Self::Gelu => x * normal(x).0,
            Self::Sigmoid => 1.0 / (exp(x.simd, -x) + 1.0),
            Self::Tanh => 2.0 / (exp(x.simd, x * -2.0) + 1.0) - 1.0,
        }
    }

    #[inline(always)]
    fn slope<S: Simd>(self, x: f32x16<S>) -> f32x16<S> {
        match self {
            Self::Gelu => {
                let (distribution, density) = normal(x);
                distribution + x * density
            }
            Self::Sigmoid => self.of(x) * (1.0 - self.of(x)),
            Self::Tanh => 1.0 - self.of(x) * self.of(x),
        }
    }
}

/// Computes `e^x` as `2^n e^r`, with an integer `n` and a small `r`. `x` is clamped to ±40, so that no
/// product of two results is subnormal. Some processors are slow on subnormal numbers.
#[inline(always)]
pub(crate) fn exp<S: Simd, V: SimdFloat<S, Element = f32, Bits: SimdBase<S, Element = u32>>>(
    simd: S,
    x: V,
) -> V {
    /// ln 2 as a sum of two parts. The first part has few bits, so its product with `n` is exact.
    const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
    const TAYLOR: [f32; 6] = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let x = V::splat(simd, 40.0).min(V::splat(simd, -40.0).max(x));
    let rounded = x * LOG2_E + ROUNDER;
    let n = rounded - ROUNDER;
    let r = x - n * LN_2[0] - n * LN_2[1];
    let mut series = V::splat(simd, 1.0 / 720.0);
    for coefficient in TAYLOR {
        series = series * r + coefficient;
    }
    // The lowest bits of `rounded` hold `n`. With the bias added, they become the exponent of an f32.
    let two_to_the_n = V::from_bits((rounded.to_bits() + 127) << 23);
    series * two_to_the_n
}

/// The normal distribution function and its density, by Abramowitz and Stegun 7.1.28:
/// `erf(z) = 1 - p(z)^-16` to 3e-7.
#[inline(always)]
fn normal<S: Simd>(x: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    const P: [f32; 7] = [4.30638e-5, 2.765672e-4, 1.520143e-4, 9.270527e-3, 4.228201e-2, 7.052308e-2, 1.0];
    let z = (x.abs() * FRAC_1_SQRT_2).min(6.0);
    // Horner's method gives the polynomial and its derivative together.
    let mut p = f32x16::splat(x.simd, P[0]);
    let mut slope = f32x16::splat(x.simd, 0.0);
    for &coefficient in &P[1..] {
        slope = slope * z + p;
        p = p * z + coefficient;
    }
    let inverse = 1.0 / p;
    let mut power = inverse;
    for _ in 0..4 {
        power *= power;
    }
    let tail = power * 0.5;
    let distribution = x.simd_lt(0.0).select(tail, 1.0 - tail);
    let density = slope * inverse * tail * (16.0 * FRAC_1_SQRT_2);
    (distribution, density)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_near, on_every_level};

    /// The integral of the normal density, by the midpoint rule.
    fn distribution(x: f64) -> f64 {
        let width = x.clamp(-9.0, 9.0) / 20_000.0;
        let density = |at: i32| (-((f64::from(at) + 0.5) * width).powi(2) / 2.0).exp();
        0.5 + (0..20_000).map(density).sum::<f64>() * width / std::f64::consts::TAU.sqrt()
    }

    #[test]
    fn each_function_matches_its_definition_out_to_the_largest_floats() {
        let extremes = [1e-30, 50.0, 1e4, f32::MAX].into_iter().flat_map(|x| [x, -x]);
        let points: Vec<f32> = (-90..=90).map(|at| at as f32 / 11.0).chain(extremes).collect();
        for activation in [Activation::Gelu, Activation::Sigmoid, Activation::Tanh] {
            let plain = |&x: &f32| match (activation, f64::from(x)) {
                (Activation::Gelu, x) => x * distribution(x),
                (Activation::Sigmoid, x) => 1.0 / (1.0 + (-x).exp()),
                (Activation::Tanh, x) => x.tanh(),
            };
            let found = on_every_level(|| {
                let mut values = points.clone();
                activation.apply(&mut values);
                values
            });
            let rough = on_every_level(|| {
                let rough =
                    |&x: &f32| dispatch!(level(), simd => activation.roughly_of(f32x16::splat(simd, x))[0]);
                points.iter().map(rough).collect()
            });
            for ((x, found), rough) in points.iter().zip(found).zip(rough) {
                let scale = if activation == Activation::Gelu { f64::from(x.abs().max(1.0)) } else { 1.0 };
                assert_near(&[found], &[plain(x)], 1e-6 * scale);
                assert_near(&[rough], &[plain(x)], 3e-4 * scale);
            }
        }
    }
}
