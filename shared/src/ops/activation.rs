//! GELU, the logistic function and tanh.

use burn::tensor::{Tensor, activation};
pub(crate) use polyaspect_kernels::activation::Activation;

use super::host::{is_cpu, run_kernel};

/// Applies a function to each value.
pub(crate) fn activate(function: Activation, input: Tensor<2>) -> Tensor<2> {
    if !is_cpu(&input.device()) {
        return portable(function, input);
    }
    run_kernel(
        [input],
        |[mut values]| {
            function.apply(&mut values);
            values
        },
        move |[inputs], mut gradient| {
            function.backward(&inputs, &mut gradient);
            [gradient]
        },
    )
}

fn portable(function: Activation, input: Tensor<2>) -> Tensor<2> {
    match function {
        Activation::Gelu => activation::gelu(input),
        Activation::Sigmoid => activation::sigmoid(input),
        Activation::Tanh => input.tanh(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::testing::assert_same_as;

    #[test]
    fn values_and_gradients_match_burn() {
        for function in [Activation::Gelu, Activation::Sigmoid, Activation::Tanh] {
            assert_same_as(
                [[9, 7]],
                |[x]| activate(function, (x * 3.0).transpose()),
                |[x]| portable(function, (x * 3.0).transpose()),
            );
        }
    }
}
