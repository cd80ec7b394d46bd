//! The whole model, which puts the two papers' networks and our additions on one encoder.

mod file;
mod heads;
mod network;
mod trained;

pub use file::MODEL_FORMAT;
pub use heads::{Heads, HeadsConfig};
pub use network::{ModelConfig, Network};
pub use trained::{Model, Provenance};
