//! All that a stage needs to go on, in one file that is replaced atomically.

use std::{collections::BTreeMap, path::Path};

use burn::module::Module;
use polyaspect_model::{
    optimiser::Optimiser,
    storage::{Archive, Array, Format, Weights, load_weights, weights_of},
    text::RULES_EDITION,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::identity::{Identity, check_unchanged};
use crate::{
    error::{InFile, Result},
    files,
    train::run::ADDITIONS_ARE_NAMED,
};

const FORMAT: Format = Format { name: "polyaspect checkpoint", version: 1 };
/// The prefix of the weights that scored best.
const BEST: &str = "best.";
/// The prefix of the weights after the last step.
const CURRENT: &str = "current.";
const TEXT_RULES: &str = "text_rules";

/// How far a stage has come.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress<State> {
    /// The number of steps taken.
    pub step: usize,
    pub state: State,
    pub best_score: Option<f64>,
    /// The lines of the log so far.
    pub log: Vec<String>,
}

pub struct Checkpoint<State> {
    identity: Identity,
    pub progress: Progress<State>,
    pub optimiser: Optimiser,
    /// The weights that got the best score.
    pub best: BTreeMap<String, Array>,
    /// Whether the stage was over when it was read, in which case it has only its best weights.
    pub is_finished: bool,
}

impl<State: Default + Serialize + DeserializeOwned> Checkpoint<State> {
    /// Reads the checkpoint and its weights, or starts afresh where there is none.
    pub fn open<M: Module>(path: &Path, identity: Identity, network: M) -> Result<(Self, M)> {
        if !path.exists() {
            let fresh = Self {
                identity,
                progress: Progress::default(),
                optimiser: Optimiser::default(),
                best: BTreeMap::new(),
                is_finished: false,
            };
            return Ok((fresh, network));
        }
        let mut archive = Archive::from_bytes(&files::read(path)?, FORMAT).in_file(path)?;
        let stored = archive.take_json("identity").in_file(path)?;
        // A checkpoint that names no edition has the first.
        let has_our_rules = archive.take_json(TEXT_RULES).is_ok_and(|edition: u32| edition == RULES_EDITION);
        check_unchanged(stored, &identity, has_our_rules).in_file(path)?;
        Self::restore(archive, identity, network).in_file(path)
    }

    fn restore<M: Module>(
        mut archive: Archive,
        identity: Identity,
        mut network: M,
    ) -> polyaspect_model::Result<(Self, M)> {
        let optimiser = Optimiser::restore(&mut archive, &network.devices()[0].clone().inner())?;
        let is_finished = !archive.arrays.keys().any(|name| name.starts_with(CURRENT));
        if !is_finished {
            network = load_weights(network, Weights::Trained, |name| {
                archive.take_array(&format!("{CURRENT}{name}"))
            })?;
        }
        let progress = archive.take_json("progress")?;
        let best = archive
            .arrays
            .into_iter()
            .filter_map(|(name, array)| Some((name.strip_prefix(BEST)?.into(), array)))
            .collect();
        Ok((Self { identity, progress, optimiser, best, is_finished }, network))
    }

    /// `unfinished` is the network of a stage that goes on. A finished stage keeps only its best weights.
    pub fn write<M: Module>(
        &self,
        path: &Path,
        unfinished: Option<&M>,
        has_earlier_defaults: bool,
    ) -> Result<()> {
        let mut archive = Archive::default();
        if !has_earlier_defaults {
            archive.set_json(ADDITIONS_ARE_NAMED, &true);
        }
        archive.set_json("identity", &self.identity);
        archive.set_json(TEXT_RULES, &RULES_EDITION);
        archive.set_json("progress", &self.progress);
        archive.arrays.extend(self.best.iter().map(|(name, array)| (format!("{BEST}{name}"), array.clone())));
        match unfinished {
            Some(network) => {
                archive.arrays.extend(
                    weights_of(network, Weights::Trained)
                        .into_iter()
                        .map(|(name, array)| (format!("{CURRENT}{name}"), array)),
                );
                self.optimiser.store(&mut archive);
            }
            None => Optimiser::default().store(&mut archive),
        }
        files::write_bytes(path, &archive.into_bytes(FORMAT))
    }

    /// The network with the best weights in it.
    pub fn into_best<M: Module>(self, path: &Path, network: M) -> Result<M> {
        let mut best = Archive { arrays: self.best, ..Archive::default() };
        load_weights(network, Weights::Trained, |name| best.take_array(name)).in_file(path)
    }
}
