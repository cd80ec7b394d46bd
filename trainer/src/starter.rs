//! `polyaspect init`: the tutorial's files, for a copy that was installed without the repository.

use std::{fs, path::Path};

use crate::{Result, error::InFile, files};

const FILES: [(&str, &str); 3] = [
    ("recipe.toml", include_str!("../../recipes/tutorial/recipe.toml")),
    ("labels.csv", include_str!("../../recipes/tutorial/labels.csv")),
    ("reviews-es.txt", include_str!("../../recipes/tutorial/reviews-es.txt")),
];

/// Writes a recipe and a small corpus into a folder, and replaces nothing.
pub fn init(folder: &Path) -> Result<()> {
    if let Some(path) = FILES.iter().map(|(name, _)| folder.join(name)).find(|path| path.exists()) {
        return Err("it exists already").in_file(&path);
    }
    fs::create_dir_all(folder).in_file(folder)?;
    for (name, contents) in FILES {
        files::write_bytes(&folder.join(name), contents.as_bytes())?;
    }
    Ok(())
}
