//! A recipe: everything that decides a training run. `docs/training.md` lists the settings.

mod data;
mod locations;
mod rules;
mod sections;
mod whole;

pub use data::*;
pub use locations::{BUILT_IN, Locations, is_model_file};
pub use sections::*;
pub use whole::Recipe;
