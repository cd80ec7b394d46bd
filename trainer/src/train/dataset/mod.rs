//! The labels joined to their translations, and the unlabelled text, each split for development.

mod drawing;
mod hold_out;
mod inventory;
mod leaks;
mod parallel;
mod sentence;
mod split;

pub use drawing::Epochs;
pub use inventory::Inventory;
pub use parallel::keep_two_way;
pub use sentence::{Subject, TrainingSentence};
pub use split::Dataset;
