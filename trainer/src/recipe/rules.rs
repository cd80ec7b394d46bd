//! What a recipe's settings must satisfy, alone and together.

use std::{collections::BTreeSet, path::Path};

use icu_properties::{PropertyParser, props::Script};
use polyaspect_model::{storage::FEW_BITS, tan::TanDesign};

use super::{
    data::{LearnFrom, MAIN_CORPUS, Teaches},
    sections::{Input, Labelling, TaggerKind, Task, Variation},
    whole::Recipe,
};
use crate::{
    error::{self, InFile},
    files,
};

/// A section, what it must satisfy, and whether it does.
type Rule = (&'static str, &'static str, bool);

fn is_positive(value: impl Into<f64>) -> bool {
    (f64::MIN_POSITIVE..f64::INFINITY).contains(&value.into())
}

fn is_weight(value: f32) -> bool {
    (0.0..f32::INFINITY).contains(&value)
}

fn is_share(value: impl Into<f64>) -> bool {
    (0.0..=1.0).contains(&value.into())
}

impl Recipe {
    /// Reads a recipe and checks its settings.
    pub fn read(path: &Path) -> error::Result<Self> {
        let recipe: Self = files::read_toml(path)?;
        recipe.checked().in_file(path)
    }

    /// The recipe, or the first rule that it breaks.
    pub(crate) fn checked(self) -> Result<Self, String> {
        self.heads.validate().map_err(|error| format!("[heads]: {error}"))?;
        match [self.ranges(), self.combinations()].concat().into_iter().find(|(_, _, holds)| !holds) {
            Some((section, rule, _)) => Err(format!("[{section}]: {rule}")),
            None => Ok(self),
        }
    }

    fn corpus_names(&self) -> BTreeSet<&str> {
        self.data.more.iter().map(|corpus| &corpus.name[..]).chain([MAIN_CORPUS]).collect()
    }

    fn ranges(&self) -> Vec<Rule> {
        let Self { tan, rtcld, .. } = self;
        let Variation { switched_terms, lower_case, no_accents } = self.variation;
        let mut rules = vec![
            ("data", "labels must name a file", !self.data.labels.paths().is_empty()),
            ("data", "hold_out_every must be at least 2", self.data.hold_out_every >= 2),
            ("tan", "alpha and beta must not be negative", is_weight(tan.alpha) && is_weight(tan.beta)),
            ("rtcld", "temperature must be above 0", is_positive(rtcld.temperature)),
            ("rtcld", "gamma must not be negative", is_weight(rtcld.gamma)),
            ("rtcld", "lambda must not be negative", is_weight(rtcld.lambda)),
            ("rtcld", "blind_weight must not be negative", is_weight(rtcld.blind_weight())),
            ("rtcld", "rereading_weight must not be negative", is_weight(rtcld.rereading_weight)),
            ("rtcld", "samples must be 2 to 64", (2..=64).contains(&rtcld.samples)),
            ("rtcld", "policy_rate must be above 0", is_positive(rtcld.policy_rate)),
            ("rtcld", "warm_up_tolerance must be 0 to 1", is_share(rtcld.warm_up_tolerance)),
            ("rtcld", "warm_up_limit must be 0 to 1", is_share(rtcld.warm_up_limit)),
            (
                "vocabulary",
                "bits must be 2, 3, 4 or 8",
                FEW_BITS.contains(&self.vocabulary.bits) || self.vocabulary.bits == 8,
            ),
            (
                "phrases",
                "term_chance and doubtful_weight must be 0 to 1",
                is_share(self.phrases.term_chance) && is_share(self.phrases.doubtful_weight),
            ),
            ("joining", "share must be 0 to 1", is_share(self.joining().share)),
            (
                "variation",
                "each chance must be 0 to 1",
                [switched_terms, lower_case, no_accents].into_iter().all(is_share),
            ),
        ];
        if let Some(unlabelled) = &self.unlabelled {
            rules.extend([
                ("unlabelled", "share must be 0 to 1", is_share(unlabelled.share)),
                ("unlabelled", "batch_size must be at least 1", unlabelled.batch_size != Some(0)),
            ]);
        }
        if let Some(parser) = &self.parser {
            rules.extend([
                ("parser", "epochs must be at least 1", parser.epochs > 0),
                ("parser", "batch_size must be at least 1", parser.batch_size > 0),
                ("parser", "rate must be above 0", is_positive(parser.rate)),
            ]);
        }
        let stages = [
            ("teacher", self.teacher.as_ref()),
            ("labeller", self.labeller.as_ref()),
            ("student", Some(&self.student)),
        ];
        for (section, training) in
            stages.into_iter().filter_map(|(section, training)| Some((section, training?)))
        {
            let names = self.corpus_names();
            rules.extend([
                (
                    section,
                    "sentences must name corpora: `main`, or those of [[data.more]]",
                    training.sentences.keys().all(|name| names.contains(&name[..])),
                ),
                (section, "sentences must draw from `main`", training.uses(MAIN_CORPUS)),
                (section, "checked_sentences must be at least 1", training.checked_sentences != Some(0)),
                (
                    section,
                    "passes must be at least 1, and needs sentences",
                    training.passes.is_none_or(|passes| passes > 0 && !training.sentences.is_empty()),
                ),
                (section, "layers must be at least 1", training.layers != Some(0)),
                (
                    section,
                    "low_rank must be 1 to 256",
                    training.low_rank.is_none_or(|rank| (1..=256).contains(&rank)),
                ),
                (section, "epochs must be at least 1", training.epochs > 0),
                (section, "batch_size must be at least 1", training.batch_size > 0),
                (
                    section,
                    "shards must be 1 to 64",
                    training.shards.is_none_or(|shards| (1..=64).contains(&shards)),
                ),
                (section, "checks_per_epoch must be at least 1", training.checks_per_epoch > 0),
                (section, "encoder_rate must be above 0", is_positive(training.encoder_rate)),
                (section, "head_rate must be above 0", is_positive(training.head_rate)),
            ]);
        }
        rules
    }

