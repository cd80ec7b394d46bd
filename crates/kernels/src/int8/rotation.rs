//! Rotates vectors before they are quantised (Ashkboos et al. 2024).
//!
//! In a large encoder, a few dimensions of every state are fifty times the size of the others. They set
//! the scale of the whole row, and the others are then rounded to nearly nothing. The Walsh-Hadamard
//! transform spreads each dimension evenly over many. It keeps dot products as they are, so a layer
//! gives the same result if both its inputs and its weights are rotated.

use fearless_simd::{dispatch, f32x16, prelude::*};

use crate::lanes::{LANES, level};

/// A dimension is spread over at most this many. Larger blocks cost more, and gather the mean of GELU's
/// outputs into one large value.
const MAX_BLOCK: usize = 256;

/// Rotates each row of `width` values. A second rotation undoes the first.
///
/// A row is rotated in blocks whose size is a power of two. If `width` is no multiple of 16, nothing changes.
pub fn rotate(rows: &mut [f32], width: usize) {
    let block_size = MAX_BLOCK.min(1 << width.trailing_zeros());
    if block_size < LANES {
        return;
    }
    let scale = (block_size as f32).sqrt().recip();
    dispatch!(level(), simd => {
        for block in rows.chunks_exact_mut(block_size) {
            let (vectors, _) = block.as_chunks_mut::<LANES>();
            for vector in vectors.iter_mut() {
                let rotated = butterflies::<8>(butterflies::<4>(butterflies::<2>(butterflies::<1>(*vector))));
                *vector = rotated.map(|value| value * scale);
            }
            // The remaining butterflies pair whole vectors.
            for distance in (0..vectors.len().ilog2()).map(|round| 1 << round) {
                for group in vectors.chunks_exact_mut(2 * distance) {
                    let (lower, upper) = group.split_at_mut(distance);
                    for (lower, upper) in lower.iter_mut().zip(upper) {
                        let first = f32x16::from_slice(simd, lower);
                        let second = f32x16::from_slice(simd, upper);
                        (first + second).store_slice(lower);
                        (first - second).store_slice(upper);
                    }
                }
            }
        }
    });
}

/// Replaces each pair of values that lie `DISTANCE` apart with their sum and their difference.
#[inline(always)]
fn butterflies<const DISTANCE: usize>(values: [f32; LANES]) -> [f32; LANES] {
    std::array::from_fn(|lane| {
        let sign = if lane & DISTANCE == 0 { 1.0 } else { -1.0 };
        values[lane ^ DISTANCE] + sign * values[lane]
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_near, on_every_level, random};

    #[test]
    fn each_block_is_multiplied_by_the_hadamard_matrix() {
        for (width, block_size) in [(768, 256), (96, 32), (16, 16), (24, 1)] {
            let rows = random(2 * width, 1.0);
            let entry = |row: usize, column: usize| {
                (-1f64).powi((row & column).count_ones() as i32) / (block_size as f64).sqrt()
            };
            let mut expected = Vec::new();
            for block in rows.chunks(block_size) {
                let output =
                    |row| (0..block_size).map(|at| entry(row, at) * f64::from(block[at])).sum::<f64>();
                expected.extend((0..block_size).map(output));
            }
            let rotated = on_every_level(|| {
                let mut rows = rows.clone();
                rotate(&mut rows, width);
                rows
            });
            assert_near(&rotated, &expected, 1e-5);
        }
    }
}
