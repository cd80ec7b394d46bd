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
//! The networks are in [`model`], the crate that the browser runs too. This crate adds what needs
//! an operating system: corpora, recipes, training, and files of reviews.

mod backend;
pub mod corpus;
mod download;
mod error;
pub mod evaluate;
pub mod explain;
pub mod fetch;
mod files;
mod hub;
mod journal;
mod output;
pub mod parity;
mod plot;
pub mod recipe;
pub mod reproduce;
pub mod reviews;
pub mod serve;
pub mod starter;
pub mod train;
pub mod translate;

use std::path::Path;

pub use backend::Backend;
use error::InFile;
pub use error::{Error, Result};
pub use output::spare_model;
pub use polyaspect_model as model;
use polyaspect_model::{Model, Request, analysis::Analysis};

static BUILT_IN_MODEL: &[u8] = include_bytes!("../../static/model.safetensors");

/// Opens a model file, or else the built-in model.
pub fn load_model(path: Option<&Path>, backend: Backend) -> Result<Model> {
    match path {
        Some(path) => Model::from_bytes(files::read_model(path)?, &backend.device()?).in_file(path),
        None => Ok(Model::from_bytes(BUILT_IN_MODEL, &backend.device()?)?),
    }
}

/// Analyses one text. [`Model::analyze`] takes many at once, and named aspects.
pub fn analyze(model: &Model, text: &str) -> Result<Analysis> {
    Ok(pollster::block_on(model.analyze(&[Request { text, ..Request::default() }]))?.remove(0))
}
