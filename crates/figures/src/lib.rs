//! Draws a figure for each stage of the model, and a report on many reviews.
//!
//! Each drawing is a tree of [`Node`]s that is built from plain data. The page mounts that tree and the
//! command writes it to a file, so both show the same figure. A user's text is always a text node or the
//! value of an attribute, so it can never become markup.

pub mod answer;
mod canvas;
pub mod distillation;
mod format;
pub mod lab;
mod layout;
mod markup;
pub mod rats;
pub mod report;
pub mod summary;
pub mod tan;

pub use canvas::Canvas;
pub use format::{percent, sign, signed};
pub use markup::{Element, Node, element};
