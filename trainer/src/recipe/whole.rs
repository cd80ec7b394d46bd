//! A whole recipe, and the settings that follow from several of its sections.

use std::collections::BTreeMap;

use polyaspect_model::{
    model::HeadsConfig,
    tan::{Auxiliary, TanDesign, Trees},
};
use serde::Deserialize;

use super::{
    data::{Data, Teaches, Unlabelled},
    sections::{
        About, AnswerSettings, Joining, Labelling, ParserSettings, PhraseSettings, Rtcld, TanSettings, Task,
        Training, Variation, VocabularySettings,
    },
};

/// The contents of a recipe's TOML file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// Decides initial weights, the order of batches, dropout and sampled masks. Default 0.
    #[serde(default)]
    pub seed: u64,
    /// What the run learns. Default: all of it.
    #[serde(default)]
    pub task: Task,
    /// Whether the exported model's confidences are calibrated on the development data. Default false.
    pub calibrate: Option<bool>,
    /// How the exported model puts its answers together.
    #[serde(default)]
    pub answer: AnswerSettings,
    /// What the model file says about itself. Only [`Task::All`] needs it.
    pub about: Option<About>,
    /// The labelled corpora.
    pub data: Data,
    /// Target-language text for the adversaries.
    pub unlabelled: Option<Unlabelled>,
    /// The files that a run of one task scores at its end, by name. Only the parser scores treebanks.
    #[serde(default)]
    pub test: BTreeMap<String, String>,
    /// How the parser trains. Without one, TAN uses no syntax.
    pub parser: Option<ParserSettings>,
    /// How the English teacher trains. Only distillation needs it.
    pub teacher: Option<Training>,
    /// How the labeller trains: a larger student, which labels what the corpora leave unlabelled.
    pub labeller: Option<Training>,
    /// How the labeller is built and used.
    #[serde(default)]
    pub labelling: Labelling,
    /// How the multilingual student trains.
    pub student: Training,
    /// The student's vocabulary.
    #[serde(default)]
    pub vocabulary: VocabularySettings,
    /// The sizes of the student's heads.
    #[serde(default)]
    pub heads: HeadsConfig,
    /// The parts of TAN.
    #[serde(default)]
    pub tan: TanSettings,
    /// The parts of RTCLD.
    #[serde(default)]
    pub rtcld: Rtcld,
    /// How the student's sentences are joined into mixed ones. Without it, none are.
    pub joining: Option<Joining>,
    /// How the student learns phrases.
    #[serde(default)]
    pub phrases: PhraseSettings,
    /// How the student's sentences are varied.
    #[serde(default)]
    pub variation: Variation,
}

impl Recipe {
    /// TAN has all of its syntax if there is a parser, except for what `[tan]` changes.
    pub fn tan_design(&self) -> TanDesign {
        let full = TanDesign { trees: Trees::Partial, auxiliary: Auxiliary::Groups };
        let usual = if self.parser.is_some() { full } else { TanDesign::default() };
        TanDesign {
            trees: self.tan.trees.unwrap_or(usual.trees),
            auxiliary: self.tan.auxiliary.unwrap_or(usual.auxiliary),
        }
    }

    /// The recipe whose student is this one's labeller. It learns from labels alone, with no syntax,
    /// masks or adversaries, and keeps its whole vocabulary.
    pub(crate) fn of_labeller(&self) -> Option<Self> {
        let mut recipe = Self {
            student: self.labeller.clone()?,
            answer: AnswerSettings::default(),
            phrases: PhraseSettings::default(),
            labeller: None,
            labelling: Labelling::default(),
            teacher: None,
            parser: None,
            unlabelled: None,
            ..self.clone()
        };
        if !self.labelling.all_translations {
            recipe.data.languages.clear();
        }
        recipe.data.more.retain(|corpus| corpus.teaches != Teaches::Text);
        recipe.vocabulary = VocabularySettings { size: usize::MAX, ..VocabularySettings::default() };
        recipe.tan = TanSettings::default();
        recipe.rtcld.rats = false;
        recipe.rtcld.distillation = false;
        recipe.heads.guided = self.labelling.guided;
        Some(recipe)
    }

    /// The settings by which a run of one task filters the data, as a checkpoint records them.
    pub(crate) fn task_identity(&self) -> Option<(Task, usize)> {
        (self.task != Task::All).then_some((self.task, self.data.min_category_size))
    }

    /// How sentences are joined. Without the section, the share of those that are is 0.
    pub(crate) fn joining(&self) -> Joining {
        self.joining.clone().unwrap_or(Joining { share: 0.0, ..Joining::default() })
    }

    /// Whether the exported model is calibrated.
    pub fn calibrates(&self) -> bool {
        self.calibrate.unwrap_or(false)
    }

    /// Earlier releases gave these three additions to a recipe that did not name them. A run that began
    /// under one of those releases needs them in order to go on from its checkpoints.
    pub(crate) fn apply_earlier_defaults(&mut self) {
        self.rtcld.blind_weight.get_or_insert(1.0);
        self.joining.get_or_insert_default();
        self.calibrate.get_or_insert(true);
    }

    /// Whether the student learns from a teacher.
    pub fn distils(&self) -> bool {
        self.rtcld.distillation && matches!(self.task, Task::All | Task::Polarity)
    }
}
