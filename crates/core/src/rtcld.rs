//! The part of RTCLD that needs no network: equations (2) and (6) for one example, in plain numbers,
//! so that a view can follow a slider. Training uses [`reward`] too, and a test compares [`LossTerm`]
//! with the tensors of the model crate's `rtcld::objective`.

use crate::polarity::{Logits, Polarity};

/// One of the two terms of the student's loss, equation (6).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LossTerm {
    /// The value of the term.
    pub value: f32,
    /// Its negative gradient. It says how strongly the term pushes each of the student's logits up.
    pub negative_gradient: [f32; 3],
}

impl LossTerm {
    /// The cross-entropy against a label.
    pub fn task(student: Logits, label: Polarity) -> Self {
        let one_hot = Polarity::ALL.map(|polarity| f32::from(polarity == label));
        Self::divergence(one_hot, student, 1.0)
    }

    /// T² times the KL divergence between the teacher and the student, both softened at temperature T.
    pub fn distillation(student: Logits, teacher: Logits, temperature: f32) -> Self {
        let soft_labels = Polarity::ALL.map(|polarity| teacher.softened(temperature).of(polarity));
        Self::divergence(soft_labels, student, temperature)
    }

    /// T² times KL(target ‖ student). For a one-hot target at T = 1, this is the cross-entropy.
    fn divergence(target: [f32; 3], student: Logits, temperature: f32) -> Self {
        let softened = student.softened(temperature);
        let predicted = Polarity::ALL.map(|polarity| softened.of(polarity).max(f32::MIN_POSITIVE));
        let divergence: f32 = (0..3)
            .filter(|&class| target[class] > 0.0)
            .map(|class| target[class] * (target[class] / predicted[class]).ln())
            .sum();
        Self {
            value: temperature.powi(2) * divergence.max(0.0),
            negative_gradient: [0, 1, 2].map(|class| temperature * (target[class] - predicted[class])),
        }
    }
}

/// Equation (2): a mask is rewarded for a low loss of the student, and penalised by `gamma` times the
/// share of the words that it keeps.
pub fn reward(student_loss: f32, keep_rate: f32, gamma: f32) -> f32 {
    -student_loss - gamma * keep_rate
}
