//! The last stage: the student learns from the labels, their translations and unlabelled text.
//!
//! Start with `step.rs`, which is one training step from top to bottom.

mod batch;
mod export;
mod network;
mod questions;
mod scoring;
mod setup;
mod stage;
mod step;
mod thresholds;

pub use export::export;
pub use scoring::{development_scores, score};
pub use setup::StudentSetup;
pub use stage::train_student;
