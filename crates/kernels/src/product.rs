//! Products of small f32 matrices. Each result is summed in order, so neither the size of a matrix
//! nor the width of the hardware's vectors changes it.

use fearless_simd::{dispatch, f32x4, prelude::*};

use crate::lanes::{level, load_as, store};

const TILE_ROWS: usize = 4;

/// A matrix within a slice. Its rows, or its columns, start `stride` values apart.
#[derive(Clone, Copy)]
pub(crate) struct Strided<Slice> {
    pub values: Slice,
    pub stride: usize,
}

/// Multiplies `[rows, depth]` by `[depth, columns]`. If `TRANSPOSED` is true, `left` is in column order,
/// and its columns must be padded to a multiple of four rows.
#[inline(always)]
pub(crate) fn multiply<S: Simd, const TRANSPOSED: bool>(
    simd: S,
    [left, right]: [Strided<&[f32]>; 2],
    mut output: Strided<&mut [f32]>,
    shape @ [rows, _, columns]: [usize; 3],
) {
    let lanes = S::f32s::LEN;
    // Tiles are two vectors wide as far as they fit, and one vector wide after that.
    let in_wide_tiles = columns - columns % (2 * lanes);
    for row in (0..rows).step_by(TILE_ROWS) {
        for column in (0..in_wide_tiles).step_by(2 * lanes) {
            tile::<S, TRANSPOSED, 2>(simd, [left, right], &mut output, shape, [row, column]);
        }
        for column in (in_wide_tiles..columns).step_by(lanes) {
            tile::<S, TRANSPOSED, 1>(simd, [left, right], &mut output, shape, [row, column]);
        }
    }
}

/// Computes the `TILE_ROWS` rows and `VECTORS` vectors of the output that start at `[row, column]`.
#[inline(always)]
fn tile<S: Simd, const TRANSPOSED: bool, const VECTORS: usize>(
    simd: S,
    [left, right]: [Strided<&[f32]>; 2],
    output: &mut Strided<&mut [f32]>,
    [rows, depth, columns]: [usize; 3],
    [row, column]: [usize; 2],
) {
    let lanes = S::f32s::LEN;
    let zero = S::f32s::splat(simd, 0.0);
    let mut left_rows = [left.values; TILE_ROWS];
    if !TRANSPOSED {
        // A tile that reaches past the last row repeats that row. Those sums are never stored.
        for (at, left_row) in left_rows.iter_mut().enumerate() {
            *left_row = &left.values[(row + at).min(rows - 1) * left.stride..][..depth];
        }
    }
    let mut sums = [[zero; VECTORS]; TILE_ROWS];
    for at in 0..depth {
        let start = at * right.stride + column;
        let mut vectors = [zero; VECTORS];
        if VECTORS == 1 {
            vectors[0] = load_as(simd, right.values, start, 0.0);
        } else {
            let (first, second) = right.values[start..start + 2 * lanes].split_at(lanes);
            vectors[0] = S::f32s::from_slice(simd, first);
            vectors[1] = S::f32s::from_slice(simd, second);
        }
        let factors = if TRANSPOSED {
            *left.values[at * left.stride + row..].first_chunk().expect("the columns are padded")
        } else {
            [left_rows[0][at], left_rows[1][at], left_rows[2][at], left_rows[3][at]]
        };
        for (sums, factor) in sums.iter_mut().zip(factors) {
            for (sum, vector) in sums.iter_mut().zip(vectors) {
                *sum += vector * factor;
            }
        }
    }
    // With a fixed count and no call in it, this loop leaves the sums in their registers.
    for (at, sums) in sums.iter().enumerate() {
        if row + at < rows {
            let output = &mut output.values[(row + at) * output.stride..][..columns];
            if VECTORS == 1 {
                store(sums[0], output, column);
            } else {
                let (first, second) = output[column..column + 2 * lanes].split_at_mut(lanes);
                sums[0].store_slice(first);
                sums[1].store_slice(second);
            }
        }
    }
}

