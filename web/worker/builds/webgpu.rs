//! The worker whose encoder runs on WebGPU.

pub use polyaspect_worker::Analyzer;
