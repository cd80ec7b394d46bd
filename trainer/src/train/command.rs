//! The options of `polyaspect train`, and its claim on the output folder.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use super::{
    pipeline::{EarlyStage, GridCache, train_early_stage, train_model, train_task},
    run::{MODEL_FILE, Run, SCORES_FILE, existing_checkpoint},
};
use crate::{
    backend::Backend,
    error::{InFile, Result},
    files,
    recipe::{Locations, Recipe, Task},
};

/// The options of `polyaspect train`.
#[derive(Clone, Debug, clap::Args)]
pub struct TrainOptions {
    /// The recipe, a TOML file
    pub recipe: PathBuf,
    /// The folder for the model, the checkpoints and the logs
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// The folder that holds the recipe's corpora
    #[arg(long, value_name = "DIR", default_value = "data")]
    pub data_dir: PathBuf,
    /// Where to compute
    #[arg(long, value_enum, default_value_t)]
    pub backend: Backend,
    /// Replaces the recipe's seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Continues the run in the output folder from its last checkpoint
    #[arg(long)]
    pub resume: bool,
    /// Trains this stage and stops; --resume then trains the rest
    #[arg(long, value_enum, value_name = "STAGE")]
    pub only: Option<EarlyStage>,
}

/// Trains by a recipe. Returns the path of the model file or, for a run of one task, of its scores.
pub fn train(options: &TrainOptions) -> Result<PathBuf> {
    let mut recipe = Recipe::read(&options.recipe)?;
    recipe.seed = options.seed.unwrap_or(recipe.seed);
    let locations = Locations::new(&options.recipe, &options.data_dir);
    let run = Run::new(recipe, locations, options.out.clone(), options.backend.device()?)?;
    let _lock = claim_folder(&options.out, options.resume)?;

    if let Some(stage) = options.only {
        train_early_stage(&run, stage)?;
        return Ok(run.out);
    }
    if run.recipe.task == Task::All {
        let path = options.out.join(MODEL_FILE);
        files::write_bytes(&path, &train_model(&run)?.to_bytes())?;
        Ok(path)
    } else {
        let path = options.out.join(SCORES_FILE);
        files::write_json(&path, &train_task(&run, &mut GridCache::default())?)?;
        Ok(path)
    }
}

/// Locks the output folder against other runs, until the returned file is dropped.
fn claim_folder(out: &Path, resume: bool) -> Result<File> {
    fs::create_dir_all(out).in_file(out)?;
    let lock = File::create(out.join(".lock")).in_file(out)?;
    lock.try_lock().map_err(|error| format!("another run is using this folder ({error})")).in_file(out)?;
    let has_checkpoint = existing_checkpoint(out).is_some();
    if has_checkpoint && !resume {
        return Err("it holds a run already: continue it with --resume, or choose another --out")
            .in_file(out);
    }
    if !has_checkpoint && out.join(MODEL_FILE).exists() {
        return Err("it holds a model and no checkpoint: choose another --out").in_file(out);
    }
    Ok(lock)
}
