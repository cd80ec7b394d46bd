//! The integer product on x86 without VNNI, natively and in a browser, with 5 multiplications where
//! a library needs 8.
//!
//! Such a processor multiplies bytes into 16-bit lanes, and widening those takes a second
//! multiplication. Here eight products are added in a lane before it is widened. Their sum spans 127
//! times the weights' magnitudes, so a known offset keeps it within 16 bits if those add up to little
//! enough. In a pretrained matrix they nearly always do, and the few weights that break the bound go apart.

use std::mem;

use bytemuck::{Zeroable, cast};

use self::instructions::{Vector, add_dots, add_widened, suit};
use super::{BLOCK_ROWS, Kernel};

#[cfg(target_arch = "x86_64")]
mod instructions {
    pub use std::arch::x86_64::__m256i as Vector;
    use std::arch::x86_64::*;

    pub fn suit() -> bool {
        is_x86_feature_detected!("avx2") && !is_x86_feature_detected!("avx512vnni")
    }

    /// Adds to each 16-bit lane two products: of its weights, and of half a word of steps.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn add_dots(narrow: Vector, steps: [u8; 4], weights: Vector) -> Vector {
        _mm256_add_epi16(narrow, _mm256_maddubs_epi16(_mm256_set1_epi32(i32::from_le_bytes(steps)), weights))
    }

    /// Adds to each 32-bit lane two 16-bit ones.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn add_widened(wide: Vector, narrow: Vector) -> Vector {
        _mm256_add_epi32(wide, _mm256_madd_epi16(narrow, _mm256_set1_epi16(1)))
    }
}

#[cfg(target_arch = "wasm32")]
mod instructions {
    pub use std::arch::wasm32::v128 as Vector;
    use std::{arch::wasm32::*, hint::black_box};

    /// The 32-bit dot product saturates, past its defined range, only where it goes through 16 bits.
    #[target_feature(enable = "relaxed-simd")]
    pub fn suit() -> bool {
        let [weights, steps] = black_box([i8x16_splat(127), u8x16_splat(255)]);
        let sums = i32x4_relaxed_dot_i8x16_i7x16_add(weights, steps, i32x4_splat(0));
        i32x4_extract_lane::<0>(sums) == 2 * i32::from(i16::MAX)
    }

    #[inline]
    #[target_feature(enable = "relaxed-simd")]
    pub fn add_dots(narrow: Vector, steps: [u8; 4], weights: Vector) -> Vector {
        i16x8_add(narrow, i16x8_relaxed_dot_i8x16_i7x16(weights, i32x4_splat(i32::from_le_bytes(steps))))
    }

    #[inline]
    pub fn add_widened(wide: Vector, narrow: Vector) -> Vector {
        i32x4_add(wide, i32x4_extadd_pairwise_i16x8(narrow))
    }
}

const COLUMNS: usize = 2 * size_of::<Vector>() / size_of::<i32>();
/// The inputs of a group. Each of a column's two lanes takes half of them.
const INPUTS: usize = 16;
const MOST_MAGNITUDE: i16 = (u16::MAX / 127) as i16;
/// With more outliers than one in this many weights, another kernel is faster.
const WEIGHTS_FOR_AN_OUTLIER: usize = 400;

/// A group's weights: each column's first four, then each one's next four, and so on.
type Words = [[[i8; 4]; COLUMNS]; INPUTS / 4];

#[derive(Clone, Copy)]
struct Group {
    weights: [[Vector; 2]; INPUTS / 4],
    /// `[COLUMNS, 2]` lanes
    offsets: [Vector; 2],
}

/// For each lane, the sum of a function of its weights.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
#[cfg_attr(target_arch = "wasm32", target_feature(enable = "relaxed-simd"))]
fn lane_sums(mut words: Words, function: impl Fn(i8) -> i8) -> [i16; 2 * COLUMNS] {
    words.as_flattened_mut().as_flattened_mut().iter_mut().for_each(|weight| *weight = function(*weight));
    let mut sums = [Vector::zeroed(); 2];
    for word in cast::<_, [[Vector; 2]; INPUTS / 4]>(words) {
        sums = [add_dots(sums[0], [1; 4], word[0]), add_dots(sums[1], [1; 4], word[1])];
    }
    cast(sums)
}

/// Takes the largest weight out of a lane, with its column and input.
fn take_outlier(words: &mut Words, lane: usize) -> (usize, usize, i8) {
    let (column, inputs) = (lane / 2, (0..INPUTS).filter(|input| input / 2 % 2 == lane % 2));
    let input = inputs.max_by_key(|input| words[input / 4][column][input % 4].unsigned_abs());
    let input = input.expect("a lane has inputs");
    (column, input, mem::take(&mut words[input / 4][column][input % 4]))
}

pub(super) struct Narrow {
    /// `[columns / COLUMNS, depth / INPUTS]`
    groups: Vec<Group>,
    /// For each column, what undoes its offsets.
    starts: Vec<[i32; COLUMNS]>,
    /// A column, an input and their weight.
    outliers: Vec<(usize, usize, i32)>,
    columns: usize,
}

