//! The multilingual encoder: BERT or XLM-R, which differ only in how their checkpoints are laid out.

mod batches;
mod hidden_states;
mod network;
mod pretrained;
mod pruning;
mod vocabulary;

pub use batches::in_batches;
pub(crate) use batches::{batches_by_length, in_order};
pub use hidden_states::HiddenStates;
pub use network::{Encoder, EncoderConfig, word_states};
pub use pretrained::Pretrained;
pub use vocabulary::{Pieces, Vocabulary};
