//! A dependency parser on the encoder, which gives TAN its trees (section 4.3).
//!
//! The paper parses its corpus beforehand with a separate tool. Ours reads the encoder's frozen
//! layers, so its trees also stay as they are while TAN trains, and nothing else has to be installed.

mod eisner;
mod network;
mod relation;

pub use network::{Parser, ParserConfig};
pub use relation::{Arc, Relation, Tree};
