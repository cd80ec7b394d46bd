//! The operations that the networks are written in. Each is a function of Burn tensors with two
//! bodies: Burn's operations, which run anywhere, and a kernel for the CPU.

mod activation;
#[cfg(feature = "training")]
pub mod adamw;
mod attention;
mod dropout;
mod host;
mod linear;
#[cfg(feature = "training")]
pub(crate) mod low_rank;
#[cfg(all(feature = "training", target_arch = "x86_64"))]
mod mixed;
mod norm;
mod products;
#[cfg(test)]
mod testing;

pub(crate) use activation::{Activation::*, activate};
pub(crate) use attention::Sequences;
pub(crate) use dropout::Dropout;
pub use dropout::with_dropout_seed;
pub(crate) use host::is_cpu;
pub(crate) use linear::{Inputs, Int8Weights, Layer};
pub(crate) use norm::Norm;
pub(crate) use products::{matmul, routed_matmul};
