//! TAN (Wang and Pan 2018) finds aspect terms by a sequence of actions on three stacks.
//!
//! Start with `objective.rs`, which is the paper's loss. Then `network.rs` is figure 1,
//! `partial_trees.rs` is equation (8), and `decoding.rs` runs the trained network. The transition
//! system of section 4.1 needs no tensors, so it is in [`polyaspect_core::tan`].
//!
//! The word vectors are the multilingual encoder's states, in place of the paper's bilingual
//! embeddings. The language discriminator is [`crate::adversary`], which RTCLD uses too.

mod bio;
mod decoding;
mod design;
mod network;
mod objective;
mod partial_trees;
mod stacks;
mod tagger;
#[cfg(test)]
mod tests;

pub use bio::BioTagger;
pub use decoding::{FoundTerm, found_terms};
pub use design::{Auxiliary, TanDesign, Trees};
pub use network::Tan;
pub use objective::{Objective, TermBatch};
pub use polyaspect_core::tan::{Action, ActionProbabilities, Configuration, oracle};
pub use tagger::{Predictions, Tagger, TaggerOutput, TermLabels};
