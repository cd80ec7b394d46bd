//! A linear layer in int8.
//!
//! To *quantise* a number is to replace it with a small integer, which a scale turns back into roughly
//! that number. The weights are stored as quantised values, and the input is quantised when it arrives.
//!
//! Each row of the input has a separate scale, so it does not matter what else is in a batch. The input
//! gets only 7 bits: on 0 to 127, AVX2's product cannot saturate and relaxed SIMD's product is exact. So
//! every kernel gives the same integer sums.

#[cfg(any(target_arch = "x86_64", all(target_arch = "wasm32", feature = "relaxed-simd")))]
mod dots;
mod kernel;
mod library;
mod matrix;
#[cfg(any(target_arch = "x86_64", all(target_arch = "wasm32", feature = "relaxed-simd")))]
mod narrow;
mod quantisation;
mod rotation;

pub use matrix::Int8Matrix;
pub use quantisation::quantise_weights;
