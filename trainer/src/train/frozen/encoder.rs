//! A pretrained encoder, with a cache of what its frozen layers make of each text. Those layers give
//! the same states in every epoch, so they need to read a corpus only once.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::{Path, PathBuf},
    sync::{Arc, RwLock},
};

use burn::module::Module;
use indicatif::ProgressIterator;
use polyaspect_model::{
    encoder::{Encoder, EncoderConfig, HiddenStates, Pieces, Pretrained, Vocabulary, in_batches},
    packed::{Packed, matrix, values},
    storage::{Archive, Array, Format, Weights, weights_of},
    text,
};

use super::starting_model::StartingModel;
use crate::{
    error::{InFile, Result},
    files, hub,
    recipe::Training,
    train::run::Run,
};

/// The cache holds at most this many values, which is 4 GB. Any further texts are read again each time.
const MAX_VALUES: usize = 1 << 30;
/// One file of the cache holds the states of this many texts.
const FILE_TEXTS: usize = 512;
const FORMAT: Format = Format { name: "polyaspect states", version: 1 };
/// Why a cache can be locked.
pub const UNPOISONED: &str = "no thread panics while it fills a cache";

pub struct FrozenEncoder {
    pub config: EncoderConfig,
    pub vocabulary: Arc<Vocabulary>,
    /// The whole encoder as it is before training, with its lowest layers frozen.
    pub encoder: Encoder,
    /// A copy of `encoder` that records no gradients.
    pub without_autodiff: Encoder,
    /// The number of frozen layers.
    pub depth: usize,
    /// The trained model that the encoder came from, if it came from one.
    pub starting_model: Option<StartingModel>,
    /// The states after the frozen layers, by the digest of a text's pieces.
    states: RwLock<HashMap<String, Vec<f32>>>,
    /// Where the states are stored for the other runs of a grid.
    folder: Option<PathBuf>,
}

impl FrozenEncoder {
    /// `prune` turns a published vocabulary into the one to train with. A trained model's stays as it is.
    pub fn load(
        run: &Run,
        training: &Training,
        prune: impl FnOnce(Vocabulary) -> Result<Vocabulary>,
    ) -> Result<Self> {
        let name = &training.encoder;
        let depth = training.frozen_layers;
        let (mut config, encoder, vocabulary, starting_model) = match StartingModel::open(run, name)? {
            Some((model, encoder, vocabulary)) => {
                (model.config.encoder.clone(), encoder, vocabulary, Some(model))
            }
            None => {
                let Pretrained { config, encoder, vocabulary } =
                    hub::load_encoder(name, &run.locations.resolve(name), &run.device)?;
                (config, encoder, Arc::new(prune(vocabulary)?), None)
            }
        };
        let layers = &mut config.transformer.layers;
        if training.layers > Some(*layers) {
            return Err(format!("it has {layers} layers, fewer than `layers`")).in_file(Path::new(name));
        }
        *layers = training.layers.unwrap_or(*layers);
        if depth > *layers {
            return Err(format!("it has {layers} layers, fewer than frozen_layers")).in_file(Path::new(name));
        }
        let mut encoder = encoder.truncated(*layers).freeze_lowest(depth);
        // Beside low-rank corrections the frozen layers multiply in int8, and so give slightly other states.
        let mut kind = "states";
        if let Some(rank) = training.low_rank {
            encoder = encoder.with_low_rank(rank, run.recipe.seed);
            kind = "int8-states";
        }
        let without_autodiff = encoder.valid();
        let folder = run.shared_folder(kind, &(name, depth, vocabulary.definition()))?;
        let states = folder.as_deref().map(stored_states).transpose()?.unwrap_or_default().into();
        Ok(Self { config, vocabulary, encoder, without_autodiff, depth, starting_model, states, folder })
    }

