//! The weighted sum of a step's losses, with each one's own value for the log.

use burn::tensor::Tensor;

use super::fit::{Metrics, scalar};

#[derive(Default)]
pub struct Tally {
    weighted: Vec<Tensor<1>>,
    pub metrics: Metrics,
}

impl Tally {
    /// A loss that a batch gives no occasion for may be `None`.
    pub fn add(&mut self, name: &'static str, weight: f64, loss: impl Into<Option<Tensor<1>>>) {
        if let Some(loss) = loss.into() {
            self.metrics.insert(name, scalar(&loss));
            self.weighted.push(loss * weight);
        }
    }

    pub fn total(self) -> (Tensor<1>, Metrics) {
        (Tensor::cat(self.weighted, 0).sum(), self.metrics)
    }
}
