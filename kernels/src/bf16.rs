//! Products for training, with both factors rounded to bf16 and the sums in f32. A processor that
//! has AVX-512's bf16 instruction multiplies twice as fast as in f32, and no Rust library uses it.

use std::arch::x86_64::{_mm512_dpbf16_ps, _mm512_set1_epi32};

use bytemuck::{cast, cast_slice_mut};
use rayon::prelude::*;

use crate::tiles::Tiles;

/// The rows that one thread takes at a time.
const BLOCK_ROWS: usize = 96;

/// Proof that the processor has the instruction.
#[derive(Clone, Copy)]
pub struct Bf16(());

/// A factor, as it lies in memory.
#[derive(Clone, Copy)]
pub enum Factor<'a> {
    /// In row order.
    Plain(&'a [f32]),
    /// In column order.
    Transposed(&'a [f32]),
}

impl Bf16 {
    /// `None` if the processor lacks the instruction.
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx512bf16") && is_x86_feature_detected!("avx512bw")).then_some(Self(()))
    }

    /// `[rows, depth]` times `[depth, columns]`.
    pub fn matmul(self, left: Factor, right: Factor, shape: [usize; 3]) -> Vec<f32> {
        // SAFETY: `detect` found the instructions.
        unsafe { matmul(left, right, shape) }
    }
}

#[target_feature(enable = "avx512bf16,avx512bw")]
fn matmul(left: Factor, right: Factor, [rows, depth, columns]: [usize; 3]) -> Vec<f32> {
    let words = depth.div_ceil(2);
    let left = || match left {
        Factor::Plain(values) => pairs_along(values, depth),
        Factor::Transposed(values) => {
            let mut transposed = vec![[0; 4]; rows * words];
            transpose::transpose(&pairs_across(values, rows), &mut transposed, rows, words);
            transposed
        }
    };
    let right = || match right {
        Factor::Plain(values) => Tiles::from_rows(&pairs_across(values, columns), columns),
        Factor::Transposed(values) => Tiles::from_columns(&pairs_along(values, depth), words),
    };
    let (left, right) = rayon::join(left, right);
    let mut output = vec![0.0; rows * columns];
    output.par_chunks_mut(BLOCK_ROWS * columns).zip(left.par_chunks(BLOCK_ROWS * words)).for_each(
        |(sums, left)| {
            right.multiply(left, sums, |sums, left, right| {
                cast(_mm512_dpbf16_ps(cast(sums), cast(_mm512_set1_epi32(left)), cast(right)))
            });
        },
    );
    output
}

/// The upper half of a float, rounded to the nearest, and of two the even one.
#[inline(always)]
fn halved(value: f32) -> u32 {
    value.to_bits().wrapping_add(0x7fff + (value.to_bits() >> 16 & 1)) >> 16
}

/// Words of two neighbours in a row.
#[target_feature(enable = "avx512bf16,avx512bw")]
fn pairs_along(values: &[f32], width: usize) -> Vec<[u8; 4]> {
    let mut words = vec![[0; 4]; values.len() / width * width.div_ceil(2)];
    let halves: &mut [[u8; 2]] = cast_slice_mut(&mut words);
    for (halves, row) in halves.chunks_exact_mut(width.next_multiple_of(2)).zip(values.chunks_exact(width)) {
        for (half, &value) in halves.iter_mut().zip(row) {
            *half = (halved(value) as u16).to_le_bytes();
        }
    }
    words
}

/// Words of two neighbours in a column.
#[target_feature(enable = "avx512bf16,avx512bw")]
fn pairs_across(values: &[f32], width: usize) -> Vec<[u8; 4]> {
    let (mut words, zeros) = (vec![[0; 4]; (values.len() / width).div_ceil(2) * width], vec![0.0; width]);
    for (words, rows) in words.chunks_exact_mut(width).zip(values.chunks(2 * width)) {
        let (upper, lower) = rows.split_at(width);
        let lower = if lower.is_empty() { &zeros } else { lower };
        for ((word, &upper), &lower) in words.iter_mut().zip(upper).zip(lower) {
            *word = (halved(upper) | halved(lower) << 16).to_le_bytes();
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_near, random};

    #[test]
    fn rounding_goes_to_the_nearest_and_keeps_what_is_not_finite() {
        let rounded = |value: f32| f32::from_bits(halved(value) << 16);
        assert_eq!([257.0, 259.0, -257.1, f32::INFINITY].map(rounded), [256.0, 260.0, -258.0, f32::INFINITY]);
        assert!(rounded(f32::NAN).is_nan());
    }

    #[test]
    fn each_layout_gives_the_plain_product_of_the_rounded_factors() {
        let Some(bf16) = Bf16::detect() else { return };
        for (shape @ [rows, depth, columns], scale) in
            [([1, 1, 1], 1.0), ([103, 37, 70], 1e30), ([6, 64, 128], 1e-30)]
        {
            let (left, right) = (random(rows * depth, scale), random(depth * columns, 1.0));
            let rounded = |value: f32| f64::from(f32::from_bits(halved(value) << 16));
            let dot = |at: usize| -> f64 {
                let term =
                    |k| rounded(left[at / columns * depth + k]) * rounded(right[k * columns + at % columns]);
                (0..depth).map(term).sum()
            };
            let (plain, mut flipped) =
                (Vec::from_iter((0..rows * columns).map(dot)), [left.clone(), right.clone()]);
            transpose::transpose(&left, &mut flipped[0], depth, rows);
            transpose::transpose(&right, &mut flipped[1], columns, depth);
            for left in [Factor::Plain(&left), Factor::Transposed(&flipped[0])] {
                for right in [Factor::Plain(&right), Factor::Transposed(&flipped[1])] {
                    assert_near(&bf16.matmul(left, right, shape), &plain, 1e-5 * f64::from(scale));
                }
            }
        }
    }
}
