//! `polyaspect train`: the parser, the English teacher, the labeller and the multilingual student.
//!
//! `pipeline.rs` runs those stages in order. `student/step.rs` is one training step, from drawing the
//! batch to updating the weights, and `fit/` is the loop that repeats a step.

mod augmentation;
mod backbone;
mod command;
mod dataset;
mod fit;
mod frozen;
mod labeller;
mod parser;
mod pipeline;
mod run;
mod sample;
mod student;
mod teacher;

pub use command::{TrainOptions, train};
pub use pipeline::EarlyStage;
pub(crate) use pipeline::{GridCache, TaskScores, train_task};
pub(crate) use run::{Run, SCORES_FILE, checkpoint_path};
