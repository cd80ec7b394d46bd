//! The integer product on x86 without VNNI, both natively and in a browser. It needs 5 multiplications
//! where a library needs 8.
//!
//! Such a processor multiplies bytes into *narrow* lanes of 16 bits. Widening them to 32 bits takes a
//! second multiplication, so this kernel adds eight products in a lane before it widens the lane.
//!
//! An input is at most 127, so the range of that sum is 127 times the sum of the eight weights' magnitudes.
//! If this range fits in 16 bits, an offset that is known in advance keeps the sum from overflowing. In a
//! pretrained matrix it nearly always fits. The few weights that break the bound, the *outliers*, are
//! taken out and multiplied separately.

use std::mem;

use bytemuck::{Zeroable, cast};

use self::instructions::{Vector, add_dots, add_widened, is_best_choice};
use super::kernel::{BLOCK_ROWS, Kernel};

#[cfg(target_arch = "x86_64")]
mod instructions {
    pub use std::arch::x86_64::__m256i as Vector;
    use std::arch::x86_64::*;

    /// Whether this kernel runs on the processor, and no faster one does.
    pub fn is_best_choice() -> bool {
        is_x86_feature_detected!("avx2") && !is_x86_feature_detected!("avx512vnni")
    }

    /// Adds two products to each 16-bit lane: the lane's two weights times two of the four inputs.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn add_dots(narrow: Vector, inputs: [u8; 4], weights: Vector) -> Vector {
        _mm256_add_epi16(narrow, _mm256_maddubs_epi16(_mm256_set1_epi32(i32::from_le_bytes(inputs)), weights))
    }

    /// Adds two 16-bit lanes to each 32-bit lane.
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

    /// Whether the browser runs on x86 without VNNI. It cannot be asked, so this gives the 32-bit dot
    /// product inputs above 127. The result saturates only on a processor that computes it in 16 bits.
    #[target_feature(enable = "relaxed-simd")]
    pub fn is_best_choice() -> bool {
        let [weights, inputs] = black_box([i8x16_splat(127), u8x16_splat(255)]);
        let sums = i32x4_relaxed_dot_i8x16_i7x16_add(weights, inputs, i32x4_splat(0));
        i32x4_extract_lane::<0>(sums) == 2 * i32::from(i16::MAX)
    }

    #[inline]
    #[target_feature(enable = "relaxed-simd")]
    pub fn add_dots(narrow: Vector, inputs: [u8; 4], weights: Vector) -> Vector {
        i16x8_add(narrow, i16x8_relaxed_dot_i8x16_i7x16(weights, i32x4_splat(i32::from_le_bytes(inputs))))
    }

    #[inline]
    pub fn add_widened(wide: Vector, narrow: Vector) -> Vector {
        i32x4_add(wide, i32x4_extadd_pairwise_i16x8(narrow))
    }
}

/// The number of columns, or outputs, in a panel. A panel is the part of the matrix that is multiplied at
/// a time.
const COLUMNS: usize = 2 * size_of::<Vector>() / size_of::<i32>();
/// The number of inputs in a group. Each column has two narrow lanes, and each lane takes half of the inputs.
const INPUTS: usize = 16;
/// The bound on the sum of the magnitudes of one lane's weights.
const MAX_MAGNITUDE: i16 = (u16::MAX / 127) as i16;
/// With more outliers than one in this many weights, another kernel is faster.
const MIN_WEIGHTS_PER_OUTLIER: usize = 400;

/// A group's weights: the first four of every column, then the next four of every column, and so on.
type Words = [[[i8; 4]; COLUMNS]; INPUTS / 4];

/// The weights of a panel for [`INPUTS`] inputs, whose products are added before they are widened.
#[derive(Clone, Copy)]
struct Group {
    weights: [[Vector; 2]; INPUTS / 4],
    /// The value from which each narrow lane starts, as `[COLUMNS, 2]`.
    offsets: [Vector; 2],
}

