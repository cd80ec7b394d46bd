//! Sequences of unequal length, laid end to end in one matrix.
//!
//! Nearly every layer works row by row, so it needs no padding. The others pad their input for
//! the moment that they need it.

use std::ops::Range;

use burn::tensor::{Device, IndexingUpdateOp, Int, Tensor, TensorData, activation::log_softmax};

use crate::error::{Error, Result};

/// This is added to a logit that must get a probability of exactly 0. It is finite, so gradients stay so.
pub(crate) const IMPOSSIBLE: f32 = -1e9;

/// Where each sequence lies among the rows of a packed matrix.
#[derive(Clone, Debug)]
pub struct Packing {
    ranges: Vec<Range<usize>>,
}

impl Packing {
    /// Lays out sequences of these lengths.
    pub fn new(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut end = 0;
        let place = |length| {
            end += length;
            end - length..end
        };
        Self { ranges: lengths.into_iter().map(place).collect() }
    }

    /// The rows of each sequence.
    pub fn ranges(&self) -> &[Range<usize>] {
        &self.ranges
    }

    /// The rows of one sequence.
    pub fn range(&self, sequence: usize) -> Range<usize> {
        self.ranges[sequence].clone()
    }

    /// The rows of a part of one sequence.
    pub fn part(&self, sequence: usize, part: &Range<usize>) -> Range<usize> {
        let start = self.ranges[sequence].start;
        start + part.start..start + part.end
    }

    /// For each row, the sequence that it belongs to.
    pub(crate) fn sequence_of_each_row(&self) -> impl Iterator<Item = usize> {
        self.ranges.iter().enumerate().flat_map(|(sequence, range)| range.clone().map(move |_| sequence))
    }

    pub(crate) fn longest(&self) -> usize {
        self.ranges.iter().map(Range::len).max().unwrap_or(0)
    }

    /// `[rows, width]` to `[sequences, longest, width]`. The padding, at the end, repeats a row.
    pub fn pad(&self, packed: Tensor<2>) -> Tensor<3> {
        let longest = self.longest();
        let [_, width] = packed.dims();
        let padded = |range: &Range<usize>| {
            let Range { start, end } = *range;
            (start..start + longest).map(move |row| row.min(end - 1))
        };
        rows(packed, self.ranges.iter().flat_map(padded)).reshape([self.ranges.len(), longest, width])
    }

    /// The inverse of [`Packing::pad`].
    pub fn pack(&self, padded: Tensor<3>) -> Tensor<2> {
        let [sequences, longest, width] = padded.dims();
        let real =
            self.ranges.iter().enumerate().flat_map(|(at, range)| at * longest..at * longest + range.len());
        rows(padded.reshape([sequences * longest, width]), real)
    }

    /// `[sequences, longest]`: added to logits, it gives padding no share of a softmax.
    pub fn padding_bias(&self, device: &Device) -> Tensor<2> {
        let longest = self.longest();
        let bias = |range: &Range<usize>| {
            let length = range.len();
            (0..longest).map(move |at| if at < length { 0.0 } else { IMPOSSIBLE })
        };
        matrix(self.ranges.iter().flat_map(bias).collect(), longest, device)
    }
}

/// One vector for each element of several sequences, none of them empty.
#[derive(Clone, Debug)]
pub struct Packed {
    /// `[elements, width]`
    pub vectors: Tensor<2>,
    /// Which rows belong to which sequence.
    pub packing: Packing,
}

impl Packed {
    /// The same sequences after a function that works row by row.
    pub fn map(&self, function: impl FnOnce(Tensor<2>) -> Tensor<2>) -> Packed {
        Packed { vectors: function(self.vectors.clone()), packing: self.packing.clone() }
    }

    /// New sequences, each made of the given rows of `vectors`.
    pub fn gather<S: IntoIterator<Item = usize>>(
        vectors: Tensor<2>,
        sequences: impl IntoIterator<Item = S>,
    ) -> Packed {
        let sequences: Vec<Vec<usize>> = sequences.into_iter().map(Vec::from_iter).collect();
        Packed {
            packing: Packing::new(sequences.iter().map(Vec::len)),
            vectors: rows(vectors, sequences.concat()),
        }
    }

    /// Some of the sequences, in the given order.
    pub fn select(&self, sequences: impl IntoIterator<Item = usize>) -> Packed {
        Packed::gather(
            self.vectors.clone(),
            sequences.into_iter().map(|sequence| self.packing.range(sequence)),
        )
    }

