//! Reads a recipe's corpora, and splits them into training and development data.

use std::path::Path;

use fastrand::Rng;
use polyaspect_model::text;
use serde::Serialize;

use super::{
    drawing::{Epochs, in_turns},
    hold_out::HoldOut,
    inventory::Inventory,
    leaks::Excluded,
    parallel::{CorpusFiles, read_parallel},
    sentence::TrainingSentence,
};
use crate::{
    corpus::read_text,
    error::{InFile, Result},
    files,
    recipe::{Locations, Recipe, Task, Teaches, Training},
};

/// Everything that a run learns from.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub inventory: Inventory,
    /// The name of each corpus.
    corpora: Vec<String>,
    pub train: Vec<TrainingSentence>,
    /// These are whole reviews, so that no sentence or translation of them is trained on.
    pub development: Vec<TrainingSentence>,
    pub unlabelled: UnlabelledText,
    /// A checksum of each file that the corpora were read from.
    pub checksums: Vec<u32>,
}

/// Target-language sentences that only the adversaries read.
#[derive(Clone, Debug, Default, Serialize)]
pub struct UnlabelledText {
    pub train: Vec<String>,
    pub development: Vec<String>,
}

impl UnlabelledText {
    fn read(recipe: &Recipe, locations: &Locations, hold_out: &HoldOut, excluded: &Excluded) -> Result<Self> {
        let mut all = Self::default();
        let Some(settings) = &recipe.unlabelled else { return Ok(all) };
        for path in &settings.text {
            let mut sentences = read_text(&locations.resolve(path))?;
            sentences.retain(|sentence| !text::words(&sentence.labelled.text).is_empty());
            sentences.retain(|sentence| !excluded.holds(&sentence.labelled.text));
            let (development, train): (Vec<_>, Vec<_>) =
                sentences.into_iter().partition(|sentence| hold_out.holds_review(sentence));
            let used = (settings.share * train.len() as f64).ceil() as usize;
            all.train.extend(train.into_iter().take(used).map(|sentence| sentence.labelled.text));
            all.development.extend(development.into_iter().map(|sentence| sentence.labelled.text));
        }
        Ok(all)
    }
}

impl Dataset {
    pub fn read(recipe: &Recipe, locations: &Locations) -> Result<Self> {
        let corpora = CorpusFiles::all_of(recipe);
        let mut sentences = read_parallel(&corpora, recipe, locations)?;
        let excluded = Excluded::read(&recipe.data.exclude, locations)?;
        let leaks =
            sentences.extract_if(.., |parallel| excluded.holds(&parallel.sentence.labelled.text)).count();
        if leaks > 0 {
            eprintln!("{leaks} sentences are left out, because they are also in an excluded file");
        }
        let inventory = Inventory::of(&mut sentences, &corpora, &recipe.data, locations)?;
        let mut hold_out = HoldOut::new(recipe.data.hold_out_every);
        let mut unlabelled = UnlabelledText::read(recipe, locations, &hold_out, &excluded)?;
        let mut train = Vec::new();
        let mut development = Vec::new();
        for parallel in sentences {
            let corpus = &corpora[parallel.corpus];
            let text = &parallel.sentence.labelled.text;
            if parallel.sentence.out_of_scope || text::words(text).is_empty() {
                continue;
            }
            if !hold_out.holds(&parallel.sentence, parallel.corpus) {
                train.push(TrainingSentence::new(parallel, corpus, &inventory));
            } else if corpus.teaches != Teaches::Text {
                development.push(TrainingSentence::new(parallel, corpus, &inventory));
            } else if corpus.language > 0 {
                unlabelled.development.push(text.clone());
            }
        }

        let teaches_the_task = |sentence: &TrainingSentence| match recipe.task {
            Task::Terms => !sentence.opinions.is_empty(),
            _ => !sentence.questions.is_empty(),
        };
        for (part, name) in [(&train, "training"), (&development, "development")] {
            if !part.iter().any(|sentence| sentence.corpus == 0 && teaches_the_task(sentence)) {
                return Err(format!("no opinion is left for {name}: add reviews, or change hold_out_every"))
                    .in_file(&locations.resolve(&corpora[0].labels[0]));
            }
        }

        let checksums = checksums(&corpora, recipe, locations)?;
        let corpora = corpora.into_iter().map(|corpus| corpus.name).collect();
        Ok(Self { inventory, corpora, train, development, unlabelled, checksums })
    }

    /// The epochs of a stage. `examples_of` gives the examples of a training sentence, after its index.
    pub fn draw<T: Clone>(
        &self,
        training: &Training,
        seed: u64,
        examples_of: impl Fn(usize, &TrainingSentence) -> Vec<T>,
    ) -> Epochs<T> {
        let by_sentence = |corpus: usize| -> Vec<Vec<T>> {
            let sentences = self.train.iter().enumerate().filter(|(_, sentence)| sentence.corpus == corpus);
            sentences.map(|(at, sentence)| examples_of(at, sentence)).collect()
        };
        if training.sentences.is_empty() {
            let examples = (0..self.corpora.len()).flat_map(by_sentence).flatten();
            return Epochs::repeating(examples.collect(), training.epochs);
        }
        let mut corpora = Vec::new();
        for (corpus, name) in self.corpora.iter().enumerate().filter(|(_, name)| training.uses(name)) {
            let random = Rng::with_seed(seed ^ (corpus as u64) << 32);
            corpora.push((in_turns(by_sentence(corpus), random), training.sentences[name]));
        }
        Epochs::drawn(corpora, training.epochs, training.passes.unwrap_or(1))
    }

    /// The development sentences of the corpora that a stage learns from.
    pub fn development_for(&self, training: &Training) -> impl Iterator<Item = &TrainingSentence> {
        self.development.iter().filter(|sentence| training.uses(&self.corpora[sentence.corpus]))
    }
}

fn checksums(corpora: &[CorpusFiles], recipe: &Recipe, locations: &Locations) -> Result<Vec<u32>> {
    let data = &recipe.data;
    let paths =
        corpora.iter().flat_map(|corpus| corpus.labels.iter().chain(corpus.translations.iter().flatten()));
    let paths = paths.chain(&data.lexicon).chain(&data.categories).chain(&data.exclude);
    let paths = paths.chain(&recipe.labelling.answers);
    let of_files = paths.map(|path| file_checksum(&locations.resolve(path)));
    let of_settings = data.more.iter().map(|corpus| Ok(crc32fast::hash(files::digest(corpus).as_bytes())));
    of_files.chain(of_settings).collect()
}

/// A text file counts by its text, in whatever encoding, and a workbook by its bytes.
fn file_checksum(path: &Path) -> Result<u32> {
    let bytes = files::read_text(path).map(String::into_bytes).or_else(|_| files::read(path))?;
    Ok(crc32fast::hash(&bytes))
}
