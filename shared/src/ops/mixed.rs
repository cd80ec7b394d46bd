//! A linear layer in training, in mixed precision where the processor has bf16 products. Weights,
//! gradients and sums stay in f32.

use burn::tensor::Tensor;
use polyaspect_kernels::bf16::{Bf16, Factor::*};

use super::host::{HostTensor, is_cpu, run_kernel};

/// With fewer rows, rounding the weights costs what the faster product saves.
const FEWEST_ROWS: usize = 64;

/// The processor's bf16 products, if it has them and they suit this input of a layer in training.
pub(super) fn bf16_for(input: &Tensor<2>) -> Option<Bf16> {
    let [rows, _] = input.dims();
    let device = input.device();
    Bf16::detect().filter(|_| rows >= FEWEST_ROWS && device.is_autodiff() && is_cpu(&device))
}

/// `[rows, inputs]` to `[rows, outputs]`.
pub(super) fn linear(bf16: Bf16, input: Tensor<2>, weight: Tensor<2>, bias: Tensor<1>) -> Tensor<2> {
    let [rows, inputs] = input.dims();
    let [outputs] = bias.dims();
    run_kernel(
        [input, weight, bias.unsqueeze()],
        |[input, weight, bias]| {
            let mut output = bf16.matmul(Plain(&input), Plain(&weight), [rows, inputs, outputs]);
            output.chunks_exact_mut(outputs).for_each(|row| add(row, &bias));
            HostTensor::new(output, [rows, outputs])
        },
        move |[input, weight, _], gradient| {
            let of_input = bf16.matmul(Plain(&gradient), Transposed(&weight), [rows, outputs, inputs]);
            let of_weight = bf16.matmul(Transposed(&input), Plain(&gradient), [inputs, rows, outputs]);
            let mut of_bias = vec![0.0; outputs];
            gradient.chunks_exact(outputs).for_each(|row| add(&mut of_bias, row));
            [
                HostTensor::new(of_input, [rows, inputs]),
                HostTensor::new(of_weight, [inputs, outputs]),
                HostTensor::new(of_bias, [1, outputs]),
            ]
        },
    )
}

fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::testing::assert_same_as;

    #[test]
    fn values_and_gradients_match_burn() {
        let plain = |[input, weight, bias]: [Tensor<2>; 3]| input.matmul(weight) + bias;
        for bf16 in [Bf16::emulated()].into_iter().chain(Bf16::detect()) {
            let mixed =
                |[input, weight, bias]: [Tensor<2>; 3]| linear(bf16, input, weight, bias.squeeze_dim(0));
            assert_same_as([[65, 5], [5, 3], [1, 3]], mixed, plain);
        }
    }
}
