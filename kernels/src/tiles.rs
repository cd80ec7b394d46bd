//! A matrix product on an instruction that adds, to each lane, the dot product of two *words*: 32
//! bits that hold four bytes, or two bf16 numbers.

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

const COLUMNS: usize = VECTORS * size_of::<Vector>() / size_of::<u32>();

/// The right factor of a product.
pub struct Tiles {
    /// `[columns / COLUMNS, depth]`: one word of each of a tile's columns.
    panels: Vec<[Vector; VECTORS]>,
    /// The words of a column.
    depth: usize,
    columns: usize,
}

impl Tiles {
    /// `words` is `[columns, depth]`.
    pub fn from_columns(words: &[[u8; 4]], depth: usize) -> Self {
        let mut tiles = Self::zeros(depth, words.len() / depth);
        for (panel, columns) in tiles.slots().chunks_exact_mut(depth).zip(words.chunks(COLUMNS * depth)) {
            for (at, column) in columns.chunks_exact(depth).enumerate() {
                panel.iter_mut().zip(column).for_each(|(slot, &word)| slot[at] = word);
            }
        }
        tiles
    }

    /// `words` is `[depth, columns]`.
    #[cfg(target_arch = "x86_64")]
    pub fn from_rows(words: &[[u8; 4]], columns: usize) -> Self {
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

    fn slots(&mut self) -> &mut [[[u8; 4]; COLUMNS]] {
        cast_slice_mut(&mut self.panels)
    }

    /// `[rows, depth]` to `[rows, columns]`. `add_dots` takes the sums, a word of the left factor
    /// and a vector of the right. The caller's instruction set is the one that this is compiled for.
    #[inline(always)]
    pub fn multiply<Sum: Pod>(
        &self,
        left: &[[u8; 4]],
        sums: &mut [Sum],
        add_dots: impl Fn(Vector, i32, Vector) -> Vector + Copy,
    ) {
        let in_tiles = left.len() / self.depth / ROWS * ROWS;
        for panel in 0..self.columns.div_ceil(COLUMNS) {
            self.fill::<ROWS, _>(panel, left, sums, add_dots);
            self.fill::<1, _>(
                panel,
                &left[in_tiles * self.depth..],
                &mut sums[in_tiles * self.columns..],
                add_dots,
            );
        }
    }

    /// Fills one panel's columns, in as many rows as make whole tiles of this height.
    #[inline(always)]
    fn fill<const HEIGHT: usize, Sum: Pod>(
        &self,
        panel: usize,
        left: &[[u8; 4]],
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
