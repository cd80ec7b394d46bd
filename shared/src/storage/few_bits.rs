//! A matrix with only a few bits for each value, for the embeddings of the pieces. They are most of a
//! model's file, and they bear rounding well, since the layers that train after it make up for the error.

/// For 2, 3 and 4 bits, the distance between evenly spaced levels that rounds a standard normal variable
/// with the least squared error (Max 1960).
const SPACINGS: [f32; 3] = [0.996, 0.586, 0.335];
/// The numbers of bits that a value can have.
pub const FEW_BITS: std::ops::RangeInclusive<usize> = 2..=4;
/// Values are packed in groups of this many, so that a group takes one byte for each bit of a value.
pub(super) const GROUP: usize = 8;

/// A value is its column's mean, plus its row's scale times the distance of its level from the middle one.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct FewBits {
    pub bits: usize,
    /// `[rows, groups, bits]`: each group is a little-endian number, whose lowest bits are the first level.
    pub levels: Vec<u8>,
    pub scales: Vec<f32>,
    pub mean_row: Vec<f32>,
}

impl FewBits {
    /// Rounds a matrix whose rows have `width` values. `bits` is one of [`FEW_BITS`].
    pub fn new(values: &[f32], width: usize, bits: usize) -> Self {
        let rows = values.chunks(width);
        let mean =
            |column: usize| rows.clone().map(|row| f64::from(row[column])).sum::<f64>() / rows.len() as f64;
        let mean_row = Vec::from_iter((0..width).map(|column| mean(column) as f32));
        let middle = middle_level(bits);

        let mut levels = Vec::new();
        let mut scales = Vec::new();
        for row in rows {
            let centred = Vec::from_iter(row.iter().zip(&mean_row).map(|(value, mean)| value - mean));
            let deviation = (centred.iter().map(|value| value * value).sum::<f32>() / width as f32).sqrt();
            let scale = SPACINGS[bits - FEW_BITS.start()] * deviation;
            let level = |value: f32| (value / scale + middle).round().clamp(0.0, 2.0 * middle) as u32;
            for group in centred.chunks(GROUP) {
                let packed = group.iter().rev().fold(0, |packed, &value| packed << bits | level(value));
                levels.extend(&packed.to_le_bytes()[..bits]);
            }
            scales.push(scale);
        }
        Self { bits, levels, scales, mean_row }
    }

    /// The values of one row.
    pub fn row(&self, row: usize) -> impl Iterator<Item = f32> {
        let bits = self.bits;
        let row_bytes = self.mean_row.len().div_ceil(GROUP) * bits;
        let levels = self.levels[row * row_bytes..][..row_bytes].chunks(bits).flat_map(move |bytes| {
            let packed = bytes.iter().rev().fold(0, |packed, &byte| packed << 8 | u32::from(byte));
            (0..GROUP).map(move |at| packed >> (at * bits) & ((1 << bits) - 1))
        });
        let scale = self.scales[row];
        levels
            .zip(&self.mean_row)
            .map(move |(level, mean)| mean + scale * (level as f32 - middle_level(bits)))
    }
}

fn middle_level(bits: usize) -> f32 {
    ((1 << bits) - 1) as f32 / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normal_values_come_back_with_the_error_of_maxs_table() {
        let mut random = fastrand::Rng::with_seed(1);
        let width = 101;
        let mut normal = || (0..12).map(|_| random.f32()).sum::<f32>() - 6.0;
        let values = Vec::from_iter((0..300 * width).map(|at| (at % width) as f32 + normal()));
        for (bits, expected) in [(2, 0.1188), (3, 0.0374), (4, 0.0115)] {
            let rounded = FewBits::new(&values, width, bits);
            assert_eq!(rounded.levels.len(), 300 * 13 * bits);
            let errors =
                (0..300).flat_map(|row| rounded.row(row)).zip(&values).map(|(found, value)| found - value);
            let squared_error = errors.map(|error| error * error).sum::<f32>() / values.len() as f32;
            assert!((0.85..1.05).contains(&(squared_error / expected)), "{bits}: {squared_error}");
        }
    }

    #[test]
    fn the_first_value_takes_the_lowest_bits_and_a_row_like_the_mean_stays_exact() {
        let rounded = FewBits::new(&[6.0, 2.0, 4.0, 4.0, 5.0, 3.0], 2, 3);
        assert_eq!(rounded.levels[..6], [0b010_101, 0, 0, 0b101_010, 0, 0]);
        assert_eq!(Vec::from_iter(rounded.row(2)), [5.0, 3.0]);
    }
}
