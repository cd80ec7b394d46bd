//! Calibration (Guo et al. 2017): whether a confidence is right as often as it says, and the temperature
//! that makes it so.

use polyaspect_core::analysis::{Logits, Polarity, Probabilities};
use serde::{Serialize, Serializer};

/// Confidences are grouped in this many bins of equal width.
const BINS: usize = 10;

/// Some answers, each with its label.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Calibration(Vec<(Option<Polarity>, Probabilities)>);

impl Calibration {
    pub(crate) fn add(&mut self, gold: Option<Polarity>, answer: Probabilities) {
        self.0.push((gold, answer));
    }

    /// The expected calibration error: the mean distance, over the answers, between the confidence
    /// and the accuracy of their bin.
    pub fn error(&self) -> f64 {
        let mut gaps = [0.0; BINS];
        for &(gold, answer) in &self.0 {
            let confidence = f64::from(answer.of(answer.best()));
            let bin = ((confidence * BINS as f64) as usize).min(BINS - 1);
            gaps[bin] += confidence - f64::from(gold == Some(answer.best()));
        }
        gaps.map(f64::abs).iter().sum::<f64>() / self.0.len().max(1) as f64
    }

    /// The temperature, from 0.5 to 5, by which to divide the answers' logits so that the labels are likeliest.
    pub fn best_temperature(&self) -> f32 {
        let loss = |temperature: f32| -> f32 {
            let softened = |answer: Probabilities| {
                Logits(Polarity::ALL.map(|polarity| answer.of(polarity).max(1e-30).ln()))
                    .softened(temperature)
            };
            self.0.iter().filter_map(|&(gold, answer)| Some(-softened(answer).of(gold?).ln())).sum()
        };
        let candidates = (10..=100u8).map(|twentieths| f32::from(twentieths) / 20.0);
        candidates.min_by(|&a, &b| loss(a).total_cmp(&loss(b))).expect("there are candidates")
    }
}

impl Serialize for Calibration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("error", self.error())])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odds_of_9_that_hold_3_times_in_4_need_a_temperature_of_2() {
        let mut calibration = Calibration::default();
        for gold in [Polarity::Positive, Polarity::Positive, Polarity::Positive, Polarity::Negative] {
            calibration.add(Some(gold), Probabilities::normalised([9.0, 1.0, 0.0]));
        }
        assert!((calibration.error() - 0.15).abs() < 1e-6);
        assert_eq!(calibration.best_temperature(), 2.0);
    }
}
