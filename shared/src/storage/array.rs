//! An array of weights in the CPU's memory, in f32 or quantised with one scale for each row.

use burn::tensor::{bf16, f16};
use bytemuck::pod_collect_to_vec;
use polyaspect_kernels::int8::quantise_weights;
use safetensors::{Dtype, tensor::TensorView};

use super::few_bits::{FEW_BITS, FewBits};
use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Values {
    Float(Vec<f32>),
    /// A weight is its integer times its row's scale. The integers lie in -127..=127.
    Int8 {
        integers: Vec<i8>,
        scales: Vec<f32>,
    },
    FewBits(FewBits),
}

/// An array in row order.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub(super) shape: Vec<usize>,
    pub(super) values: Values,
}

impl Array {
    /// An f32 array.
    pub fn new(shape: Vec<usize>, values: Vec<f32>) -> Self {
        assert_eq!(shape.iter().product::<usize>(), values.len(), "the shape must fit the values");
        Self { shape, values: Values::Float(values) }
    }

    pub(crate) fn from_floats(view: &TensorView) -> Result<Self> {
        let values = match view.dtype() {
            Dtype::F32 => pod_collect_to_vec(view.data()),
            Dtype::F16 => pod_collect_to_vec(view.data()).into_iter().map(f16::to_f32).collect(),
            Dtype::BF16 => pod_collect_to_vec(view.data()).into_iter().map(bf16::to_f32).collect(),
            other => return Err(Error::Config(format!("a weight has the type {other}, not a float type"))),
        };
        Ok(Self::new(view.shape().to_vec(), values))
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// All the values, as f32.
    pub fn into_floats(self) -> Vec<f32> {
        match self.values {
            Values::Float(values) => values,
            Values::Int8 { .. } | Values::FewBits(_) => self.rows(0..self.shape[0]),
        }
    }

    /// The given rows of a matrix, as f32.
    pub(crate) fn rows(&self, rows: impl IntoIterator<Item = usize>) -> Vec<f32> {
        let rows = rows.into_iter();
        let width = self.shape[1];
        let mut floats = Vec::with_capacity(rows.size_hint().0 * width);
        for row in rows {
            match &self.values {
                Values::Float(values) => floats.extend(&values[row * width..][..width]),
                Values::FewBits(matrix) => floats.extend(matrix.row(row)),
                Values::Int8 { integers, scales } => {
                    floats.extend(
                        integers[row * width..][..width]
                            .iter()
                            .map(|&integer| f32::from(integer) * scales[row]),
                    );
                }
            }
        }
        floats
    }

    /// A matrix in symmetric int8. Any other array stays as it is.
    pub(crate) fn quantised(self) -> Self {
        let (Values::Float(values), &[_, width]) = (&self.values, &self.shape[..]) else { return self };
        let (integers, scales) = quantise_weights(values, width);
        Self { shape: self.shape, values: Values::Int8 { integers, scales } }
    }

    /// The same with one of [`FEW_BITS`] for each value. Any other number of bits stands for int8.
    pub(crate) fn quantised_to(self, bits: usize) -> Self {
        match (&self.values, &self.shape[..]) {
            (Values::Float(values), &[_, width]) if FEW_BITS.contains(&bits) => {
                Self { values: Values::FewBits(FewBits::new(values, width, bits)), shape: self.shape }
            }
            _ => self.quantised(),
        }
    }

    /// The transpose of a matrix, as f32.
    pub(super) fn transposed(self) -> Self {
        let rows = self.shape[0];
        let columns = self.shape[1];
        let mut transposed = vec![0.0; rows * columns];
        transpose::transpose(&self.into_floats(), &mut transposed, columns, rows);
        Self::new(vec![columns, rows], transposed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_has_its_own_scale() {
        let array = Array::new(vec![3, 2], vec![254.0, -100.9, 0.0, 0.0, -0.127, 0.0504]).quantised();
        let Values::Int8 { integers, scales } = &array.values else { panic!("a matrix is quantised") };
        assert_eq!(integers, &[127, -50, 0, 0, -127, 50]);
        assert_eq!(scales[..2], [2.0, 0.0]);
        assert_eq!(array.rows([1, 0]), [0.0, 0.0, 254.0, -100.0]);
    }
}
