//! The views. There is a component for each stage of the model, and one for each thing that a visitor can do.

mod answer;
mod distillation;
mod files;
mod focus;
mod form;
mod lab;
mod rats;
mod rewards;
mod section;
mod share;
mod status;
mod tan;
mod tan_exercise;
mod tour;

pub use answer::Answer;
pub use distillation::Distillation;
pub use files::Files;
pub use form::review_form;
pub use lab::Lab;
pub use rats::Rats;
pub use status::status_line;
pub use tan::Tan;
pub use tour::Tour;
