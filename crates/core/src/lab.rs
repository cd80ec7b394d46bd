//! The data of the lab, where a learner watches small heads train in the browser. The model crate's `lab`
//! module does the training, and the page draws these values.

use serde::{Deserialize, Serialize};

use crate::trace::Judgement;

/// The settings that a learner can change during training.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hyperparameters {
    /// The penalty of RTCLD's equation (2) for keeping every word.
    pub gamma: f32,
    /// The strength of the discriminator's reversed gradient.
    pub lambda: f32,
}

/// How the heads do on the held-out sentences.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    /// The number of training steps taken so far.
    pub step: usize,
    /// The mean probability with which RATS keeps a word.
    pub keep_rate: f32,
    /// The share of the polarities that are predicted correctly.
    pub accuracy: f32,
    /// The share of the words whose language the discriminator predicts correctly.
    pub discriminator_accuracy: f32,
}

/// A sentence's projected state, as a point in a plot. The two axes are fixed before training starts, and
/// their unit is one standard deviation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Whether the sentence is English. Otherwise it is Spanish.
    pub is_english: bool,
    /// Its coordinate along the direction from one language's mean to the other's.
    pub language: f32,
    /// Its coordinate along the direction in which the sentences varied most, apart from their language.
    pub other: f32,
}

/// The state of the lab after some training steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// The scores on the held-out sentences.
    pub scores: Scores,
    /// The words of one held-out sentence, which serves as the example.
    pub words: Vec<String>,
    /// RATS's mask for each aspect of that sentence.
    pub masks: Vec<Judgement>,
    /// One point for each held-out sentence.
    pub points: Vec<Point>,
}
