//! Loads and stores vectors of 16 values, in slices of any length. Each place in a vector is a *lane*.

use fearless_simd::{f32x16, prelude::*};

#[cfg(test)]
pub use crate::testing::level;

pub const LANES: usize = 16;

/// The best instructions that this processor has.
#[cfg(not(test))]
pub fn level() -> fearless_simd::Level {
    fearless_simd::Level::new()
}

/// Where each vector of a slice starts.
#[inline(always)]
pub fn starts(length: usize) -> impl Iterator<Item = usize> {
    (0..length.div_ceil(LANES)).map(|vector| vector * LANES)
}

/// Loads the 16 values from `at` on. Lanes past the end hold `padding`.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], at: usize, padding: f32) -> f32x16<S> {
    load_as(simd, values, at, padding)
}

/// Like [`load`], for any type of vector with at most 16 lanes.
#[inline(always)]
pub fn load_as<S: Simd, V: SimdBase<S, Element = f32>>(
    simd: S,
    values: &[f32],
    at: usize,
    padding: f32,
) -> V {
    match values.get(at..at + V::LEN) {
        Some(whole) => V::from_slice(simd, whole),
        None => V::from_slice(simd, &padded(&values[at..], padding)[..V::LEN]),
    }
}

#[cold]
fn padded(rest: &[f32], padding: f32) -> [f32; LANES] {
    std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(padding))
}

/// Writes as many lanes as fit from `at` on.
#[inline(always)]
pub fn store<S: Simd, V: SimdBase<S, Element = f32>>(vector: V, values: &mut [f32], at: usize) {
    match values.get_mut(at..at + V::LEN) {
        Some(whole) => vector.store_slice(whole),
        None => store_part(vector.to_array(), &mut values[at..]),
    }
}

#[cold]
fn store_part(lanes: impl AsRef<[f32]>, rest: &mut [f32]) {
    rest.copy_from_slice(&lanes.as_ref()[..rest.len()]);
}

/// This is 1.5 × 2²³. Adding it to a number below 2²² rounds that number to the nearest integer, and
/// leaves the integer in the lowest bits of the sum.
pub const ROUNDER: f32 = 12_582_912.0;
