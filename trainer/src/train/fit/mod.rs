//! The training loop that all stages share, with its checkpoints and its log.

mod checkpoint;
mod curves;
mod identity;
mod progress;
mod shards;
mod stage;
mod training_loop;

pub use identity::{ENCODER_WEIGHTS, Identity};
pub use stage::{Check, Plan, Stage, StepContext};
pub use training_loop::fit;
