//! The sections of a recipe, with their defaults.

use std::collections::BTreeMap;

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

/// `[teacher]`, `[labeller]` and `[student]`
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
    /// If it is set, the other layers learn corrections of this rank to their matrices, which is faster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub low_rank: Option<usize>,
    /// Passes over the data.
    pub epochs: usize,
    /// Examples in a step. Default 16.
    #[serde(default = "default::<16>")]
    pub batch_size: usize,
    /// The number of parts of a batch that are computed at once, on separate cores. Default 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shards: Option<usize>,
    /// The encoder's peak learning rate.
    pub encoder_rate: f64,
    /// The peak learning rate of the layers above it.
    pub head_rate: f64,
    /// How often in an epoch the development data is scored and a checkpoint written. Default 1.
    #[serde(default = "default::<1>")]
    pub checks_per_epoch: usize,
    /// How many sentences each epoch draws from each corpus, by its name. Default: all of each, once.
    #[serde(default)]
    pub sentences: BTreeMap<String, usize>,
    /// How often an epoch goes through the sentences that it has drawn. Default 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passes: Option<usize>,
    /// The most development sentences that a check scores. Default: all.
    pub checked_sentences: Option<usize>,
}

impl Training {
    /// Whether it learns from the corpus of this name.
    pub fn uses(&self, corpus: &str) -> bool {
        self.sentences.is_empty() || self.sentences.get(corpus).is_some_and(|&count| count > 0)
    }

    /// The development sentences that a check scores, evenly spread over all of them.
    pub fn checked<T>(&self, all: Vec<T>) -> Vec<T> {
        let total = all.len();
        let wanted = self.checked_sentences.unwrap_or(total).min(total);
        let is_checked = |&(at, _): &(usize, T)| at * wanted / total < (at + 1) * wanted / total;
        all.into_iter().enumerate().filter(is_checked).map(|(_, sentence)| sentence).collect()
    }
}

/// `[labelling]`
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Labelling {
    /// Whether the labeller's detector shows its classifier which words match an aspect. Default false.
    pub guided: bool,
    /// Whether it also learns the categories and polarities of the translations in `[[data.more]]`. Default false.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub all_translations: bool,
    /// Whether the labeller is also RTCLD's teacher, in place of `[teacher]`. Default false.
    pub is_teacher: bool,
    /// A file of answers that an earlier run wrote. The labeller trains only if some are missing from it.
    pub answers: Option<String>,
}

/// `[answer]`
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AnswerSettings {
    /// Whether the model makes an answer's aspects agree with its terms. Default false.
    pub coherent: bool,
    /// Whether the thresholds for categories and for phrases are fitted on the development data. Default false.
    pub fit_thresholds: bool,
}

/// `[vocabulary]`
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VocabularySettings {
    /// The most pieces to keep. Default 48,000.
    pub size: usize,
    /// SemEval-2016 files whose pieces are kept too. Only their text is used.
    pub text: Vec<String>,
    /// The scripts to keep, by Unicode's names. Text in another is reported as unreadable. Default: all.
    pub scripts: Vec<String>,
    /// The bits for each value of a piece's embedding: 2, 3, 4 or 8. Default 8.
    pub bits: usize,
}

impl Default for VocabularySettings {
    fn default() -> Self {
        Self { size: 48_000, text: vec![], scripts: vec![], bits: 8 }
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
    /// Whether the student learns from a teacher's logits as well as from the labels. Default true.
    pub distillation: bool,
    /// The strength of the translation discriminator's reversed gradient. Default 1.
    pub lambda: f32,
    /// The temperature of distillation. Default 6, as in the paper.
    pub temperature: f32,
    /// The penalty of equation (2) for keeping every word. Default 0.2.
    pub gamma: f32,
    /// Masks sampled for each aspect in a step. Default 4.
    pub samples: usize,
    /// The weight of our blind reward. Default 0, as in the paper, or 1 with `blind_to_context`.
    pub blind_weight: Option<f32>,
    /// Whether the blind reward's judge sees the kept words without their context. Default false.
    pub blind_to_context: bool,
    /// The weight of our rereading reward. Default 0, as in the paper.
    pub rereading_weight: f32,
    /// Whether each category's vector starts from its names and is then learned, which spares
    /// encoding every name in every step. Default false.
    pub learned_categories: bool,
    /// RATS's peak learning rate. Default 0.002.
    pub policy_rate: f64,
    /// The warm-up ends once a check lowers the development loss by less than this share.
    /// Default 0.05.
    pub warm_up_tolerance: f64,
    /// It ends at the latest at the first check after this share of the steps. Default 0.25.
    pub warm_up_limit: f64,
}

impl Rtcld {
    /// The weight of the blind reward. A recipe has that reward only if it names one of its two settings.
    pub fn blind_weight(&self) -> f32 {
        self.blind_weight.unwrap_or(if self.blind_to_context { 1.0 } else { 0.0 })
    }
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
            blind_weight: None,
            blind_to_context: false,
            rereading_weight: 0.0,
            learned_categories: false,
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
    /// Each is read alone.
    Separate,
    /// They are read as one text, once for each aspect.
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

/// `[phrases]`: how the heads learn the phrases that a caller may name.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct PhraseSettings {
    /// The chance that a term is also used as a phrase. Default 0.2.
    pub term_chance: f32,
    /// The weight of an absence that the labels only suggest: "pizza" may be the food that a sentence
    /// praises. Default 0.3.
    pub doubtful_weight: f32,
}

impl Default for PhraseSettings {
    fn default() -> Self {
        Self { term_chance: 0.2, doubtful_weight: 0.3 }
    }
}

/// `[variation]`: the chance of each change to a training sentence. Each defaults to 0.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Variation {
    /// A translation gets its terms in English.
    pub switched_terms: f32,
    /// A sentence loses its capitals.
    pub lower_case: f32,
    /// A sentence loses its accents.
    pub no_accents: f32,
}

pub(super) fn default<const VALUE: usize>() -> usize {
    VALUE
}