/// Applies `function` to each weight, and sums the results in each narrow lane.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
#[cfg_attr(target_arch = "wasm32", target_feature(enable = "relaxed-simd"))]
fn lane_sums(mut words: Words, function: impl Fn(i8) -> i8) -> [i16; 2 * COLUMNS] {
    for weight in words.as_flattened_mut().as_flattened_mut() {
        *weight = function(*weight);
    }
    let mut sums = [Vector::zeroed(); 2];
    for word in cast::<_, [[Vector; 2]; INPUTS / 4]>(words) {
        sums = [add_dots(sums[0], [1; 4], word[0]), add_dots(sums[1], [1; 4], word[1])];
    }
    cast(sums)
}

/// A weight that is too large for its lane, and is multiplied separately.
#[derive(Clone, Copy)]
struct Outlier {
    column: usize,
    input: usize,
    weight: i32,
}

/// Replaces the largest weight of a lane with zero, and returns it. Its column and input count from the
/// start of the group.
fn take_outlier(words: &mut Words, lane: usize) -> Outlier {
    let column = lane / 2;
    // A column's two lanes take turns, with two inputs each.
    let inputs = (0..INPUTS).filter(|input| input / 2 % 2 == lane % 2);
    let magnitude = |input: &usize| words[input / 4][column][input % 4].unsigned_abs();
    let input = inputs.max_by_key(magnitude).expect("a lane has inputs");
    let weight = mem::take(&mut words[input / 4][column][input % 4]);
    Outlier { column, input, weight: weight.into() }
}

pub(super) struct Narrow {
    /// The shape is `[columns / COLUMNS, depth / INPUTS]`.
    groups: Vec<Group>,
    /// The value from which each column's sum starts. It cancels the offsets of all the column's lanes.
    starts: Vec<[i32; COLUMNS]>,
    outliers: Vec<Outlier>,
    columns: usize,
}

impl Narrow {
    /// `weights` is `[outputs, depth]`. Returns `None` if another kernel is better for this processor or
    /// this matrix.
    pub fn new(weights: &[i8], depth: usize) -> Option<Self> {
        if !is_best_choice() {
            return None;
        }
        // SAFETY: the processor has the instructions.
        unsafe { Self::lay_out(weights, depth) }
    }

    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    #[cfg_attr(target_arch = "wasm32", target_feature(enable = "relaxed-simd"))]
    unsafe fn lay_out(weights: &[i8], depth: usize) -> Option<Self> {
        let columns = weights.len() / depth;
        let mut groups = Vec::with_capacity(columns.div_ceil(COLUMNS) * depth / INPUTS);
        let mut starts = Vec::new();
        let mut outliers = Vec::new();
        for (panel, panel_weights) in weights.chunks(COLUMNS * depth).enumerate() {
            let mut total = [Vector::zeroed(); 2];
            for first in (0..depth).step_by(INPUTS) {
                let mut words = Words::zeroed();
                for (column, weights) in panel_weights.chunks_exact(depth).enumerate() {
                    for (slots, &word) in words.iter_mut().zip(weights[first..][..INPUTS].as_chunks().0) {
                        slots[column] = word;
                    }
                }
                // Take out outliers until every lane is within the bound.
                let positive_sums = loop {
                    let positive_sums = lane_sums(words, |weight| weight.max(0));
                    let negative_sums = lane_sums(words, |weight| weight.min(0));
                    let mut magnitudes = positive_sums;
                    for (magnitude, negative_sum) in magnitudes.iter_mut().zip(negative_sums) {
                        *magnitude -= negative_sum;
                    }
                    let largest = magnitudes.into_iter().fold(0, i16::max);
                    if largest <= MAX_MAGNITUDE {
                        break positive_sums;
                    }
                    let lane = magnitudes.iter().position(|&magnitude| magnitude == largest)?;
                    let Outlier { column, input, weight } = take_outlier(&mut words, lane);
                    outliers.push(Outlier { column: panel * COLUMNS + column, input: first + input, weight });
                };
                // The offset moves a lane's highest possible sum to `i16::MAX`.
                let offsets = positive_sums.map(|sum| i16::MAX.wrapping_sub(sum.wrapping_mul(127)));
                let offsets: [Vector; 2] = cast(offsets);
                total = [add_widened(total[0], offsets[0]), add_widened(total[1], offsets[1])];
                groups.push(Group { weights: cast(words), offsets });
            }
            let total: [i32; COLUMNS] = cast(total);
            starts.push(total.map(|offset| -offset));
            if outliers.len() > weights.len() / MIN_WEIGHTS_PER_OUTLIER {
                return None;
            }
        }
        Some(Self { groups, starts, outliers, columns })
    }

