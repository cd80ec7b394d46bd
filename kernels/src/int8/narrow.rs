//! The integer product on AVX2, with 5 multiplications where a library needs 8.
//!
//! AVX2 multiplies bytes into 16-bit lanes, and widening those takes a second multiplication. Here
//! eight products are added in a lane before it is widened. Their sum spans 127 times the weights'
//! magnitudes, so a known offset keeps it within 16 bits if those add up to little enough. In a
//! pretrained matrix they nearly always do, and the few weights that break the bound go apart.

use std::{arch::x86_64::*, mem};

use bytemuck::{Zeroable, cast, cast_mut};

use super::{BLOCK_ROWS, Kernel};

const COLUMNS: usize = 16;
/// The inputs of a group. Each of a column's two lanes takes half of them.
const INPUTS: usize = 16;
const MOST_MAGNITUDE: i16 = (u16::MAX / 127) as i16;
/// With more outliers than one in this many weights, the library is faster.
const WEIGHTS_FOR_AN_OUTLIER: usize = 400;

#[derive(Clone, Copy)]
struct Group {
    /// `[words, COLUMNS, 4]` bytes
    weights: [[__m256i; 2]; INPUTS / 4],
    /// `[COLUMNS, 2]` lanes
    offsets: [__m256i; 2],
}

impl Group {
    /// For each lane, the sum of a function of its weights. The function gives unsigned bytes.
    #[target_feature(enable = "avx2")]
    fn sums(&self, function: impl Fn(__m256i) -> __m256i) -> [[i16; 2]; COLUMNS] {
        let mut sums = [_mm256_setzero_si256(); 2];
        for word in self.weights {
            for (sum, weights) in sums.iter_mut().zip(word) {
                *sum = _mm256_add_epi16(*sum, _mm256_maddubs_epi16(function(weights), _mm256_set1_epi8(1)));
            }
        }
        cast(sums)
    }

    /// Takes the largest weight out of a lane that breaks the bound, with its column and input.
    #[target_feature(enable = "avx2")]
    fn take_outlier(&mut self) -> Option<(usize, usize, i8)> {
        let magnitudes = self.sums(|weights| _mm256_abs_epi8(weights));
        let magnitudes = magnitudes.as_flattened();
        let most = magnitudes.iter().copied().max().filter(|&most| most > MOST_MAGNITUDE)?;
        let lane = magnitudes.iter().position(|&own| own == most)?;
        let bytes: &mut [[[i8; 4]; COLUMNS]; INPUTS / 4] = cast_mut(&mut self.weights);
        let (column, inputs) = (lane / 2, (0..INPUTS).filter(|input| input / 2 % 2 == lane % 2));
        let input = inputs.max_by_key(|input| bytes[input / 4][column][input % 4].unsigned_abs())?;
        Some((column, input, mem::take(&mut bytes[input / 4][column][input % 4])))
    }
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
        // SAFETY: the processor has AVX2.
        is_x86_feature_detected!("avx2").then(|| unsafe { Self::lay_out(steps, depth) })?
    }

    #[target_feature(enable = "avx2")]
    fn lay_out(steps: &[i8], depth: usize) -> Option<Self> {
        let (mut groups, mut starts, mut outliers) = (Vec::new(), Vec::new(), Vec::new());
        groups.reserve_exact((steps.len() / depth).div_ceil(COLUMNS) * depth / INPUTS);
        for (panel, columns) in steps.chunks(COLUMNS * depth).enumerate() {
            let mut start = [0; COLUMNS];
            for first in (0..depth).step_by(INPUTS) {
                let mut words = [[[0i8; 4]; COLUMNS]; INPUTS / 4];
                for (column, steps) in columns.chunks_exact(depth).enumerate() {
                    for (slots, &word) in words.iter_mut().zip(steps[first..][..INPUTS].as_chunks().0) {
                        slots[column] = word;
                    }
                }
                let mut group = Group { weights: cast(words), offsets: Zeroable::zeroed() };
                while let Some((column, input, weight)) = group.take_outlier() {
                    outliers.push((panel * COLUMNS + column, first + input, weight.into()));
                }
                // Each lane's highest sum goes to the top of its range.
                let positive = group.sums(|weights| _mm256_max_epi8(weights, _mm256_setzero_si256()));
                let offsets =
                    positive.map(|lanes| lanes.map(|own| i16::MAX.wrapping_sub(own.wrapping_mul(127))));
                for (start, [a, b]) in start.iter_mut().zip(offsets) {
                    *start -= i32::from(a) + i32::from(b);
                }
                groups.push(Group { offsets: cast(offsets), ..group });
            }
            starts.push(start);
            (outliers.len() <= steps.len() / WEIGHTS_FOR_AN_OUTLIER).then_some(())?;
        }
        Some(Self { groups, starts, outliers, columns: steps.len() / depth })
    }

    /// At most [`BLOCK_ROWS`] rows, as `[rows, depth / INPUTS]`.
    #[target_feature(enable = "avx2")]
    fn run(&self, steps: &[[u8; INPUTS]], sums: &mut [i32]) {
        let (in_panel, ones) = (self.groups.len() / self.starts.len(), _mm256_set1_epi16(1));
        for (panel, (groups, &start)) in self.groups.chunks_exact(in_panel).zip(&self.starts).enumerate() {
            let mut tile: [[__m256i; 2]; BLOCK_ROWS] = [cast(start); _];
            for (at, &Group { weights, offsets }) in groups.iter().enumerate() {
                for (wide, row) in tile.iter_mut().zip(steps.chunks_exact(in_panel)) {
                    let mut narrow = offsets;
                    for (&word, weights) in row[at].as_chunks().0.iter().zip(weights) {
                        let word = _mm256_set1_epi32(i32::from_le_bytes(word));
                        for (narrow, weights) in narrow.iter_mut().zip(weights) {
                            *narrow = _mm256_add_epi16(*narrow, _mm256_maddubs_epi16(word, weights));
                        }
                    }
                    for (wide, narrow) in wide.iter_mut().zip(narrow) {
                        *wide = _mm256_add_epi32(*wide, _mm256_madd_epi16(narrow, ones));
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
            // SAFETY: `new` found AVX2.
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
            let narrow = Narrow::new(&weights, depth);
            assert_eq!(narrow.is_some(), is_x86_feature_detected!("avx2"));
            if let Some(narrow) = narrow {
                assert_eq!(narrow.outliers.len(), outliers);
                assert_exact(&narrow, &weights, depth);
            }
        }
        assert!(Narrow::new(&vec![100; outputs * depth], depth).is_none());
    }
}