    fn combinations(&self) -> Vec<Rule> {
        let Self { task, data, parser, tan, .. } = self;
        let needs_parser = *task == Task::Parser || self.tan_design() != TanDesign::default();
        let names = self.corpus_names();
        let texts = data.more.iter().filter(|corpus| corpus.teaches == Teaches::Text);
        vec![
            ("about", "a recipe that exports a model needs it", *task != Task::All || self.about.is_some()),
            (
                "teacher",
                "distillation needs it",
                !self.distils() || self.teacher.is_some() || self.labelling.is_teacher,
            ),
            (
                "labelling",
                "is_teacher needs distillation, and takes the place of [teacher]",
                !self.labelling.is_teacher || (self.distils() && self.teacher.is_none()),
            ),
            ("parser", "this task, or TAN's syntax, needs it", !needs_parser || parser.is_some()),
            ("test", "score an exported model with `evaluate`", *task != Task::All || self.test.is_empty()),
            (
                "parser",
                "it reads the student's frozen layers, so frozen_layers must be at least 1",
                parser.is_none() || self.student.frozen_layers > 0,
            ),
            (
                "tan",
                "the BIO tagger needs task = \"terms\"",
                tan.tagger == TaggerKind::Transitions || *task == Task::Terms,
            ),
            (
                "rtcld",
                "pair input needs task = \"polarity\"",
                self.rtcld.input == Input::Separate || *task == Task::Polarity,
            ),
            (
                "rtcld",
                "blind_to_context needs separate input",
                !self.rtcld.blind_to_context || self.rtcld.input == Input::Separate,
            ),
            (
                "rtcld",
                "rereading_weight needs separate input",
                self.rtcld.rereading_weight == 0.0 || self.rtcld.input == Input::Separate,
            ),
            (
                "heads",
                "guided needs task = \"all\", which trains the detector",
                !self.heads.guided || *task == Task::All,
            ),
            ("labeller", "it needs task = \"all\"", self.labeller.is_none() || *task == Task::All),
            (
                "labelling",
                "it needs a [labeller]",
                self.labeller.is_some() || self.labelling == Labelling::default(),
            ),
            (
                "data",
                "a corpus of whole reviews cannot have translations, whose sentences would not pair up",
                data.more.iter().all(|corpus| !(corpus.whole_reviews && corpus.is_translated())),
            ),
            ("data", "each corpus needs a name of its own", names.len() == 1 + data.more.len()),
            (
                "data",
                "a corpus that teaches text needs a [labeller]",
                self.labeller.is_some() || texts.clone().count() == 0,
            ),
            (
                "data",
                "a corpus that teaches text needs a language, `en` or one of languages or native_languages",
                texts
                    .clone()
                    .all(|corpus| corpus.language.as_ref().and_then(|name| data.language(name)).is_some()),
            ),
            (
                "vocabulary",
                "scripts needs Unicode's names, such as Latin, Cyrillic or Han",
                self.vocabulary
                    .scripts
                    .iter()
                    .all(|name| PropertyParser::<Script>::new().get_loose(name).is_some()),
            ),
            (
                "data",
                "there are no translations to learn from",
                data.learn_from != LearnFrom::Translations || !data.translations.is_empty(),
            ),
            (
                "data",
                "each translation needs one file for each file of labels",
                data.translations.iter().all(|files| files.paths().len() == data.labels.paths().len()),
            ),
            (
                "joining",
                "conjunctions needs a list for English and one for each other language",
                [0, 1 + data.translations.len().max(data.languages.len()) + data.native_languages.len()]
                    .contains(&self.joining().conjunctions.len()),
            ),
        ]
    }
}
