//! The sections of a recipe, with their defaults.

use polyaspect_model::tan::{Auxiliary, Trees};
use serde::{Deserialize, Serialize};

/// What a run learns. A run of one task writes its scores, and no model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// Terms, categories and polarity, for a model file.
    #[default]
    All,
    /// TAN's task.
    Terms,
    /// RTCLD's task: positive against negative, for a given category.
    Polarity,
    /// Dependency trees.
    Parser,
}

/// `[about]`
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct About {
    /// The kind of reviews, such as `restaurants`.
    pub domain: String,
    /// What the data is, and who labelled it.
    pub data: String,
    /// The data's terms of use.
    pub terms: String,
    /// A TOML file of example pairs, for which the teacher's logits are recorded.
    pub examples: Option<String>,
}

/// `[data]`
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Data {
    /// The labels, in the source language.
    pub labels: Files,
    /// For each other language, the translations of those sentences, in their order.
    #[serde(default)]
    pub translations: Vec<Files>,
    /// Which versions of a sentence the student trains on and is selected on. Default: both kinds.
    #[serde(default)]
    pub learn_from: LearnFrom,
    /// A TOML file with each category's names, English first.
    pub lexicon: Option<String>,
    /// One review in this many is held out for development, in every language. Default 10.
    #[serde(default = "default::<10>")]
    pub hold_out_every: usize,
    /// [`Task::Polarity`] drops categories with fewer opinions than this. Default 20, as in the paper.
    #[serde(default = "default::<20>")]
    pub min_category_size: usize,
}

/// One path, or several whose sentences follow each other.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a path or a list of paths")]
pub enum Files {
    /// `"a.xml"`
    One(String),
    /// `["a.xml", "b.xml"]`
    Several(Vec<String>),
}

impl Files {
    /// The paths, in order.
    pub fn paths(&self) -> &[String] {
        match self {
            Self::One(path) => std::slice::from_ref(path),
            Self::Several(paths) => paths,
        }
    }
}

/// Which versions of a labelled sentence a student sees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LearnFrom {
    /// The sentence and its translations.
    #[default]
    Both,
    /// Zero-shot transfer.
    Source,
    /// As RTCLD's student does.
    Translations,
}

impl LearnFrom {
    /// Whether it includes a language: 0 for the source, and then the translations in order.
    pub fn includes(self, language: usize) -> bool {
        self == Self::Both || (self == Self::Source) == (language == 0)
    }
}

/// `[unlabelled]`
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unlabelled {
    /// SemEval-2016 files, of which only the text is used.
    pub text: Vec<String>,
    /// The share of each file's sentences to train on. Default 1.
    #[serde(default = "whole")]
    pub share: f64,
    /// Its sentences in a step. Default: as many as labelled ones.
    pub batch_size: Option<usize>,
}

/// `[parser]`
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct ParserSettings {
    /// CoNLL-U files, or folders of them.
    pub treebanks: Vec<String>,
    /// The size of its layers. Default 128.
    #[serde(default = "default::<128>")]
    pub width: usize,
    /// Passes over the data.
    pub epochs: usize,
    /// Sentences in a step. Default 32.
    #[serde(default = "default::<32>")]
    pub batch_size: usize,
    /// The peak learning rate.
    pub rate: f64,
}

/// `[tan]`
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct TanSettings {
    /// What finds the terms. Default: TAN.
    pub tagger: TaggerKind,
    /// Default: partial trees, if there is a parser.
    pub trees: Option<Trees>,
    /// Default: relation groups, if there is a parser.
    pub auxiliary: Option<Auxiliary>,
    /// The strength of the language discriminator's reversed gradient. Default 0.1, as in the paper.
    pub alpha: f32,
    /// The weight of the auxiliary loss. Default 1, as in the paper.
    pub beta: f32,
}

impl Default for TanSettings {
    fn default() -> Self {
        Self { tagger: TaggerKind::Transitions, trees: None, auxiliary: None, alpha: 0.1, beta: 1.0 }
    }
}

/// What finds the terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TaggerKind {
    /// TAN.
    Transitions,
    /// The baseline that tags each word.
    Bio,
}

/// `[teacher]` and `[student]`
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Training {
    /// A folder or a hub name.
    pub encoder: String,
    /// How many of its lowest layers are used. Default: all.
    pub layers: Option<usize>,
    /// How many of the encoder's lowest layers stay as they are. Default 0.
    #[serde(default)]
    pub frozen_layers: usize,
    /// Passes over the data.
    pub epochs: usize,
    /// Examples in a step. Default 16.
    #[serde(default = "default::<16>")]
    pub batch_size: usize,
    /// The encoder's peak learning rate.
    pub encoder_rate: f64,
    /// The peak learning rate of the layers above it.
    pub head_rate: f64,
    /// How often in an epoch the development data is scored and a checkpoint written. Default 1.
    #[serde(default = "default::<1>")]
    pub checks_per_epoch: usize,
}

/// `[vocabulary]`
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VocabularySettings {
    /// The most pieces to keep. Default 48,000.
    pub size: usize,
    /// SemEval-2016 files whose pieces are kept too. Only their text is used.
    pub text: Vec<String>,
}

impl Default for VocabularySettings {
    fn default() -> Self {
        Self { size: 48_000, text: vec![] }
    }
}

/// `[rtcld]`
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rtcld {
    /// How the encoder reads a sentence and an aspect. Default: separately, as in the paper.
    pub input: Input,
    /// Whether RATS selects words. Default true.
    pub rats: bool,
    /// Whether a teacher teaches beside the labels. Default true.
    pub distillation: bool,
    /// The strength of the translation discriminator's reversed gradient. Default 1.
    pub lambda: f32,
    /// The temperature of distillation. Default 6, as in the paper.
    pub temperature: f32,
    /// The penalty of equation (2) for keeping every word. Default 0.2.
    pub gamma: f32,
    /// Masks sampled for each aspect in a step. Default 4.
    pub samples: usize,
    /// The weight in the reward of a mask's loss with the aspect hidden. Default 1; the paper has 0.
    pub blind_weight: f32,
    /// RATS's peak learning rate. Default 0.002.
    pub policy_rate: f64,
    /// The warm-up ends once a check lowers the development loss by less than this share.
    /// Default 0.05.
    pub warm_up_tolerance: f64,
    /// It ends at the latest at the first check after this share of the steps. Default 0.25.
    pub warm_up_limit: f64,
}

impl Default for Rtcld {
    fn default() -> Self {
        Self {
            input: Input::Separate,
            rats: true,
            distillation: true,
            lambda: 1.0,
            temperature: 6.0,
            gamma: 0.2,
            samples: 4,
            blind_weight: 1.0,
            policy_rate: 2e-3,
            warm_up_tolerance: 0.05,
            warm_up_limit: 0.25,
        }
    }
}

/// How the encoder reads a sentence and an aspect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Input {
    /// Each alone.
    Separate,
    /// As one text, once for each aspect.
    Pair,
}

/// `[joining]`
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Joining {
    /// The chance that a short sentence with one polarity is joined to another. Default 0.6.
    pub share: f32,
    /// What may stand between the two, besides a comma: a list for English, then one for each
    /// translation.
    pub conjunctions: Vec<Vec<String>>,
}

impl Default for Joining {
    fn default() -> Self {
        Self { share: 0.6, conjunctions: vec![] }
    }
}

fn whole() -> f64 {
    1.0
}

fn default<const VALUE: usize>() -> usize {
    VALUE
}
