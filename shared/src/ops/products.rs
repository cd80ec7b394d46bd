//! The small products of the heads. Burn chooses its order of summation by the size of a batch, so
//! outside training a kernel takes its place, and an answer does not depend on its batch.

use burn::tensor::Tensor;
use polyaspect_kernels::product;

use super::host::{HostTensor, is_cpu_inference};
use crate::{
    levels::Levels,
    packed::{Packing, rows},
};

/// [`Tensor::matmul`], without broadcasting.
pub(crate) fn matmul<const D: usize>(left: Tensor<D>, right: Tensor<D>) -> Tensor<D> {
    if ![left.device(), right.device()].iter().all(is_cpu_inference) {
        return left.matmul(right);
    }
    let mut shape = left.dims();
    let depth = shape[D - 1];
    let columns = right.dims()[D - 1];
    shape[D - 1] = columns;
    let output =
        product::matmul(&HostTensor::of(left), &HostTensor::of(right), [shape[D - 2], depth, columns]);
    HostTensor::new(output, shape).into_tensor()
}

/// Each row of `inputs` times the matrix that its route names. `matrices` is `[routes, width * width]`.
pub(crate) fn routed_matmul(inputs: Tensor<2>, matrices: Tensor<2>, routes: &[usize]) -> Tensor<2> {
    let shape @ [_, width] = inputs.dims();
    if [inputs.device(), matrices.device()].iter().all(is_cpu_inference) {
        return HostTensor::new(
            product::routed(&HostTensor::of(inputs), &HostTensor::of(matrices), routes),
            shape,
        )
        .into_tensor();
    }
    let mut by_route = Levels::new(routes);
    let taken = (0..by_route.members.len()).filter(|&route| !by_route.members[route].is_empty());
    let matrices = rows(matrices, taken).reshape([-1, width as i64, width as i64]);
    by_route.members.retain(|members| !members.is_empty());

    let packing = Packing::new(by_route.members.iter().map(Vec::len));
    // [routes taken, most rows of one route, width]
    let products = packing.pad(rows(inputs, by_route.members.concat())).matmul(matrices);
    rows(packing.pack(products), by_route.rows)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::testing::assert_same_as;

    #[test]
    fn both_products_match_burn() {
        let in_groups = |product: fn(Tensor<3>, Tensor<3>) -> Tensor<3>| {
            move |[left, right]: [Tensor<2>; 2]| {
                product(left.reshape([2, 3, 5]), right.reshape([2, 4, 5]).swap_dims(1, 2)).reshape([6, 4])
            }
        };
        assert_same_as([[6, 5], [8, 5]], in_groups(matmul), in_groups(Tensor::matmul));

        let routes = [3, 0, 3, 1];
        assert_same_as(
            [[4, 5], [4, 25]],
            |[inputs, matrices]| routed_matmul(inputs, matrices, &routes),
            |[inputs, matrices]| {
                inputs.reshape([4, 1, 5]).matmul(rows(matrices, routes).reshape([4, 5, 5])).reshape([4, 5])
            },
        );
    }
}
