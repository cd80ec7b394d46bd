//! Readers of corpora. `docs/labels.md` describes the formats.
//!
//! The reader of each format gives records, and `record.rs` turns those into labels in one way for all.

mod bio;
pub mod check;
mod division;
mod format;
mod labels;
mod locate;
mod nested;
mod record;
mod semeval;
mod sheet;
mod translations;
mod treebank;
mod triplets;

pub use labels::{read_labels, read_text};
pub(crate) use locate::{Place, locate};
pub use record::{CorpusSentence, LabelFile};
pub use translations::{Translation, read_translations};
pub use treebank::{Parsed, is_treebank, read_treebank};
