//! The sections of a recipe that name its corpora.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::sections::default;

/// The name of the corpus that `[data]` itself holds.
pub const MAIN_CORPUS: &str = "main";
/// The name of the language that the labels are in.
pub const SOURCE_LANGUAGE: &str = "en";
/// In a path, this stands for the name of each language.
pub const LANGUAGE: &str = "{language}";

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
    /// The names of the other languages, in the order of the translations, for `more`.
    #[serde(default)]
    pub languages: Vec<String>,
    /// The names of further languages, which have native text and no translations.
    #[serde(default)]
    pub native_languages: Vec<String>,
    /// A TOML file with each domain's categories and their other spellings. Default: as the labels have them.
    pub categories: Option<String>,
    /// Test files. A sentence that is in one of them is left out of every corpus, with its translations.
    #[serde(default)]
    pub exclude: Vec<String>,
    /// Further corpora.
    #[serde(default)]
    pub more: Vec<Corpus>,
}

impl Data {
    /// The index of a language, which is 0 for the source language and then counts the others in order.
    pub fn language(&self, name: &str) -> Option<usize> {
        [SOURCE_LANGUAGE]
            .into_iter()
            .chain(self.languages.iter().chain(&self.native_languages).map(String::as_str))
            .position(|known| known == name)
    }

    /// The names of the conventions for terms, besides the main corpus's.
    pub fn conventions(&self) -> BTreeSet<&String> {
        self.more.iter().filter_map(|corpus| corpus.convention.as_ref()).collect()
    }
}

/// `[[data.more]]`
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Corpus {
    /// The name by which a stage's `sentences` draws from it.
    pub name: String,
    /// The kind of its reviews. Default: that of `[about]`.
    pub domain: Option<String>,
    /// Where a path holds `{language}`, it stands for `en`, and for each of `languages` in the translations.
    pub files: Files,
    /// What is learned from it. Default: all.
    #[serde(default)]
    pub teaches: Teaches,
    /// The language of a corpus that teaches text.
    pub language: Option<String>,
    // A checkpoint holds a digest of these settings, so those that came later are written only when they are set.
    /// The name of its convention for terms, if that is not the main corpus's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub convention: Option<String>,
    /// Whether each of its texts is a whole review, which is to be divided into sentences. Default false.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub whole_reviews: bool,
    /// The category of an opinion that has none, unless one of its words is a spelling of another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
}

impl Corpus {
    /// Whether it has a file for each language.
    pub fn is_translated(&self) -> bool {
        self.files.paths().iter().all(|path| path.contains(LANGUAGE))
    }
}

/// What is learned from a corpus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Teaches {
    /// Terms, categories and polarities.
    #[default]
    All,
    /// Categories and polarities, for a corpus that marks no terms.
    Categories,
    /// The positive and negative opinions of the sentences that hold both.
    Contrasts,
    /// None of its labels. The labeller labels its text.
    Text,
}

/// One path, or several whose sentences follow each other.
#[derive(Clone, Debug, Deserialize, Serialize)]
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
    /// The sentence alone, which is zero-shot transfer.
    Source,
    /// The translations alone, as RTCLD's student does.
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
    /// Unlabelled sentences in a step. Default: as many as labelled ones.
    pub batch_size: Option<usize>,
}

fn whole() -> f64 {
    1.0
}