    /// `[sequences, width]`: the mean of each sequence.
    pub fn means(&self) -> Tensor<2> {
        means(self.vectors.clone(), self.packing.ranges())
    }
}

/// The given rows of a matrix.
pub fn rows(matrix: Tensor<2>, chosen: impl IntoIterator<Item = usize>) -> Tensor<2> {
    let chosen = indices(chosen, &matrix.device());
    matrix.select(0, chosen)
}

/// `[groups, width]`: the sum of each group of rows. Groups may overlap.
pub(crate) fn sums<G: IntoIterator<Item = usize>>(
    vectors: Tensor<2>,
    groups: impl IntoIterator<Item = G>,
) -> Tensor<2> {
    sum_each(Packed::gather(vectors, groups))
}

/// `[groups, width]`: the mean of each group of rows, each with its weight. No weight at all gives zeros.
pub(crate) fn weighted_means(vectors: Tensor<2>, groups: &[Vec<(usize, f32)>]) -> Tensor<2> {
    let shares = groups.iter().flat_map(|group| {
        let total = group.iter().map(|member| member.1).sum::<f32>().max(f32::MIN_POSITIVE);
        group.iter().map(move |member| member.1 / total)
    });
    let shares = matrix(shares.collect(), 1, &vectors.device());
    let members = Packed::gather(vectors, groups.iter().map(|group| group.iter().map(|member| member.0)));
    sum_each(members.map(|members| members * shares))
}

fn sum_each(Packed { vectors: members, packing }: Packed) -> Tensor<2> {
    let device = members.device();
    let [_, width] = members.dims();
    Tensor::zeros([packing.ranges.len(), width], &device).select_assign(
        0,
        indices(packing.sequence_of_each_row(), &device),
        members,
        IndexingUpdateOp::Add,
    )
}

/// `[groups, width]`: the mean of each group of rows. Groups may overlap, but none may be empty.
pub fn means(vectors: Tensor<2>, groups: &[Range<usize>]) -> Tensor<2> {
    let sizes = matrix(groups.iter().map(|group| group.len() as f32).collect(), 1, &vectors.device());
    sums(vectors, groups.iter().cloned()) / sizes
}

/// Cuts a matrix into parts of these heights. It cuts in halves again and again, because the
/// gradient of each slice is as large as the matrix that it was cut from.
pub(crate) fn split(matrix: Tensor<2>, heights: &[usize]) -> Vec<Tensor<2>> {
    if heights.len() == 1 {
        return vec![matrix];
    }
    let (upper, lower) = heights.split_at(heights.len() / 2);
    let middle = upper.iter().sum();
    let rest = lower.iter().sum();
    [split(matrix.clone().narrow(0, 0, middle), upper), split(matrix.narrow(0, middle, rest), lower)].concat()
}

/// A matrix of `width` columns, from its values in row order.
pub fn matrix(values: Vec<f32>, width: usize, device: &Device) -> Tensor<2> {
    let shape = [values.len() / width, width];
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// A tensor of indices.
pub fn indices(values: impl IntoIterator<Item = usize>, device: &Device) -> Tensor<1, Int> {
    let values: Vec<i32> = values.into_iter().map(|value| value as i32).collect();
    let length = values.len();
    Tensor::from_data(TensorData::new(values, [length]), device)
}

/// A tensor's values in row order. This waits for the device, which a browser allows for the CPU only.
pub fn values<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.try_into_vec_as().expect("a float tensor can be read")
}

/// Copies a matrix from any device to the CPU. It does not block, so a browser allows it for a GPU too.
pub(crate) async fn on_cpu(matrix: Tensor<2>) -> Result<Tensor<2>> {
    let data = matrix.into_data_async().await.map_err(|error| Error::Device(error.to_string()))?;
    Ok(Tensor::from_data(data, &Device::flex()))
}

/// `[examples, 1]`: the negative log-probability of each example's class.
pub fn cross_entropy(logits: Tensor<2>, classes: impl IntoIterator<Item = usize>) -> Tensor<2> {
    let classes = indices(classes, &logits.device()).unsqueeze_dim(1);
    -log_softmax(logits, 1).gather(1, classes)
}

/// The index of the largest value; of equal ones, the first.
pub(crate) fn arg_max(values: &[f32]) -> usize {
    (0..values.len()).fold(0, |best, at| if values[at] > values[best] { at } else { best })
}
