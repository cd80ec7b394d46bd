//! The worker for the CPU in a browser that lacks relaxed SIMD.

pub use polyaspect_worker::Analyzer;
