//! What we add to the two papers' networks. Each addition wraps a paper's part and leaves it as it is.
//!
//! The additions that only change the training data, such as the labeller and joined sentences, are in
//! the trainer.

mod blind_reward;
mod calibration;
mod coherence;
mod conventions;
mod detector;
mod guidance;
mod rereading_reward;
mod thresholds;

pub use blind_reward::BlindReward;
pub use calibration::Calibration;
pub(crate) use coherence::{JudgedTerms, Spelling};
pub use conventions::Conventions;
pub use detector::{DetectionLabel, Detector, pool_close_categories};
pub use guidance::GuidedStudent;
pub use rereading_reward::RereadingReward;
pub(crate) use thresholds::score_against;
pub use thresholds::{Detections, LOWEST_THRESHOLD, best_threshold};
