//! The worker for the CPU, with relaxed SIMD.

pub use polyaspect_worker::Analyzer;
