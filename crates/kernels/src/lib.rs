//! The CPU kernels behind the model's Burn operations. They work on slices that hold matrices in row order.
//!
//! **At inference, every processor and browser gets the same bits.** Rounding to int8 turns a difference
//! in the last bit into one in the second decimal, so the page and the command would otherwise disagree.
//! Three rules keep the bits equal:
//!
//! - No kernel fuses a multiplication with an addition.
//! - Sums go through 16 lanes, whatever the width of the hardware's vectors.
//! - A row's result never depends on another row.
//!
//! No library of f32 kernels promises this. `fearless_simd` chooses the instructions at run time.

pub mod activation;
pub mod adamw;
pub mod attention;
#[cfg(target_arch = "x86_64")]
pub mod bf16;
pub mod int8;
mod lanes;
pub mod norm;
pub mod product;
#[cfg(test)]
mod testing;
#[cfg(any(target_arch = "x86_64", all(target_arch = "wasm32", feature = "relaxed-simd")))]
mod tiles;
