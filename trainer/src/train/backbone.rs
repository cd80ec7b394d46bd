//! All that stays fixed while the student trains: its vocabulary, its frozen layers and its parser.

use std::{
    collections::{HashMap, HashSet},
    sync::RwLock,
};

use icu_properties::{CodePointMapData, PropertyParser, props::Script};
use polyaspect_model::{
    encoder::{Pieces, Vocabulary, in_batches},
    parser::Tree,
    text,
};
use rayon::prelude::*;

use super::{
    frozen::{FrozenEncoder, UNPOISONED},
    parser::TrainedParser,
    run::Run,
};
use crate::{corpus::read_text, error::Result, recipe::Task};

pub struct Backbone {
    pub frozen: FrozenEncoder,
    pub parser: Option<TrainedParser>,
    trees: RwLock<HashMap<Pieces, Tree>>,
}

impl Backbone {
    /// Loads the student's encoder, and trains the parser if the recipe has one.
    pub fn new(run: &Run) -> Result<Self> {
        // Only a model that is exported needs to be small.
        let is_exported = run.recipe.task == Task::All;
        let choose_vocabulary = |full| if is_exported { prune(run, &full) } else { Ok(full) };
        let frozen = FrozenEncoder::load(run, &run.recipe.student, choose_vocabulary)?;
        let parser = match &run.recipe.parser {
            Some(settings) => Some(TrainedParser::train(run, settings, &frozen)?),
            None => TrainedParser::of_starting_model(&frozen)?,
        };
        Ok(Self { frozen, parser, trees: RwLock::default() })
    }

    /// Runs the frozen layers and the parser on these texts now, for all the epochs to come.
    pub fn cache<'a>(&self, texts: impl IntoIterator<Item = &'a Pieces>) -> Result<()> {
        let mut seen = HashSet::new();
        let mut texts: Vec<_> = texts.into_iter().filter(|&text| seen.insert(text)).collect();
        self.frozen.cache(texts.iter().copied())?;
        if self.parser.is_none() {
            return Ok(());
        }
        let cached = self.trees.read().expect(UNPOISONED);
        texts.retain(|text| !cached.contains_key(text));
        drop(cached);
        let trees = in_batches(&self.frozen.encoder.device(), &texts, |_, batch| self.trees(batch));
        self.trees.write().expect(UNPOISONED).extend(texts.into_iter().cloned().zip(trees));
        Ok(())
    }

    /// The tree of each text. The list is empty if there is no parser.
    pub fn trees(&self, texts: &[&Pieces]) -> Vec<Tree> {
        let Some(parser) = &self.parser else { return vec![] };
        let cached = self.trees.read().expect(UNPOISONED);
        let missing: Vec<_> = texts.iter().copied().filter(|text| !cached.contains_key(text)).collect();
        let parsed = if missing.is_empty() { vec![] } else { parser.parse(&self.frozen, &missing) };
        let mut parsed = parsed.into_iter();
        texts.iter().filter_map(|text| cached.get(text).cloned().or_else(|| parsed.next())).collect()
    }
}

/// Pruning comes before training, so that the student learns on exactly the pieces and embeddings that
/// its file will hold. Development and test text play no part in it.
fn prune(run: &Run, full: &Vocabulary) -> Result<Vocabulary> {
    let settings = &run.recipe.vocabulary;
    let training =
        run.dataset.train.iter().flat_map(|sentence| &sentence.versions).map(|version| &version.text);
    let mut texts: Vec<_> = training.chain(run.dataset.inventory.names.iter().flatten()).cloned().collect();
    for path in &settings.text {
        texts.extend(
            read_text(&run.locations.resolve(path))?.into_iter().map(|sentence| sentence.labelled.text),
        );
    }
    let pieces =
        texts.par_iter().map(|text| Ok(full.pieces(&text::words(text))?)).collect::<Result<Vec<_>>>()?;

    let script_named = |name: &String| PropertyParser::<Script>::new().get_loose(name);
    let scripts: Vec<_> = settings.scripts.iter().filter_map(script_named).collect();
    let is_wanted = |character| {
        let script = CodePointMapData::<Script>::new().get(character);
        scripts.is_empty()
            || scripts.contains(&script)
            || [Script::Common, Script::Inherited].contains(&script)
    };
    Ok(full.pruned(&pieces, settings.size, settings.bits, is_wanted)?)
}
