//! The model of polyaspect: every network, loss, decoder and metric, written once for the trainer,
//! the command line and the browser.
//!
//! ```text
//! text -> sentences -> words -> pieces -> encoder (once per sentence)
//!     -> parser -> TAN: OUTPUT / SHIFT / REDUCE  -> aspect terms
//!     -> detector                                -> aspect categories
//!     -> per aspect: RATS mask -> blocks         -> polarity
//! ```
//!
//! [`tan`] is Wang and Pan (2018), *Transition-based Adversarial Network for Cross-lingual Aspect
//! Extraction*. [`rtcld`] is Wu et al. (2021), *Reinforced Transformer with Cross-Lingual
//! Distillation for Cross-Lingual Aspect Sentiment Classification*. Those two modules hold their
//! papers and nothing else. What we add to them is in [`additions`].

pub mod additions;
pub mod adversary;
mod analyze;
pub mod encoder;
mod error;
pub mod lab;
mod levels;
pub mod loss;
pub mod metrics;
pub mod model;
mod ops;
#[cfg(feature = "training")]
pub mod optimiser;
pub mod packed;
pub mod parser;
mod recurrent;
pub mod rtcld;
pub mod storage;
pub mod tan;
#[cfg(test)]
mod testing;
pub mod transformer;

pub use analyze::Request;
pub use error::{Error, Result};
pub use model::Model;
pub use ops::with_dropout_seed;
pub use polyaspect_core::{analysis, domain, labels, recording, text, trace};
