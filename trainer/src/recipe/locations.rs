//! The folders that the paths in a recipe are relative to.

use std::path::{Path, PathBuf};

/// Where the paths in a recipe lead.
#[derive(Clone, Debug)]
pub struct Locations {
    /// The folder of the recipe, for a path that starts with `./` or `../`.
    pub recipe_dir: PathBuf,
    /// The folder of the corpora, for any other.
    pub data_dir: PathBuf,
}

impl Locations {
    /// The locations for the recipe at this path.
    pub fn new(recipe: &Path, data_dir: &Path) -> Self {
        Self { recipe_dir: recipe.parent().unwrap_or(Path::new("")).into(), data_dir: data_dir.into() }
    }

    /// The file that a recipe means.
    pub fn resolve(&self, path: &str) -> PathBuf {
        match path.strip_prefix("./") {
            Some(beside) => self.recipe_dir.join(beside),
            None if path.starts_with("../") => self.recipe_dir.join(path),
            None => self.data_dir.join(path),
        }
    }
}

/// The name of an encoder that stands for the built-in model.
pub const BUILT_IN: &str = "built-in";

/// Whether the name of an encoder is the path of a trained model.
pub fn is_model_file(encoder: &str) -> bool {
    Path::new(encoder).extension().is_some_and(|extension| extension == "safetensors")
}