    /// The checksum of its weights as they were loaded. A checkpoint does not hold those that stay frozen.
    pub fn checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        for array in weights_of(&self.without_autodiff, Weights::All).into_values() {
            hasher.update(&Vec::from_iter(array.into_floats().into_iter().flat_map(f32::to_le_bytes)));
        }
        hasher.finalize()
    }

    /// Splits a text into words, and those into pieces.
    pub fn pieces(&self, text: &str) -> Result<Pieces> {
        Ok(self.vocabulary.pieces(&text::words(text))?)
    }

    /// Runs the frozen layers on these texts now, and keeps their states.
    pub fn cache<'a>(&self, texts: impl IntoIterator<Item = &'a Pieces>) -> Result<()> {
        if self.depth == 0 {
            return Ok(());
        }
        let mut states = self.states.write().expect(UNPOISONED);
        let mut new: BTreeMap<_, _> = texts.into_iter().map(|text| (files::digest(text), text)).collect();
        new.retain(|key, _| !states.contains_key(key));
        let (keys, texts): (Vec<_>, Vec<_>) = new.into_iter().unzip();
        if texts.len() > 1000 {
            eprintln!("the frozen layers read {} texts", texts.len());
        }
        for (keys, texts) in keys.chunks(FILE_TEXTS).zip(texts.chunks(FILE_TEXTS)).progress() {
            if states.values().map(Vec::len).sum::<usize>() > MAX_VALUES {
                break;
            }
            let computed = in_batches(&self.encoder.device(), texts, |_, batch| self.compute(batch));
            if let Some(folder) = &self.folder {
                let mut archive = Archive::default();
                let arrays = computed.iter().map(|values| Array::new(vec![values.len()], values.clone()));
                archive.arrays.extend(keys.iter().cloned().zip(arrays));
                let path = folder.join(format!("{}.safetensors", files::digest(keys)));
                files::write_bytes(&path, &archive.into_bytes(FORMAT))?;
            }
            states.extend(keys.iter().cloned().zip(computed));
        }
        Ok(())
    }

    /// Frees the states of texts that will not be read again.
    pub fn evict<'a>(&self, texts: impl IntoIterator<Item = &'a Pieces>) {
        let mut states = self.states.write().expect(UNPOISONED);
        for text in texts {
            states.remove(&files::digest(text));
        }
    }

    /// The states after the frozen layers, on the device of `encoder`, which is to go on from them.
    pub fn frozen_states(&self, encoder: &Encoder, texts: &[&Pieces]) -> HiddenStates {
        let cache = self.states.read().expect(UNPOISONED);
        let cached: Vec<_> = texts.iter().map(|text| cache.get(&files::digest(text))).collect();
        let missing: Vec<_> =
            (0..texts.len()).filter(|&at| cached[at].is_none()).map(|at| texts[at]).collect();
        let computed = self.compute(&missing);
        let mut computed = computed.iter();
        let mut states = Vec::new();
        for of_text in cached {
            states.extend(of_text.or_else(|| computed.next()).expect("each missing text was computed"));
        }
        let states = matrix(states, self.config.transformer.width, &encoder.device());
        HiddenStates::new(states, texts, self.config.positions, self.depth)
    }

    /// The last state of each piece. `encoder` is a copy of this one whose upper layers may have trained.
    pub fn encode(&self, encoder: &Encoder, texts: &[&Pieces]) -> Packed {
        encoder.finish(self.frozen_states(encoder, texts))
    }

    fn compute(&self, texts: &[&Pieces]) -> Vec<Vec<f32>> {
        if texts.is_empty() {
            return vec![];
        }
        let Packed { vectors, packing } =
            self.without_autodiff.lowest(&self.vocabulary, texts, self.depth).by_text();
        let states = values(vectors);
        let width = self.config.transformer.width;
        packing.ranges().iter().map(|rows| states[rows.start * width..rows.end * width].to_vec()).collect()
    }
}

fn stored_states(folder: &Path) -> Result<HashMap<String, Vec<f32>>> {
    let mut states = HashMap::new();
    for entry in fs::read_dir(folder).in_file(folder)? {
        let path = entry.in_file(folder)?.path();
        if path.extension().is_some_and(|extension| extension == "safetensors") {
            let archive = Archive::from_bytes(&files::read(&path)?, FORMAT).in_file(&path)?;
            states.extend(archive.arrays.into_iter().map(|(key, array)| (key, array.into_floats())));
        }
    }
    Ok(states)
}