impl Narrow {
    /// `steps` is `[outputs, depth]`. `None` if the processor or the matrix does not suit.
    pub fn new(steps: &[i8], depth: usize) -> Option<Self> {
        // SAFETY: the processor has the instructions.
        suit().then(|| unsafe { Self::lay_out(steps, depth) })?
    }

    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    #[cfg_attr(target_arch = "wasm32", target_feature(enable = "relaxed-simd"))]
    unsafe fn lay_out(steps: &[i8], depth: usize) -> Option<Self> {
        let (mut groups, mut starts, mut outliers) = (Vec::new(), Vec::new(), Vec::new());
        groups.reserve_exact((steps.len() / depth).div_ceil(COLUMNS) * depth / INPUTS);
        for (panel, columns) in steps.chunks(COLUMNS * depth).enumerate() {
            let mut total = [Vector::zeroed(); 2];
            for first in (0..depth).step_by(INPUTS) {
                let mut words = Words::zeroed();
                for (column, steps) in columns.chunks_exact(depth).enumerate() {
                    for (slots, &word) in words.iter_mut().zip(steps[first..][..INPUTS].as_chunks().0) {
                        slots[column] = word;
                    }
                }
                let positive = loop {
                    let positive = lane_sums(words, |weight| weight.max(0));
                    let mut magnitudes = lane_sums(words, |weight| weight.min(0));
                    magnitudes.iter_mut().zip(positive).for_each(|(own, positive)| *own = positive - *own);
                    let most = magnitudes.into_iter().fold(0, i16::max);
                    if most <= MOST_MAGNITUDE {
                        break positive;
                    }
                    let (column, input, weight) =
                        take_outlier(&mut words, magnitudes.iter().position(|&own| own == most)?);
                    outliers.push((panel * COLUMNS + column, first + input, weight.into()));
                };
                // Each lane's highest sum goes to the top of its range.
                let offsets: [Vector; 2] =
                    cast(positive.map(|own| i16::MAX.wrapping_sub(own.wrapping_mul(127))));
                total = [add_widened(total[0], offsets[0]), add_widened(total[1], offsets[1])];
                groups.push(Group { weights: cast(words), offsets });
            }
            starts.push(cast::<_, [i32; COLUMNS]>(total).map(|own| -own));
            (outliers.len() <= steps.len() / WEIGHTS_FOR_AN_OUTLIER).then_some(())?;
        }
        Some(Self { groups, starts, outliers, columns: steps.len() / depth })
    }

    /// At most [`BLOCK_ROWS`] rows, as `[rows, depth / INPUTS]`.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    #[cfg_attr(target_arch = "wasm32", target_feature(enable = "relaxed-simd"))]
    unsafe fn run(&self, steps: &[[u8; INPUTS]], sums: &mut [i32]) {
        let in_panel = self.groups.len() / self.starts.len();
        for (panel, (groups, &start)) in self.groups.chunks_exact(in_panel).zip(&self.starts).enumerate() {
            let mut tile: [[Vector; 2]; BLOCK_ROWS] = [cast(start); _];
            for (at, &Group { weights, offsets }) in groups.iter().enumerate() {
                for (wide, row) in tile.iter_mut().zip(steps.chunks_exact(in_panel)) {
                    let mut narrow = offsets;
                    for (&word, weights) in row[at].as_chunks().0.iter().zip(weights) {
                        for (narrow, weights) in narrow.iter_mut().zip(weights) {
                            *narrow = add_dots(*narrow, word, weights);
                        }
                    }
                    for (wide, narrow) in wide.iter_mut().zip(narrow) {
                        *wide = add_widened(*wide, narrow);
                    }
                }
            }
            for (sums, &own) in sums.chunks_exact_mut(self.columns).zip(&tile) {
                let (rest, own) = (&mut sums[panel * COLUMNS..], cast::<_, [i32; COLUMNS]>(own));
                match rest.first_chunk_mut() {
                    Some(whole) => *whole = own,
                    None => rest.copy_from_slice(&own[..rest.len()]),
                }
            }
        }
        for (sums, row) in sums.chunks_exact_mut(self.columns).zip(steps.chunks_exact(in_panel)) {
            for &(column, input, weight) in &self.outliers {
                sums[column] += i32::from(row.as_flattened()[input]) * weight;
            }
        }
    }
}

impl Kernel for Narrow {
    fn multiply(&self, steps: &[u8], sums: &mut [i32]) {
        let blocks = steps.as_chunks().0.chunks(BLOCK_ROWS * self.groups.len() / self.starts.len());
        for (steps, sums) in blocks.zip(sums.chunks_mut(BLOCK_ROWS * self.columns)) {
            // SAFETY: `new` found the instructions.
            unsafe { self.run(steps, sums) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{int8::tests::assert_exact, testing::random};

    #[test]
    fn sums_are_exact_at_the_bound_and_past_it() {
        if !is_x86_feature_detected!("avx2") {
            return;
        }
        let (depth, outputs) = (160, 37);
        let at_the_bound = [127, 127, 127, 127, 127, 127, 127, 127, 2, 2, 2, 2, 2, 2, 2, 2];
        let with_both_signs = [-128, 127, 127, -128, -128, 127, 127, -128, 3, -3, 3, -3, 0, 0, 0, 0];
        let mut past_it = at_the_bound;
        past_it[8] = 3;
        for (first, outliers) in [
            (at_the_bound, 0),
            (at_the_bound.map(|own| -own), 0),
            (with_both_signs, 0),
            (past_it, 1),
            ([-128; 16], 8),
        ] {
            let mut weights = Vec::from_iter(random(outputs * depth, 60.0).into_iter().map(|own| own as i8));
            weights[INPUTS..2 * INPUTS].copy_from_slice(&first);
            // SAFETY: the processor has AVX2.
            let narrow = unsafe { Narrow::lay_out(&weights, depth) }.unwrap();
            assert_eq!(narrow.outliers.len(), outliers);
            assert_exact(&narrow, &weights, depth);
        }
        assert!(Narrow::new(&vec![100; outputs * depth], depth).is_none());
    }
}