/// Writes the transpose of a `[rows, columns]` matrix. It works in blocks of 4 × 4, so `output` must be
/// padded to multiples of four in both directions.
#[inline(always)]
pub(crate) fn transpose<S: Simd>(
    simd: S,
    input: Strided<&[f32]>,
    output: Strided<&mut [f32]>,
    [rows, columns]: [usize; 2],
) {
    for row in (0..rows).step_by(4) {
        let input_row = |at: usize| &input.values[(row + at).min(rows - 1) * input.stride..][..columns];
        let input_rows = [input_row(0), input_row(1), input_row(2), input_row(3)];
        let targets = output.values.chunks_exact_mut(4 * output.stride);
        for (column, target) in (0..columns).step_by(4).zip(targets) {
            let mut block = [f32x4::splat(simd, 0.0); 4];
            for (vector, input_row) in block.iter_mut().zip(input_rows) {
                *vector = load_as(simd, input_row, column, 0.0);
            }
            // Two rounds of interleaving turn the block's rows into its columns.
            let (even_left, even_right) = block[0].interleave(block[2]);
            let (odd_left, odd_right) = block[1].interleave(block[3]);
            let (first, second) = even_left.interleave(odd_left);
            let (third, fourth) = even_right.interleave(odd_right);
            for (at, vector) in [first, second, third, fourth].iter().enumerate() {
                vector.store_slice(&mut target[at * output.stride + row..][..4]);
            }
        }
    }
}

/// The product of each `[rows, depth]` matrix in `left` with the `[depth, columns]` matrix at the
/// same place in `right`.
pub fn matmul(left: &[f32], right: &[f32], shape @ [rows, depth, columns]: [usize; 3]) -> Vec<f32> {
    let mut output = vec![0.0; left.len() / depth * columns];
    dispatch!(level(), simd => {
        for (at, values) in output.chunks_exact_mut(rows * columns).enumerate() {
            let left = Strided { values: &left[at * rows * depth..], stride: depth };
            let right = Strided { values: &right[at * depth * columns..], stride: columns };
            multiply::<_, false>(simd, [left, right], Strided { values, stride: columns }, shape);
        }
    });
    output
}

/// Multiplies each row by one of the square `matrices`. `routes` holds the index of each row's matrix.
pub fn routed(rows: &[f32], matrices: &[f32], routes: &[usize]) -> Vec<f32> {
    let width = rows.len() / routes.len();
    let mut output = vec![0.0; rows.len()];
    dispatch!(level(), _simd => {
        let pairs = rows.chunks_exact(width).zip(output.chunks_exact_mut(width));
        for ((row, output), route) in pairs.zip(routes) {
            let matrix = &matrices[route * width * width..];
            for (factor, weights) in row.iter().zip(matrix.chunks_exact(width)) {
                for (sum, weight) in output.iter_mut().zip(weights) {
                    *sum += factor * weight;
                }
            }
        }
    });
    output
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{on_every_level, random};

    fn dot(left: &[f32], right: impl Iterator<Item = f32>) -> f32 {
        left.iter().zip(right).fold(0.0, |sum, (left, right)| sum + left * right)
    }

    #[test]
    fn a_product_equals_a_plain_sum_to_the_last_bit() {
        for (shape, scale) in [([1, 1, 1], 1.0), ([5, 7, 33], 1e18), ([8, 160, 64], 1e-18)] {
            let [rows, depth, columns] = shape;
            let left = random(2 * rows * depth, scale);
            let right = random(2 * depth * columns, 3.0);
            let plain = (0..2 * rows * columns).map(|at| {
                let row = at / columns;
                let matrix = &right[row / rows * depth * columns..];
                let column = matrix[at % columns..].iter().step_by(columns);
                dot(&left[row * depth..][..depth], column.copied())
            });
            assert_eq!(on_every_level(|| matmul(&left, &right, shape)), Vec::from_iter(plain));
        }
    }

    #[test]
    fn each_row_is_multiplied_by_the_matrix_of_its_route() {
        let width = 37;
        let routes = [2, 0, 2];
        let rows = random(3 * width, 1e18);
        let matrices = random(3 * width * width, 1.0);
        let plain = (0..rows.len()).map(|at| {
            let row = at / width;
            let matrix = &matrices[routes[row] * width * width..];
            let column = matrix[at % width..].iter().step_by(width);
            dot(&rows[row * width..][..width], column.copied())
        });
        assert_eq!(on_every_level(|| routed(&rows, &matrices, &routes)), Vec::from_iter(plain));
    }
}
