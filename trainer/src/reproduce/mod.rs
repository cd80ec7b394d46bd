//! `polyaspect reproduce`: trains every cell of a grid, and writes its tables and plots.

mod folders;
mod grid;
mod tables;

use std::{
    fs::{self, File},
    path::PathBuf,
    time::Instant,
};

use self::{
    folders::run_folder,
    grid::{Cell, titled_cells},
};
use crate::{
    Backend, Error, Result,
    error::InFile,
    files,
    recipe::Locations,
    train::{GridCache, Run, SCORES_FILE, checkpoint_path, train_task},
};

/// The options of `polyaspect reproduce`.
#[derive(Clone, Debug, clap::Args)]
pub struct ReproduceOptions {
    /// The grid, a TOML file
    #[arg(default_value = "recipes/papers/grid.toml")]
    pub grid: PathBuf,
    /// The folder for the runs; finished ones are kept, and an unfinished one goes on
    #[arg(long, value_name = "DIR", default_value = "runs/papers")]
    pub out: PathBuf,
    /// The folder for the tables and plots [default: the one for the runs]
    #[arg(long, value_name = "DIR")]
    pub docs: Option<PathBuf>,
    /// The folder that holds the corpora
    #[arg(long, value_name = "DIR", default_value = "data")]
    pub data_dir: PathBuf,
    /// Trains only for this table; may be repeated
    #[arg(long, value_name = "NAME")]
    pub table: Vec<String>,
    /// Trains at most this many seeds of each cell; 0 only writes the tables
    #[arg(long, value_name = "N")]
    pub seeds: Option<u64>,
    /// Where to compute
    #[arg(long, value_enum, default_value_t)]
    pub backend: Backend,
}

/// Trains what is missing, and returns the path of the tables.
///
/// Several processes may work on one folder: each passes over a run that another has begun.
pub fn reproduce(options: &ReproduceOptions) -> Result<PathBuf> {
    let tables = grid::read(&options.grid)?;
    let names: Vec<_> = tables.iter().map(|table| table.name.as_str()).collect();
    if let Some(name) = options.table.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(Error::Usage(format!("the grid has no table `{name}`, only {}", names.join(", "))));
    }
    let write_tables = || tables::write(&tables, &options.out, options.docs.as_ref().unwrap_or(&options.out));
    let mut cache = GridCache::default();
    for table in tables.iter().filter(|table| options.table.is_empty() || options.table.contains(&table.name))
    {
        for seed in 1..=table.seeds.min(options.seeds.unwrap_or(u64::MAX)) {
            for (title, cell) in titled_cells(table) {
                if train(cell, seed, &title, options, &mut cache)? {
                    write_tables()?;
                }
            }
        }
    }
    write_tables()
}

/// Trains one run, unless it has finished or another process has it. Returns whether it did.
fn train(
    cell: &Cell,
    seed: u64,
    title: &str,
    options: &ReproduceOptions,
    cache: &mut GridCache,
) -> Result<bool> {
    let out = run_folder(&options.out, cell, seed);
    fs::create_dir_all(&out).in_file(&out)?;
    let lock = File::create(out.join(".lock")).in_file(&out)?;
    if lock.try_lock().is_err() || out.join(SCORES_FILE).exists() {
        return Ok(false);
    }
    eprintln!("== {title}, seed {seed}: {}", out.display());
    let started = Instant::now();
    files::write_bytes(&out.with_file_name("recipe.toml"), cell.settings.to_string().as_bytes())?;
    let locations = Locations::new(&cell.base, &options.data_dir);
    let run = Run {
        student_seed: seed,
        shared: Some(options.out.join("shared")),
        ..Run::new(cell.recipe.clone(), locations, out, options.backend.device()?)?
    };
    let mut scores = train_task(&run, cache)?;
    scores.insert("seconds".into(), started.elapsed().as_secs_f64().round());
    files::write_json(&run.out.join(SCORES_FILE), &scores)?;
    // A grid needs only the scores and the curves, and checkpoints are large.
    fs::remove_file(checkpoint_path(&run.out, "student")).ok();
    Ok(true)
}
