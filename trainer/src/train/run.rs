//! What every stage of a run shares: its recipe, its data, its device and its folder.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use burn::tensor::Device;
use polyaspect_model::storage::read_metadata;
use serde::Serialize;

use super::dataset::Dataset;
use crate::{
    error::{InFile, Result},
    files,
    recipe::{Locations, Recipe},
};

pub const MODEL_FILE: &str = "model.safetensors";
pub const SCORES_FILE: &str = "scores.json";
/// The folder of the labeller's run, inside the student's.
pub const LABELLER_FOLDER: &str = "labeller";
/// The stages that have a checkpoint and a log, in their order.
pub const STAGES: [&str; 3] = ["parser", "teacher", "student"];
/// A checkpoint has this key in its metadata if its recipe had to name each of our additions to get it.
pub const ADDITIONS_ARE_NAMED: &str = "additions_are_named";

/// One run of a recipe.
pub struct Run {
    pub recipe: Recipe,
    /// The parser and the teacher keep the recipe's seed, so that students of any seed can share them.
    pub student_seed: u64,
    pub locations: Locations,
    pub dataset: Dataset,
    pub out: PathBuf,
    /// Where the runs of a grid leave their parsers, teachers and frozen states for each other.
    pub shared: Option<PathBuf>,
    /// The device, with autodiff.
    pub device: Device,
    /// Whether the run began under a release whose recipes had some additions without naming them.
    pub has_earlier_defaults: bool,
}

impl Run {
    /// Reads the recipe's corpora. A run that is under way in `out` keeps the defaults with which it began.
    pub fn new(mut recipe: Recipe, locations: Locations, out: PathBuf, device: Device) -> Result<Self> {
        let mut has_earlier_defaults = false;
        if let Some(path) = existing_checkpoint(&out) {
            let metadata = read_metadata(File::open(&path).in_file(&path)?).in_file(&path)?;
            has_earlier_defaults = !metadata.contains_key(ADDITIONS_ARE_NAMED);
        }
        if has_earlier_defaults {
            recipe.apply_earlier_defaults();
        }
        Ok(Self {
            dataset: Dataset::read(&recipe, &locations)?,
            student_seed: recipe.seed,
            recipe,
            locations,
            out,
            shared: None,
            device: device.autodiff(),
            has_earlier_defaults,
        })
    }

    /// The folder for the work of this kind and identity, if the run shares its work with others.
    pub fn shared_folder(&self, kind: &str, identity: &impl Serialize) -> Result<Option<PathBuf>> {
        let Some(shared) = &self.shared else { return Ok(None) };
        let folder = shared.join(format!("{kind}-{}", &files::digest(identity)[..12]));
        fs::create_dir_all(&folder).in_file(&folder)?;
        Ok(Some(folder))
    }
}

pub fn checkpoint_path(out: &Path, stage: &str) -> PathBuf {
    out.join(format!("{stage}.checkpoint.safetensors"))
}

pub fn log_path(out: &Path, stage: &str) -> PathBuf {
    out.join(format!("{stage}.metrics.jsonl"))
}

/// A checkpoint of any stage, if a run has begun in this folder.
pub fn existing_checkpoint(out: &Path) -> Option<PathBuf> {
    let of_labeller = checkpoint_path(&out.join(LABELLER_FOLDER), "student");
    STAGES.iter().map(|stage| checkpoint_path(out, stage)).chain([of_labeller]).find(|path| path.exists())
}
