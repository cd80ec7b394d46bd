//! What a caller asks of a text.

/// One text to analyse. End a literal with `..Request::default()`, since a later release may add fields.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// The text, in any language and of any length.
    pub text: &'a str,
    /// Categories or phrases to judge. With none, the model detects its categories.
    pub aspects: &'a [String],
    /// Whether to detect categories even though aspects are named. They then come before the named ones.
    pub also_detect: bool,
    /// The kind of review. With none, the model finds it.
    pub domain: Option<&'a str>,
    /// Whether the answer carries the trace.
    pub trace: bool,
    /// If it is set, a category is listed from this score on, and keeps the detector's probability as its
    /// score. That suits training. By default the close categories of a large domain pool theirs.
    pub threshold: Option<f32>,
}

/// A request, with its named aspects looked up.
pub(super) struct ResolvedRequest<'a> {
    pub request: &'a Request<'a>,
    /// Each distinct aspect that the caller named, with the row of its vector.
    pub named: Vec<(String, usize)>,
}

impl ResolvedRequest<'_> {
    /// Whether the categories that the detector finds are to be judged.
    pub fn detects_categories(&self) -> bool {
        self.named.is_empty() || self.request.also_detect
    }
}
