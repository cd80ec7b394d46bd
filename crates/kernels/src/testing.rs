//! Helpers for the tests. A *level* is a set of SIMD instructions, such as AVX2.

use std::cell::Cell;

use fearless_simd::Level;

thread_local! {
    static LEVEL: Cell<Level> = Cell::new(Level::new());
}

/// The level that the kernels use in this test's thread.
pub fn level() -> Level {
    LEVEL.get()
}

/// Runs a kernel on every level that this processor has, asserts that the results are equal, and returns one.
#[track_caller]
pub fn on_every_level(kernel: impl Fn() -> Vec<f32>) -> Vec<f32> {
    let best = kernel();
    #[cfg(target_arch = "x86_64")]
    let lower = [level().as_avx2().map(Level::Avx2), level().as_sse4_2().map(Level::Sse4_2)];
    #[cfg(not(target_arch = "x86_64"))]
    let lower = [None];
    for level in lower.into_iter().flatten().chain([Level::baseline()]) {
        LEVEL.set(level);
        assert_eq!(kernel(), best, "{level:?}");
    }
    LEVEL.set(Level::new());
    best
}

/// Values between `-scale` and `scale`, seeded by the arguments.
pub fn random(count: usize, scale: f32) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(count as u64 ^ u64::from(scale.to_bits()));
    (0..count).map(|_| (2.0 * random.f32() - 1.0) * scale).collect()
}

#[track_caller]
pub fn assert_near(found: &[f32], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (&found, expected) in found.iter().zip(expected) {
        assert!((f64::from(found) - expected).abs() <= tolerance, "{found} against {expected}");
    }
}
