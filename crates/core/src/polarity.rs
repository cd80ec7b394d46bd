//! The three polarities, and a classifier's scores for them.

use serde::{Deserialize, Serialize};

/// How the writer feels about an aspect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Polarity {
    /// The writer praises the aspect.
    Positive,
    /// The writer complains about the aspect.
    Negative,
    /// The writer does neither, or does so only mildly.
    Neutral,
}

impl Polarity {
    /// The classes, in the order of every [`Logits`].
    pub const ALL: [Polarity; 3] = [Self::Positive, Self::Negative, Self::Neutral];

    /// The name in JSON and in corpora.
    pub fn name(self) -> &'static str {
        match self {
            Self::Positive => "positive",
            Self::Negative => "negative",
            Self::Neutral => "neutral",
        }
    }
}

/// A classifier's raw scores, in the order of [`Polarity::ALL`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Logits(pub [f32; 3]);

impl Logits {
    /// RTCLD's equation (5): the softmax at a temperature, which is 1 in ordinary use.
    pub fn softened(self, temperature: f32) -> Probabilities {
        let largest = self.0.into_iter().fold(f32::MIN, f32::max);
        let scaled = self.0.map(|logit| (logit - largest) / temperature);
        // The exponential is taken in f64, because in f32 its last bit differs between platforms.
        Probabilities::normalised(scaled.map(|logit| f64::from(logit).exp() as f32))
    }
}

/// A distribution over the polarities.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probabilities {
    /// The probability of [`Polarity::Positive`].
    pub positive: f32,
    /// The probability of [`Polarity::Negative`].
    pub negative: f32,
    /// The probability of [`Polarity::Neutral`].
    pub neutral: f32,
}

impl Probabilities {
    /// Scales weights, given in the order of [`Polarity::ALL`], to sum to one.
    pub fn normalised(weights: [f32; 3]) -> Self {
        let total: f32 = weights.iter().sum();
        let [positive, negative, neutral] = weights.map(|weight| weight / total);
        Self { positive, negative, neutral }
    }

    /// The probability of one polarity.
    pub fn of(self, polarity: Polarity) -> f32 {
        [self.positive, self.negative, self.neutral][polarity as usize]
    }

    /// The most probable polarity. A tie goes to the one that is first in [`Polarity::ALL`].
    pub fn best(self) -> Polarity {
        let likelier = |best, next| if self.of(next) > self.of(best) { next } else { best };
        Polarity::ALL.into_iter().fold(Polarity::Positive, likelier)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn temperature_takes_a_root_of_the_odds() {
        let logits = Logits([16f32.ln(), 0.0, 0.0]);
        assert!((logits.softened(1.0).positive - 16.0 / 18.0).abs() < 1e-6);
        assert!((logits.softened(4.0).positive - 0.5).abs() < 1e-6);
        assert_eq!(Logits([-900.0, 900.0, 0.0]).softened(1.0).best(), Polarity::Negative);
    }
}
