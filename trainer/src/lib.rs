//! Cross-lingual aspect sentiment analysis: the library behind the `polyaspect` command.
//!
//! ```
//! let model = polyaspect::load_model(None, polyaspect::Backend::Cpu)?;
//! let analysis = polyaspect::analyze(&model, "La paella estaba deliciosa.")?;
//! for term in &analysis.terms {
//!     println!("{}: {}", term.text, term.polarity.name());
//! }
//! # assert_eq!(analysis.terms[0].text, "paella");
//! # Ok::<(), polyaspect::Error>(())
//! ```
//!
//! [`Model::analyze`] takes many texts at once, each as a [`Request`] that may name aspects or ask for
//! the trace. The networks are in [`model`], the crate that the browser runs too.
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `built-in-model` | yes | The model of 38 MB that [`load_model`] opens without a path. |
//! | `gpu` | yes | [`Backend::Wgpu`]. |
//! | `cli` | yes | The command, and the modules behind it: corpora, recipes, training and files of reviews. |
//! | `cuda` | no | [`Backend::Cuda`]. |

mod backend;
#[cfg(feature = "cli")]
pub mod corpus;
#[cfg(feature = "cli")]
mod download;
mod error;
#[cfg(feature = "cli")]
pub mod evaluate;
#[cfg(feature = "cli")]
pub mod explain;
#[cfg(feature = "cli")]
pub mod fetch;
#[cfg(feature = "cli")]
mod files;
#[cfg(feature = "cli")]
mod hub;
#[cfg(feature = "cli")]
mod journal;
mod load;
#[cfg(feature = "cli")]
mod output;
#[cfg(feature = "cli")]
pub mod parity;
#[cfg(feature = "cli")]
mod plot;
#[cfg(feature = "cli")]
pub mod recipe;
#[cfg(feature = "cli")]
pub mod reproduce;
#[cfg(feature = "cli")]
pub mod reviews;
#[cfg(feature = "cli")]
pub mod serve;
#[cfg(feature = "cli")]
pub mod starter;
#[cfg(feature = "cli")]
mod terminal;
#[cfg(feature = "cli")]
pub mod train;
#[cfg(feature = "cli")]
pub mod translate;

pub use backend::Backend;
pub use error::{Error, Result};
pub use load::load_model;
#[cfg(feature = "cli")]
pub use output::spare_model;
pub use polyaspect_model::{self as model, Model, Request, analysis::Analysis};

/// Analyses one text. [`Model::analyze`] takes many at once, and named aspects.
pub fn analyze(model: &Model, text: &str) -> Result<Analysis> {
    Ok(model.analyze(&[Request { text, ..Request::default() }])?.remove(0))
}
