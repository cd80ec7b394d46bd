//! A matrix product that is built on a dot-product instruction.
//!
//! Such an instruction adds, to each lane of a vector, the dot product of two *words*. A word is 32 bits
//! that hold four bytes or two bf16 numbers. The output is computed one *tile* at a time: a block of rows
//! and columns that is small enough for its sums to stay in registers. A *panel* is the part of the right
//! factor that has the columns of one tile.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

#[cfg(target_arch = "x86_64")]
mod registers {
    pub type Vector = std::arch::x86_64::__m512i;
    /// A tile's sums, the right factor's vectors and a word of the left fill the 32 registers.
    pub const ROWS: usize = 6;
    pub const VECTORS: usize = 4;
}

#[cfg(target_arch = "wasm32")]
mod registers {
    pub type Vector = std::arch::wasm32::v128;
    /// On x86 a browser has 16 registers, and keeps some for itself.
    pub const ROWS: usize = 4;
    pub const VECTORS: usize = 2;
}

use registers::{ROWS, VECTORS, Vector};

/// Four bytes, or two bf16 numbers.
pub type Word = [u8; 4];

/// The number of columns in a tile.
const COLUMNS: usize = VECTORS * size_of::<Vector>() / size_of::<u32>();

/// The right factor of a product, stored panel by panel.
pub struct Tiles {
    /// The shape is `[columns / COLUMNS, depth]`. Each element holds one word of each of a panel's columns.
    panels: Vec<[Vector; VECTORS]>,
    /// The number of words in a column.
    depth: usize,
    columns: usize,
}

impl Tiles {
    /// `words` is `[columns, depth]`.
    pub fn from_columns(words: &[Word], depth: usize) -> Self {
        let mut tiles = Self::zeros(depth, words.len() / depth);
        for (panel, columns) in tiles.slots().chunks_exact_mut(depth).zip(words.chunks(COLUMNS * depth)) {
            for (at, column) in columns.chunks_exact(depth).enumerate() {
                for (slot, &word) in panel.iter_mut().zip(column) {
                    slot[at] = word;
                }
            }
        }
        tiles
    }

    /// `words` is `[depth, columns]`.
    #[cfg(target_arch = "x86_64")]
    pub fn from_rows(words: &[Word], columns: usize) -> Self {
        let depth = words.len() / columns;
        let mut tiles = Self::zeros(depth, columns);
        for (at, row) in words.chunks_exact(columns).enumerate() {
            for (slot, part) in tiles.slots()[at..].iter_mut().step_by(depth).zip(row.chunks(COLUMNS)) {
                slot[..part.len()].copy_from_slice(part);
            }
        }
        tiles
    }

    fn zeros(depth: usize, columns: usize) -> Self {
        Self { panels: vec![Zeroable::zeroed(); columns.div_ceil(COLUMNS) * depth], depth, columns }
    }

    fn slots(&mut self) -> &mut [[Word; COLUMNS]] {
        cast_slice_mut(&mut self.panels)
    }

    /// Multiplies `left`, which is `[rows, depth]`, by this factor, and writes `[rows, columns]` to `sums`.
    ///
    /// `add_dots` is the instruction. It takes a vector of sums, a word of the left factor and a vector of
    /// the right factor. This function is always inlined, so that it is compiled with the caller's
    /// instructions.
    #[inline(always)]
    pub fn multiply<Sum: Pod>(
        &self,
        left: &[Word],
        sums: &mut [Sum],
        add_dots: impl Fn(Vector, i32, Vector) -> Vector + Copy,
    ) {
        // The rows that are left over after the whole tiles are computed one at a time.
        let tiled_rows = left.len() / self.depth / ROWS * ROWS;
        let last_rows = &left[tiled_rows * self.depth..];
        for panel in 0..self.columns.div_ceil(COLUMNS) {
            self.fill::<ROWS, _>(panel, left, sums, add_dots);
            self.fill::<1, _>(panel, last_rows, &mut sums[tiled_rows * self.columns..], add_dots);
        }
    }

    /// Computes one panel's columns of the output, in tiles of `HEIGHT` rows. Rows that do not fill a
    /// tile are skipped.
    #[inline(always)]
    fn fill<const HEIGHT: usize, Sum: Pod>(
        &self,
        panel: usize,
        left: &[Word],
        sums: &mut [Sum],
        add_dots: impl Fn(Vector, i32, Vector) -> Vector,
    ) {
        let Self { depth, columns, .. } = *self;
        let right = &self.panels[panel * depth..][..depth];
        for (left, sums) in left.chunks_exact(HEIGHT * depth).zip(sums.chunks_exact_mut(HEIGHT * columns)) {
            let mut rows = [left; HEIGHT];
            for (at, row) in rows.iter_mut().enumerate() {
                *row = &left[at * depth..][..depth];
            }
            let mut tile = [[Vector::zeroed(); VECTORS]; HEIGHT];
            for (word, right) in (0..depth).zip(right) {
                for (sums, row) in tile.iter_mut().zip(rows) {
                    for (sums, &right) in sums.iter_mut().zip(right) {
                        *sums = add_dots(*sums, i32::from_le_bytes(row[word]), right);
                    }
                }
            }
            for (at, row) in tile.into_iter().enumerate() {
                let rest = &mut sums[at * columns..][panel * COLUMNS..columns];
                match rest.first_chunk_mut::<COLUMNS>() {
                    Some(whole) => whole.copy_from_slice(cast_slice(&row)),
                    None => rest.copy_from_slice(&cast_slice(&row)[..rest.len()]),
                }
            }
        }
    }
}
