//! The encoder that a stage starts from, and the states that come out of its frozen layers.

mod encoder;
mod starting_model;

pub use encoder::{FrozenEncoder, UNPOISONED};
