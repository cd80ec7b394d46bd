//! A loss as a weighted sum of named terms, so that a training log can show each term.

use std::collections::BTreeMap;

use burn::tensor::Tensor;

use crate::packed::values;

/// Named figures for a training log.
pub type Metrics = BTreeMap<&'static str, f64>;

struct Term {
    name: &'static str,
    weight: f64,
    value: Tensor<1>,
}

/// A weighted sum of terms, with some figures that describe them.
#[derive(Default)]
pub struct Loss {
    terms: Vec<Term>,
    figures: Metrics,
}

impl Loss {
    /// Adds `weight` times a term.
    pub fn add(&mut self, name: &'static str, weight: f64, value: Tensor<1>) {
        self.terms.push(Term { name, weight, value });
    }

    /// Adds `weight` times another loss, term by term.
    pub fn include(&mut self, weight: f64, other: Loss) {
        for term in other.terms {
            self.add(term.name, weight * term.weight, term.value);
        }
        self.figures.extend(other.figures);
    }

    /// Keeps a figure for the log that is no part of the sum, such as an accuracy.
    pub fn record(&mut self, name: &'static str, figure: f64) {
        self.figures.insert(name, figure);
    }

    /// The sum that training minimises.
    ///
    /// # Panics
    ///
    /// If there are no terms.
    pub fn total(&self) -> Tensor<1> {
        Tensor::cat(self.terms.iter().map(|term| term.value.clone() * term.weight).collect(), 0).sum()
    }

    /// Each term before its weight, the sum under the name `loss`, and the recorded figures.
    pub fn metrics(&self) -> Metrics {
        let names = self.terms.iter().map(|term| term.name).chain(["loss"]);
        let tensors = self.terms.iter().map(|term| term.value.clone()).chain([self.total()]);
        // They are read together, because each read waits for the device.
        let numbers = values(Tensor::cat(tensors.collect(), 0));
        names.zip(numbers.into_iter().map(f64::from)).chain(self.figures.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;

    use super::*;

    #[test]
    fn the_weights_of_an_included_loss_multiply() {
        let scalar = |value: f32| Tensor::from_floats([value], &Device::flex());
        let mut inner = Loss::default();
        inner.add("inner", 3.0, scalar(2.0));
        inner.record("accuracy", 50.0);
        let mut outer = Loss::default();
        outer.add("outer", 0.5, scalar(1.0));
        outer.include(10.0, inner);
        let expected = [("accuracy", 50.0), ("inner", 2.0), ("loss", 60.5), ("outer", 1.0)];
        assert_eq!(outer.metrics(), expected.into());
    }
}
