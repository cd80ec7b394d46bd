//! The last stage: the student learns from the labels, their translations and unlabelled text.
//!
//! This file sets it up. A step, and a score, are in `terms` for TAN alone, in `polarity` for RTCLD
//! alone, and in `joint` for the whole model.

mod export;
mod joining;
mod joint;
mod native;
mod polarity;
mod sample;
mod stage;
mod terms;

use burn::module::Module;
use polyaspect_model::{
    adversary::Discriminator,
    analysis::Logits,
    encoder::{Encoder, Pieces},
    metrics::Labelled,
    model::Heads,
    tan::{BioTagger, Tagger},
    text,
};

use self::{native::Native, sample::Sample, stage::StudentStage};
use super::{
    Run,
    fit::{Metrics, fit},
    reader::Reader,
};
use crate::{
    Result,
    recipe::{TaggerKind, Task},
};

/// Everything that trains in this stage. A model file takes the first two.
#[derive(Module, Debug)]
pub struct Trainee {
    encoder: Encoder,
    heads: Heads,
    /// Takes TAN's place in the BIO baseline.
    bio: Option<BioTagger>,
    /// TAN's adversary.
    language: Option<Discriminator>,
    /// RTCLD's adversary.
    translation: Option<Discriminator>,
}

impl Trainee {
    fn tagger(&self) -> &dyn Tagger {
        self.bio.as_ref().map_or(&self.heads.tan, |bio| bio)
    }
}

/// What a student learns from.
pub struct Student<'a> {
    run: &'a Run,
    reader: &'a Reader,
    /// Each category's names.
    category_names: Vec<Vec<Pieces>>,
    native: Native,
}

impl<'a> Student<'a> {
    pub fn new(run: &'a Run, reader: &'a Reader) -> Result<Self> {
        let names = |names: &Vec<String>| names.iter().map(|name| reader.frozen.pieces(name)).collect();
        let category_names = run.dataset.category_names.iter().map(names).collect::<Result<_>>()?;
        Ok(Self { run, reader, category_names, native: Native::new(run, &reader.frozen)? })
    }

    /// `teacher_logits` holds, for each training source, the teacher's answer to each question.
    pub fn train(&self, teacher_logits: Option<&[Vec<Logits>]>) -> Result<Trainee> {
        let Run { dataset, recipe, .. } = self.run;
        let sources = dataset.train.iter().enumerate();
        let samples: Vec<_> = sources
            .flat_map(|(at, source)| Sample::all_of(source, teacher_logits.map(|all| &all[at][..])))
            .filter(|sample| recipe.data.learn_from.includes(sample.language))
            .collect();
        fit(self.run, &StudentStage::new(self, &samples)?, self.untrained()?)
    }

    fn untrained(&self) -> Result<Trainee> {
        let Run { recipe, device, .. } = self.run;
        let (sizes, width) = (&recipe.heads, self.reader.frozen.config.transformer.width);
        let (learn_from, has_native) = (recipe.data.learn_from, !self.native.train.is_empty());
        let has_translations = learn_from.includes(1) && !recipe.data.translations.is_empty();
        Ok(Trainee {
            encoder: self.reader.frozen.encoder.clone(),
            heads: sizes.init(recipe.tan_design(), width, device)?,
            bio: (recipe.tan.tagger == TaggerKind::Bio)
                .then(|| BioTagger::new(width, sizes.tan_width, sizes.dropout, device)),
            language: (has_native && recipe.task != Task::Polarity && learn_from.includes(0))
                .then(|| Discriminator::new(sizes.tan_width, sizes.tan_width, device)),
            translation: (has_native && recipe.task != Task::Terms && has_translations)
                .then(|| Discriminator::new(width, sizes.block_width, device)),
        })
    }

    /// The scores of the recipe's task on some labelled sentences.
    pub fn score(&self, trainee: &Trainee, sentences: &[Labelled]) -> Result<Metrics> {
        match self.run.recipe.task {
            Task::Terms => self.score_terms(trainee, sentences),
            Task::Polarity => self.score_polarity(trainee, sentences),
            Task::All | Task::Parser => self.score_model(trainee, sentences),
        }
    }

    /// Its scores on the development data, and those of its discriminators.
    pub fn development_scores(&self, trainee: &Trainee) -> Result<Metrics> {
        let Run { dataset, recipe, .. } = self.run;
        let (mut by_side, mut all) = ([vec![], vec![]], vec![]);
        for (language, sentence) in dataset.development.iter().flat_map(|source| source.labelled_versions()) {
            if recipe.data.learn_from.includes(language) && !text::words(&sentence.text).is_empty() {
                by_side[language.min(1)].push(self.reader.frozen.pieces(&sentence.text)?);
                all.push(sentence);
            }
        }
        let mut metrics = self.score(trainee, &all)?;
        metrics.extend(self.discriminator_accuracies(trainee, &by_side[0], &by_side[1]));
        Ok(metrics)
    }
}
