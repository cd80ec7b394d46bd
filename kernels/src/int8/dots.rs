//! The integer product on relaxed SIMD, which no library uses, and on AVX-512, where `rten-gemm`
//! is slower because it copies the left factor first.

use super::Kernel;
use crate::tiles::Tiles;

pub(super) struct Dots(Tiles);

impl Dots {
    /// `steps` is `[outputs, depth]`. `None` if the processor lacks the instruction.
    pub fn new(steps: &[i8], depth: usize) -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        is_x86_feature_detected!("avx512vnni").then_some(())?;
        Some(Self(Tiles::from_columns(bytemuck::cast_slice(steps), depth / 4)))
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512vnni")]
    unsafe fn run(&self, steps: &[[u8; 4]], sums: &mut [i32]) {
        use std::arch::x86_64::{_mm512_dpbusd_epi32, _mm512_set1_epi32};
        self.0.multiply(steps, sums, |sums, steps, weights| {
            _mm512_dpbusd_epi32(sums, _mm512_set1_epi32(steps), weights)
        });
    }

    #[cfg(target_arch = "wasm32")]
    #[target_feature(enable = "relaxed-simd")]
    unsafe fn run(&self, steps: &[[u8; 4]], sums: &mut [i32]) {
        use std::arch::wasm32::{i32x4_relaxed_dot_i8x16_i7x16_add, i32x4_splat};
        self.0.multiply(steps, sums, |sums, steps, weights| {
            i32x4_relaxed_dot_i8x16_i7x16_add(weights, i32x4_splat(steps), sums)
        });
    }
}

impl Kernel for Dots {
    fn multiply(&self, steps: &[u8], sums: &mut [i32]) {
        // SAFETY: `new` found the instruction. A browser without it refuses the whole module.
        unsafe { self.run(steps.as_chunks().0, sums) }
    }
}
