//! The parts of polyaspect that need no tensors: how text is split, what a model's labels are, and
//! the analysis and the trace that it gives.
//!
//! The model crate produces these values, and the page, the figures and the readers of files use
//! them. This crate does not depend on Burn, so the page stays small.

pub mod analysis;
pub mod domain;
pub mod lab;
pub mod labels;
mod polarity;
pub mod question;
pub mod recording;
pub mod rtcld;
mod span;
pub mod tan;
pub mod text;
pub mod trace;
