//! The labeller, which is our addition: a student with a larger encoder. It learns from the labels
//! alone, and then labels the terms of the translations and the native text of the target languages.
//! A recipe may also make it RTCLD's teacher.
//!
//! `question.rs` says what it is asked, `pseudo_labels.rs` what it answers, and `answers.rs` how that is
//! stored. `gaps.rs` and `teaching.rs` put the answers into the student's samples.

mod answers;
mod gaps;
mod labelling;
mod pseudo_labels;
mod question;
mod teaching;

pub use labelling::label;
