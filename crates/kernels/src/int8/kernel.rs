//! The interface of the integer product, which has one implementation for each kind of processor.

/// Rows are multiplied this many at a time, so that their sums are still in the cache when they are scaled.
pub const BLOCK_ROWS: usize = 48;

/// A matrix of quantised weights, laid out for one set of instructions.
pub trait Kernel: Send + Sync {
    /// Multiplies the `quantised` input, which is `[rows, depth]`, by the weights, and writes
    /// `[rows, outputs]` to `sums`.
    fn multiply(&self, quantised: &[u8], sums: &mut [i32]);
}

/// Asserts that a kernel gives the plain integer sums. It was made from `weights`, `[outputs, depth]`.
#[cfg(test)]
#[track_caller]
pub fn assert_exact(kernel: &dyn Kernel, weights: &[i8], depth: usize) {
    let rows = BLOCK_ROWS + 5;
    let outputs = weights.len() / depth;
    let floats = crate::testing::random(rows * depth, 127.9);
    let mut input: Vec<u8> = floats.into_iter().map(|value| value.abs() as u8).collect();
    // The first two rows give the first output its highest and its lowest sum. The next two are constant.
    let extremes: [fn(i8) -> bool; 4] = [i8::is_positive, i8::is_negative, |_| true, |_| false];
    for (row, is_largest) in input.chunks_mut(depth).zip(extremes) {
        for (value, &weight) in row.iter_mut().zip(weights) {
            *value = if is_largest(weight) { 127 } else { 0 };
        }
    }
    let mut sums = vec![-1; rows * outputs];
    kernel.multiply(&input, &mut sums);
    for (sums, row) in sums.chunks(outputs).zip(input.chunks(depth)) {
        let dot = |column: &[i8]| -> i32 {
            column.iter().zip(row).map(|(&weight, &value)| i32::from(weight) * i32::from(value)).sum()
        };
        assert_eq!(sums, Vec::from_iter(weights.chunks(depth).map(dot)));
    }
}
