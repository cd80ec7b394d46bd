//! Layer normalisation.

use burn::{
    module::{Initializer, Module, Param},
    tensor::{Device, Tensor, module::layer_norm},
};
use polyaspect_kernels::norm;

use super::host::{HostTensor, is_cpu, run_kernel};

/// Gives each row a mean of 0 and a deviation of 1, and then scales and shifts each column.
#[derive(Module, Debug)]
pub(crate) struct Norm {
    gamma: Param<Tensor<1>>,
    beta: Param<Tensor<1>>,
    epsilon: f64,
}

impl Norm {
    pub fn new(width: usize, epsilon: f64, device: &Device) -> Self {
        let gamma = Initializer::Ones.init([width], device);
        let beta = Initializer::Zeros.init([width], device);
        Self { gamma, beta, epsilon }
    }

    pub fn forward(&self, input: Tensor<2>) -> Tensor<2> {
        let gamma = self.gamma.val();
        let beta = self.beta.val();
        if is_cpu(&input.device()) {
            on_cpu([input, gamma.unsqueeze(), beta.unsqueeze()], self.epsilon as f32)
        } else {
            layer_norm(input, gamma, Some(beta), self.epsilon)
        }
    }
}

fn on_cpu(rows_gamma_and_beta: [Tensor<2>; 3], epsilon: f32) -> Tensor<2> {
    run_kernel(
        rows_gamma_and_beta,
        |[mut rows, gamma, beta]| {
            norm::forward(&mut rows, &gamma, &beta, epsilon);
            rows
        },
        move |[rows, gamma, _], mut gradient| {
            let [of_gamma, of_beta] = norm::backward(&rows, &gamma, epsilon, &mut gradient)
                .map(|values| HostTensor::new(values, [1, gamma.len()]));
            [gradient, of_gamma, of_beta]
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::testing::assert_same_as;

    #[test]
    fn values_and_gradients_match_burn() {
        assert_same_as(
            [[5, 21], [1, 21], [1, 21]],
            |inputs| on_cpu(inputs, 0.1),
            |[rows, gamma, beta]| layer_norm(rows, gamma.squeeze_dim(0), Some(beta.squeeze_dim(0)), 0.1),
        );
    }
}
