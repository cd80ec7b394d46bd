//! Our additions to the training data. Neither paper has them.

mod joining;
mod phrases;
mod variation;

pub use joining::Joiner;
pub use phrases::Phrase;
pub use variation::vary;
