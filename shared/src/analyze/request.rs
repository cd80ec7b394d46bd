//! What a caller asks of a text.

use crate::{additions::Spelling, model::Model};

/// One text to analyse. End a literal with `..Request::default()`, since a later release may add fields.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// The text, in any language and of any length.
    pub text: &'a str,
    /// Categories or phrases to judge. With none, the model detects its categories.
    pub aspects: &'a [String],
    /// Whether to detect categories even though aspects are named. They then come before the named ones.
    pub also_detect: bool,
    /// The kind of review. With none, or with `each`, the model finds it.
    pub domain: Option<&'a str>,
    /// Whether the answer carries the trace.
    pub trace: bool,
    /// If it is set, the answer is what the heads gave, which suits training. A category is then listed from
    /// this probability on, keeps that probability as its score, and is not reconciled with the terms.
    pub threshold: Option<f32>,
}

/// A request, with its named aspects looked up.
pub(super) struct ResolvedRequest<'a> {
    pub request: &'a Request<'a>,
    /// Each distinct aspect that the caller named.
    pub named: Vec<NamedAspect>,
}

/// A category or a phrase that the caller named.
#[derive(Clone)]
pub(super) struct NamedAspect {
    pub name: String,
    /// The row of its vector.
    pub row: usize,
    /// How it is spelt, if it is a phrase.
    pub spelling: Option<Spelling>,
}

impl ResolvedRequest<'_> {
    /// Whether the categories that the detector finds are to be judged.
    pub fn detects_categories(&self) -> bool {
        self.named.is_empty() || self.request.also_detect
    }

    /// Whether the aspects are to agree with the terms.
    pub fn is_coherent(&self, model: &Model) -> bool {
        model.config.is_coherent && self.request.threshold.is_none()
    }
}
