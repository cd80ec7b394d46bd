//! One step of AdamW on one parameter.

use burn::{
    optim::{AdamWConfig, AdamWState, AdaptiveMomentumState, Optimizer},
    tensor::Tensor,
};
pub use polyaspect_kernels::adamw::Update;
use polyaspect_kernels::adamw::sum_of_squares;

use super::host::{HostTensor, is_cpu};

/// The squared length of a gradient.
pub fn squared_norm(gradient: Tensor<1>) -> Tensor<1> {
    if is_cpu(&gradient.device()) {
        HostTensor::new(vec![sum_of_squares(&HostTensor::of(gradient))], [1]).into_tensor()
    } else {
        gradient.square().sum()
    }
}

/// The new weights and moments. There are no moments before the first step.
pub fn step(
    update: Update,
    weights: Tensor<1>,
    gradient: Tensor<1>,
    state: Option<AdamWState<1>>,
) -> (Tensor<1>, AdamWState<1>) {
    if !is_cpu(&weights.device()) {
        return portable(update, weights, gradient, state);
    }
    let (time, moments) = match state {
        Some(AdamWState { momentum }) => (momentum.time + 1, [momentum.moment_1, momentum.moment_2]),
        None => (1, [weights.zeros_like(), weights.zeros_like()]),
    };
    let mut weights = HostTensor::of(weights);
    let [mut first, mut second] = moments.map(HostTensor::of);
    update.apply(time, &HostTensor::of(gradient), &mut weights, [&mut first, &mut second]);
    let momentum = AdaptiveMomentumState::new(time, first.into_tensor(), second.into_tensor());
    (weights.into_tensor(), AdamWState { momentum })
}

fn portable(
    Update { rate, clip, decay, betas, epsilon }: Update,
    weights: Tensor<1>,
    gradient: Tensor<1>,
    state: Option<AdamWState<1>>,
) -> (Tensor<1>, AdamWState<1>) {
    let config = AdamWConfig::new().with_beta_1(betas[0]).with_beta_2(betas[1]);
    let adamw = config.with_weight_decay(decay).with_epsilon(epsilon).build();
    let (weights, state) = adamw.step(rate.into(), weights, gradient * clip, state);
    (weights, state.expect("AdamW has a state"))
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;

    use super::*;
    use crate::{packed::values, testing::assert_close};

    #[test]
    fn three_steps_match_burn_even_on_gradients_that_are_zero_or_huge() {
        let update = Update { rate: 0.1, clip: 0.5, decay: 0.2, betas: [0.9, 0.999], epsilon: 1e-8 };
        let vector = |value: &dyn Fn(f32) -> f32| {
            Tensor::from_floats(&Vec::from_iter((0..21u8).map(|at| value(at.into())))[..], &Device::flex())
        };
        let run = |step: fn(_, _, _, _) -> _| {
            let mut weights = vector(&f32::cos);
            let mut state = None;
            for time in [1.0, 2.0, 3.0] {
                let moments;
                (weights, moments) =
                    step(update, weights, vector(&|at| (at * time).sin() * at.powi(9)), state);
                state = Some(moments);
            }
            values(weights)
        };
        assert_close(&run(step), &run(portable));
        assert_eq!(values(squared_norm(vector(&|at| at))), [2870.0]);
    }
}
