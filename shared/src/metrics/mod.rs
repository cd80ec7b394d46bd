//! Scores a model's answers against labels. `docs/model-card.md` states the protocol.

mod answers;
mod attachments;
mod counts;
mod labelled;
mod masks;
mod mistakes;
mod scores;
mod two_way;

pub use answers::{Answer, answers};
pub use attachments::Attachments;
pub use counts::{Matches, Overlaps, Share};
pub use labelled::{Labelled, Opinion};
pub use masks::MaskScores;
pub use mistakes::{Kind, Mistake};
pub use scores::{Accuracy, Scores};
pub use two_way::TwoWay;
