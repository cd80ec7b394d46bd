//! The labeller, which is our addition: a student with a larger encoder. It learns from the labels
//! alone, and then labels the terms of the translations and the native text of the target languages.

mod gaps;
mod labelling;
mod pseudo_labels;

pub use labelling::{add_pseudo_labels, labeller_run};
