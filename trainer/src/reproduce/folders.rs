//! Where each run of a grid keeps its files.

use std::path::{Path, PathBuf};

use super::grid::Cell;
use crate::{
    error::{InFile, Result},
    files,
    train::{SCORES_FILE, TaskScores},
};

pub fn run_folder(out: &Path, cell: &Cell, seed: u64) -> PathBuf {
    out.join(&cell.name).join(format!("seed-{seed}"))
}

/// The scores of a run, if it has finished.
pub fn scores(out: &Path, cell: &Cell, seed: u64) -> Result<Option<TaskScores>> {
    let path = run_folder(out, cell, seed).join(SCORES_FILE);
    path.exists().then(|| serde_json::from_str(&files::read_text(&path)?).in_file(&path)).transpose()
}
