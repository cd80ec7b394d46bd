//! RTCLD (Wu et al. 2021) judges the polarity of a given aspect from the words that RATS keeps. It
//! learns from translated sentences, under an English teacher.
//!
//! Start with `objective.rs`, which is the paper's loss. Then `rats.rs` is the policy of section 3.1,
//! `classifier.rs` is the target classifier of section 3.2, and `student.rs` puts the two together.
//! The reward of equation (2) needs no tensors, so it is in [`polyaspect_core::rtcld`].

mod batch;
mod classifier;
mod objective;
mod rats;
mod schedule;
mod student;
mod teacher;
#[cfg(test)]
pub(crate) mod tests;

pub use batch::{AspectBatch, PolarityBatch, Target};
pub use classifier::{Classifier, ClassifierInput, read_logits};
pub use objective::{Episodes, Objective, StudentLosses};
pub use rats::{Mask, Rats};
pub use schedule::{Phase, Schedule, WarmUp};
pub use student::{PaperStudent, Prediction, Student};
pub use teacher::Teacher;
