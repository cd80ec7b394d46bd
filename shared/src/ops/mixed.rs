//! A linear layer in training, in mixed precision where the processor has bf16 products. Weights,
//! gradients and sums stay in f32.

use burn::tensor::Tensor;
use polyaspect_kernels::bf16::{Bf16, Factor::*};

use super::host::{Host, is_cpu, run_kernel};

/// With fewer rows, rounding the weights costs what the faster product saves.
const FEWEST_ROWS: usize = 64;

/// `None` where f32 is to be used.
pub(super) fn linear(input: &Tensor<2>, weight: Tensor<2>, bias: &Tensor<1>) -> Option<Tensor<2>> {
    let ([rows, inputs], [outputs], device) = (input.dims(), bias.dims(), input.device());
    let bf16 = Bf16::detect().filter(|_| rows >= FEWEST_ROWS && device.is_autodiff() && is_cpu(&device))?;
    Some(run_kernel(
        [input.clone(), weight, bias.clone().unsqueeze()],
        |[input, weight, bias]| {
            let mut output = bf16.matmul(Plain(&input), Plain(&weight), [rows, inputs, outputs]);
            output.chunks_exact_mut(outputs).for_each(|row| add(row, &bias));
            Host::new(output, [rows, outputs])
        },
        move |[input, weight, _], gradient| {
            let of_input = bf16.matmul(Plain(&gradient), Transposed(&weight), [rows, outputs, inputs]);
            let of_weight = bf16.matmul(Transposed(&input), Plain(&gradient), [inputs, rows, outputs]);
            let mut of_bias = vec![0.0; outputs];
            gradient.chunks_exact(outputs).for_each(|row| add(&mut of_bias, row));
            [
                Host::new(of_input, [rows, inputs]),
                Host::new(of_weight, [inputs, outputs]),
                Host::new(of_bias, [1, outputs]),
            ]
        },
    ))
}

fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::assert_same_as;

    #[test]
    fn values_and_gradients_match_burn() {
        let plain = |[input, weight, bias]: [Tensor<2>; 3]| input.matmul(weight) + bias;
        let mixed = |[input, weight, bias]: [Tensor<2>; 3]| {
            linear(&input, weight.clone(), &bias.clone().squeeze_dim(0))
                .unwrap_or(plain([input, weight, bias]))
        };
        assert_same_as([[65, 5], [5, 3], [1, 3]], mixed, plain);
    }
}
