//! Matrix products for training, with both factors rounded to bf16 and the sums in f32.
//!
//! A bf16 number is the upper half of an f32. AVX-512 has an instruction that multiplies pairs of them,
//! twice as fast as in f32, and no Rust library uses it. Both factors are first packed into *words*, each
//! with two numbers that are neighbours along the depth of the product.

use std::arch::x86_64::{__m512i, _mm512_dpbf16_ps, _mm512_set1_epi32};

use bytemuck::{cast, cast_slice_mut};
use rayon::prelude::*;

use crate::tiles::{Tiles, Word};

/// The number of rows that one thread takes at a time.
const BLOCK_ROWS: usize = 96;

/// Multiplies matrices in bf16. It uses the processor's instruction only if [`Bf16::detect`] made it.
#[derive(Clone, Copy)]
pub struct Bf16(Instruction);

#[derive(Clone, Copy)]
enum Instruction {
    Hardware,
    Emulated,
}

/// One of the two matrices of a product, with its order in memory.
#[derive(Clone, Copy)]
pub enum Factor<'a> {
    /// The values are in row order.
    Plain(&'a [f32]),
    /// The values are in column order.
    Transposed(&'a [f32]),
}

impl Bf16 {
    /// Uses the processor's instruction. Returns `None` if the processor lacks it.
    pub fn detect() -> Option<Self> {
        let is_supported = is_x86_feature_detected!("avx512bf16") && is_x86_feature_detected!("avx512bw");
        if is_supported { Some(Self(Instruction::Hardware)) } else { None }
    }

    /// Emulates the instruction, for tests on processors without it. The packing and the tiling are the
    /// same code as on the hardware. It is much slower than a product in f32.
    pub fn emulated() -> Self {
        Self(Instruction::Emulated)
    }

    /// Multiplies `[rows, depth]` by `[depth, columns]`. `shape` is `[rows, depth, columns]`.
    pub fn matmul(self, left: Factor, right: Factor, shape: [usize; 3]) -> Vec<f32> {
        match self.0 {
            // SAFETY: only `detect` gives `Hardware`, and it found the instructions.
            Instruction::Hardware => unsafe { hardware_matmul(left, right, shape) },
            Instruction::Emulated => emulated_matmul(left, right, shape),
        }
    }
}

/// A closure is compiled with the instructions of the function that defines it. The closures are defined
/// here so that the packing uses AVX-512 too.
#[target_feature(enable = "avx512bf16,avx512bw")]
fn hardware_matmul(left: Factor, right: Factor, shape: [usize; 3]) -> Vec<f32> {
    let add_dots = |sums: __m512i, left: i32, right: __m512i| -> __m512i {
        cast(_mm512_dpbf16_ps(cast(sums), cast(_mm512_set1_epi32(left)), cast(right)))
    };
    let (left, right) = rayon::join(|| pack_left(left, shape), || pack_right(right, shape));
    in_blocks(&left, shape, |block, sums| right.multiply(block, sums, add_dots))
}

fn emulated_matmul(left: Factor, right: Factor, shape: [usize; 3]) -> Vec<f32> {
    let (left, right) = rayon::join(|| pack_left(left, shape), || pack_right(right, shape));
    in_blocks(&left, shape, |block, sums| right.multiply(block, sums, emulated_add_dots))
}

/// Computes the instruction `VDPBF16PS` one lane at a time. To each of the 16 sums it adds two products:
/// first that of the words' upper halves, and then that of their lower halves. Like the instruction, it
/// treats subnormal numbers as zero.
fn emulated_add_dots(sums: __m512i, left: i32, right: __m512i) -> __m512i {
    let flushed = |value: f32| if value.is_subnormal() { 0f32.copysign(value) } else { value };
    let upper = |word: u32| flushed(f32::from_bits(word & 0xffff_0000));
    let lower = |word: u32| flushed(f32::from_bits(word << 16));
    let left = left.cast_unsigned();
    let right: [u32; 16] = cast(right);
    let mut sums: [f32; 16] = cast(sums);
    for (sum, right) in sums.iter_mut().zip(right) {
        *sum = flushed(upper(left).mul_add(upper(right), *sum));
        *sum = flushed(lower(left).mul_add(lower(right), *sum));
    }
    cast(sums)
}

/// Shares the rows of the product among the threads. `multiply` takes a block of rows of the packed left
/// factor, and writes the same rows of the output.
fn in_blocks(
    left: &[Word],
    [rows, depth, columns]: [usize; 3],
    multiply: impl Fn(&[Word], &mut [f32]) + Sync,
) -> Vec<f32> {
    let mut output = vec![0.0; rows * columns];
    let left_blocks = left.par_chunks(BLOCK_ROWS * depth.div_ceil(2));
    let output_blocks = output.par_chunks_mut(BLOCK_ROWS * columns);
    output_blocks.zip(left_blocks).for_each(|(sums, block)| multiply(block, sums));
    output
}

/// Packs the left factor as `[rows, depth / 2]` words.
#[inline(always)]
fn pack_left(left: Factor, [rows, depth, _]: [usize; 3]) -> Vec<Word> {
    match left {
        Factor::Plain(values) => pairs_in_rows(values, depth),
        Factor::Transposed(values) => {
            let row_words = depth.div_ceil(2);
            let mut words = vec![[0; 4]; rows * row_words];
            transpose::transpose(&pairs_in_columns(values, rows), &mut words, rows, row_words);
            words
        }
    }
}

#[inline(always)]
fn pack_right(right: Factor, [_, depth, columns]: [usize; 3]) -> Tiles {
    match right {
        Factor::Plain(values) => Tiles::from_rows(&pairs_in_columns(values, columns), columns),
        Factor::Transposed(values) => Tiles::from_columns(&pairs_in_rows(values, depth), depth.div_ceil(2)),
    }
}

/// The bits of the nearest bf16 number. A tie goes to the even one.
#[inline(always)]
fn bf16_bits(value: f32) -> u32 {
    let bits = value.to_bits();
    let last_kept_bit = (bits >> 16) & 1;
    bits.wrapping_add(0x7fff + last_kept_bit) >> 16
}

/// Packs each two neighbours in a row into a word. A row of odd width is padded with a zero.
#[inline(always)]
fn pairs_in_rows(values: &[f32], width: usize) -> Vec<Word> {
    let mut words = vec![[0; 4]; values.len() / width * width.div_ceil(2)];
    let halves: &mut [[u8; 2]] = cast_slice_mut(&mut words);
    for (halves, row) in halves.chunks_exact_mut(width.next_multiple_of(2)).zip(values.chunks_exact(width)) {
        for (half, &value) in halves.iter_mut().zip(row) {
            *half = (bf16_bits(value) as u16).to_le_bytes();
        }
    }
    words
}

/// Packs each two neighbours in a column into a word. A column of odd height is padded with a zero.
#[inline(always)]
fn pairs_in_columns(values: &[f32], width: usize) -> Vec<Word> {
    let mut words = vec![[0; 4]; (values.len() / width).div_ceil(2) * width];
    let zeros = vec![0.0; width];
    for (words, two_rows) in words.chunks_exact_mut(width).zip(values.chunks(2 * width)) {
        let (first_row, second_row) = two_rows.split_at(width);
        let second_row = if second_row.is_empty() { &zeros } else { second_row };
        for ((word, &first), &second) in words.iter_mut().zip(first_row).zip(second_row) {
            *word = (bf16_bits(first) | (bf16_bits(second) << 16)).to_le_bytes();
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_near, random};

    fn rounded(value: f32) -> f32 {
        f32::from_bits(bf16_bits(value) << 16)
    }

    fn transposed(values: &[f32], rows: usize, columns: usize) -> Vec<f32> {
        let mut output = vec![0.0; values.len()];
        transpose::transpose(values, &mut output, columns, rows);
        output
    }

    fn plain_product(left: &[f32], right: &[f32], [rows, depth, columns]: [usize; 3]) -> Vec<f64> {
        let mut output = Vec::new();
        for row in 0..rows {
            for column in 0..columns {
                let term = |k| {
                    f64::from(rounded(left[row * depth + k]))
                        * f64::from(rounded(right[k * columns + column]))
                };
                output.push((0..depth).map(term).sum());
            }
        }
        output
    }

    #[test]
    fn rounding_goes_to_the_nearest_and_keeps_what_is_not_finite() {
        assert_eq!([257.0, 259.0, -257.1, f32::INFINITY].map(rounded), [256.0, 260.0, -258.0, f32::INFINITY]);
        assert!(rounded(f32::NAN).is_nan());
    }

    fn assert_each_layout_gives_the_plain_product(bf16: Bf16) {
        for (shape, scale) in [([1, 1, 1], 1.0), ([103, 37, 70], 1e30), ([6, 64, 128], 1e-30)] {
            let [rows, depth, columns] = shape;
            let left = random(rows * depth, scale);
            let right = random(depth * columns, 1.0);
            let expected = plain_product(&left, &right, shape);
            let left_transposed = transposed(&left, rows, depth);
            let right_transposed = transposed(&right, depth, columns);
            for left in [Factor::Plain(&left), Factor::Transposed(&left_transposed)] {
                for right in [Factor::Plain(&right), Factor::Transposed(&right_transposed)] {
                    assert_near(&bf16.matmul(left, right, shape), &expected, 1e-5 * f64::from(scale));
                }
            }
        }
    }

    #[test]
    fn each_layout_gives_the_plain_product_of_the_rounded_factors() {
        assert_each_layout_gives_the_plain_product(Bf16::emulated());
        if let Some(hardware) = Bf16::detect() {
            assert_each_layout_gives_the_plain_product(hardware);
        }
    }
}
