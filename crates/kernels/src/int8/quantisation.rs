//! Quantises weights to the integers from -127 to 127, and a row of the input to those from 0 to 127.

use fearless_simd::{f32x16, prelude::*};

use crate::lanes::{LANES, ROUNDER, load, starts};

/// The largest quantised value of an input.
pub const MAX_QUANTISED: f32 = 127.0;

/// The integers of a matrix whose rows have `width` weights, and for each row the scale that turns its
/// integers back into roughly its weights.
pub fn quantise_weights(weights: &[f32], width: usize) -> (Vec<i8>, Vec<f32>) {
    let mut integers = Vec::with_capacity(weights.len());
    let mut scales = Vec::new();
    for row in weights.chunks(width) {
        let scale = row.iter().fold(0f32, |top, weight| top.max(weight.abs())) / 127.0;
        let quantise =
            |weight: &f32| if scale > 0.0 { (weight / scale).round().clamp(-127.0, 127.0) as i8 } else { 0 };
        integers.extend(row.iter().map(quantise));
        scales.push(scale);
    }
    (integers, scales)
}

/// How a row was quantised: a value is roughly `(quantised - zero_point) * scale`.
#[derive(Clone, Copy)]
pub struct Quantisation {
    pub scale: f32,
    pub zero_point: f32,
}

/// Spreads a row's range over the integers. Zero always maps exactly to one of them, because most of
/// GELU's outputs are nearly zero.
#[inline(always)]
pub fn quantise<S: Simd>(simd: S, row: &[f32], quantised: &mut [u8]) -> Quantisation {
    let mut low = f32x16::splat(simd, 0.0);
    let mut high = f32x16::splat(simd, 0.0);
    for at in starts(row.len()) {
        let values = load(simd, row, at, 0.0);
        low = low.min(values);
        high = high.max(values);
    }
    let low = low.reduce_min();
    let high = high.reduce_max();
    let scale = (high / MAX_QUANTISED - low / MAX_QUANTISED).max(f32::MIN_POSITIVE);
    let inverse = 1.0 / scale;
    let zero_point = (-low / scale).round_ties_even();
    for (at, bytes) in starts(row.len()).zip(quantised.as_chunks_mut::<LANES>().0) {
        let rounded = load(simd, row, at, 0.0) * inverse + (zero_point + ROUNDER);
        let clamped = rounded.min(MAX_QUANTISED + ROUNDER);
        // Each integer is now the lowest byte of its float. Narrow from 32 bits to 16, and then to 8.
        let (first, second) = clamped.to_bits().split();
        let (first, second) = first.narrow(second).split();
        first.narrow(second).store_array(bytes);
    }
    Quantisation { scale, zero_point }
}
