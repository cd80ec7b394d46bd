//! Weights outside a network: arrays, their int8 form, and the safetensors files that hold them.
//! `docs/model-file.md` describes the format.

mod archive;
mod array;
mod few_bits;
mod weights;

pub use archive::{Archive, Format, read_metadata, stated_length};
pub use array::Array;
pub use few_bits::FEW_BITS;
pub use weights::{ParamFunction, Weights, load_weights, map_params, weights_of};
pub(crate) use weights::{in_int8, load_weights_for};
