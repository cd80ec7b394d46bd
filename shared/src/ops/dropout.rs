//! Dropout. On the CPU, Burn draws each value of the mask from a cryptographic generator, which
//! takes a fifth of a training step; this draws only a seed from it.

use std::cell::RefCell;

use burn::{
    module::Module,
    nn::DropoutConfig,
    tensor::{Device, Distribution, Tensor, TensorData},
};
use fastrand::Rng;

use super::host::is_cpu;
use crate::packed::values;

thread_local! {
    /// The source of this thread's seeds, where that is not the device's generator.
    static SEEDS: RefCell<Option<Rng>> = const { RefCell::new(None) };
}

/// Runs `work` with its dropout on the CPU decided by a seed. Threads that train at once would otherwise
/// draw from the device's one generator, in an order that differs from run to run.
pub fn with_dropout_seed<T>(seed: u64, work: impl FnOnce() -> T) -> T {
    let outer = SEEDS.replace(Some(Rng::with_seed(seed)));
    let outcome = work();
    SEEDS.set(outer);
    outcome
}

fn next_seed(device: &Device) -> u64 {
    SEEDS.with_borrow_mut(|seeds| seeds.as_mut().map(|seeds| seeds.u64(..))).unwrap_or_else(|| {
        let halves = values(Tensor::<1>::random([2], Distribution::Default, device));
        bytemuck::cast([halves[0], halves[1]])
    })
}

/// Zeroes values at random and scales up the rest, but only where a gradient is being recorded.
#[derive(Module, Debug)]
pub(crate) struct Dropout {
    rate: f64,
}

impl Dropout {
    pub fn new(rate: f64) -> Self {
        Self { rate }
    }

    pub fn forward<const D: usize>(&self, input: Tensor<D>) -> Tensor<D> {
        let device = input.device();
        if !is_cpu(&device) {
            return DropoutConfig::new(self.rate).init().forward(input);
        }
        match self.factors(input.shape().num_elements(), &device) {
            Some(factors) => Tensor::from_data(TensorData::new(factors, input.shape()), &device) * input,
            None => input,
        }
    }

    /// What to multiply each of `count` values by, or `None` to leave them as they are.
    pub(super) fn factors(&self, count: usize, device: &Device) -> Option<Vec<f32>> {
        if !device.is_autodiff() || self.rate == 0.0 {
            return None;
        }
        let mut draws = vec![0u16; count];
        Rng::with_seed(next_seed(device)).fill(bytemuck::cast_slice_mut(&mut draws));
        let dropped_below = (self.rate * 65536.0) as u16;
        let scale = (1.0 / (1.0 - self.rate)) as f32;
        Some(draws.into_iter().map(|draw| if draw < dropped_below { 0.0 } else { scale }).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_drops_its_share_in_training_keeps_the_mean_and_does_nothing_in_use() {
        let run = |device: &Device| values(Dropout::new(0.2).forward(Tensor::<1>::ones([100_000], device)));
        let training = run(&Device::flex().autodiff());
        let dropped = training.iter().filter(|&&value| value == 0.0).count();
        assert!((19_000..21_000).contains(&dropped), "{dropped}");
        assert!(training.iter().all(|value| [0.0, 1.25].contains(value)));
        assert_ne!(training, run(&Device::flex().autodiff()));
        assert!(run(&Device::flex()).iter().all(|&value| value == 1.0));
    }
}
