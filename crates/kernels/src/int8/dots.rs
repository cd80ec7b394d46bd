//! The integer product with an instruction that adds four products of bytes at once. WebAssembly's
//! relaxed SIMD has one, which no library uses. AVX-512 VNNI has one too, and there `rten-gemm` is slower
//! because it copies the left factor first.

use super::kernel::Kernel;
use crate::tiles::{Tiles, Word};

pub(super) struct Dots(Tiles);

impl Dots {
    /// `weights` is `[outputs, depth]`. Returns `None` if the processor lacks the instruction.
    pub fn new(weights: &[i8], depth: usize) -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if !is_x86_feature_detected!("avx512vnni") {
            return None;
        }
        Some(Self(Tiles::from_columns(bytemuck::cast_slice(weights), depth / 4)))
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512vnni")]
    unsafe fn run(&self, quantised: &[Word], sums: &mut [i32]) {
        use std::arch::x86_64::{_mm512_dpbusd_epi32, _mm512_set1_epi32};
        self.0.multiply(quantised, sums, |sums, word, weights| {
            _mm512_dpbusd_epi32(sums, _mm512_set1_epi32(word), weights)
        });
    }

    #[cfg(target_arch = "wasm32")]
    #[target_feature(enable = "relaxed-simd")]
    unsafe fn run(&self, quantised: &[Word], sums: &mut [i32]) {
        use std::arch::wasm32::{i32x4_relaxed_dot_i8x16_i7x16_add, i32x4_splat};
        self.0.multiply(quantised, sums, |sums, word, weights| {
            i32x4_relaxed_dot_i8x16_i7x16_add(weights, i32x4_splat(word), sums)
        });
    }
}

impl Kernel for Dots {
    fn multiply(&self, quantised: &[u8], sums: &mut [i32]) {
        // SAFETY: `new` found the instruction. A browser without it refuses the whole module.
        unsafe { self.run(quantised.as_chunks().0, sums) }
    }
}
