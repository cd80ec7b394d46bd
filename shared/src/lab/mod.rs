//! The page's lab: a projection and small heads that train in seconds on the frozen encoder's states,
//! with the same losses as the trainer.

mod corpus;
#[cfg(feature = "training")]
mod training;

pub use corpus::Corpus;
pub use polyaspect_core::lab::{Hyperparameters, Point, Scores, Snapshot};
#[cfg(feature = "training")]
pub use training::Lab;