    /// Multiplies at most [`BLOCK_ROWS`] rows. `quantised` is `[rows, depth / INPUTS]`.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    #[cfg_attr(target_arch = "wasm32", target_feature(enable = "relaxed-simd"))]
    unsafe fn run(&self, quantised: &[[u8; INPUTS]], sums: &mut [i32]) {
        let panel_groups = self.groups.len() / self.starts.len();
        for (panel, (groups, &start)) in self.groups.chunks_exact(panel_groups).zip(&self.starts).enumerate()
        {
            let mut tile: [[Vector; 2]; BLOCK_ROWS] = [cast(start); _];
            for (at, &Group { weights, offsets }) in groups.iter().enumerate() {
                for (wide, row) in tile.iter_mut().zip(quantised.chunks_exact(panel_groups)) {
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
            for (sums, &wide) in sums.chunks_exact_mut(self.columns).zip(&tile) {
                let rest = &mut sums[panel * COLUMNS..];
                let wide: [i32; COLUMNS] = cast(wide);
                match rest.first_chunk_mut() {
                    Some(whole) => *whole = wide,
                    None => rest.copy_from_slice(&wide[..rest.len()]),
                }
            }
        }
        for (sums, row) in sums.chunks_exact_mut(self.columns).zip(quantised.chunks_exact(panel_groups)) {
            for &Outlier { column, input, weight } in &self.outliers {
                sums[column] += i32::from(row.as_flattened()[input]) * weight;
            }
        }
    }
}

impl Kernel for Narrow {
    fn multiply(&self, quantised: &[u8], sums: &mut [i32]) {
        let blocks = quantised.as_chunks().0.chunks(BLOCK_ROWS * self.groups.len() / self.starts.len());
        for (quantised, sums) in blocks.zip(sums.chunks_mut(BLOCK_ROWS * self.columns)) {
            // SAFETY: `new` found the instructions.
            unsafe { self.run(quantised, sums) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{int8::kernel::assert_exact, testing::random};

    const DEPTH: usize = 160;
    const OUTPUTS: usize = 37;

    /// Checks the kernel's sums and its number of outliers. `None` means that it must decline the matrix.
    /// Without AVX2, it must decline every matrix.
    #[track_caller]
    fn assert_laid_out(weights: &[i8], outliers: Option<usize>) {
        if is_x86_feature_detected!("avx2") {
            // `new` would decline on a processor that has VNNI, so it is not used here.
            // SAFETY: the processor has AVX2.
            let narrow = unsafe { Narrow::lay_out(weights, DEPTH) };
            assert_eq!(narrow.as_ref().map(|narrow| narrow.outliers.len()), outliers);
            if let Some(narrow) = narrow {
                assert_exact(&narrow, weights, DEPTH);
            }
        } else {
            assert!(Narrow::new(weights, DEPTH).is_none());
        }
    }

    #[test]
    fn a_matrix_with_many_outliers_is_left_to_another_kernel() {
        assert_laid_out(&[100; OUTPUTS * DEPTH], None);
    }

    #[test]
    fn sums_are_exact_at_the_bound_and_past_it() {
        let at_the_bound = [127, 127, 127, 127, 127, 127, 127, 127, 2, 2, 2, 2, 2, 2, 2, 2];
        let with_both_signs = [-128, 127, 127, -128, -128, 127, 127, -128, 3, -3, 3, -3, 0, 0, 0, 0];
        let mut past_it = at_the_bound;
        past_it[8] = 3;
        for (first, outliers) in [
            (at_the_bound, 0),
            (at_the_bound.map(|weight| -weight), 0),
            (with_both_signs, 0),
            (past_it, 1),
            ([-128; 16], 8),
        ] {
            let mut weights =
                Vec::from_iter(random(OUTPUTS * DEPTH, 60.0).into_iter().map(|weight| weight as i8));
            weights[INPUTS..2 * INPUTS].copy_from_slice(&first);
            assert_laid_out(&weights, Some(outliers));
        }
    }
}
