//! Prepares a batch for `step.rs`: draws its sentences, encodes them, and lines up their labels.

mod encoded;
mod sentences;
mod whole_model;

pub use encoded::EncodedBatch;
pub use sentences::{Batch, TrainingData};
