//! An analysis as a flat list, for outputs that are tables.

use polyaspect_core::analysis::{Analysis, Polarity, Span};

/// A term, an aspect or an unreadable sentence, as a row of a table shows it.
#[derive(Default)]
pub struct Finding<'a> {
    /// It is `term`, `aspect` or `unreadable`.
    pub kind: &'static str,
    /// The term's text, or the aspect.
    pub aspect: &'a str,
    /// A term's category.
    pub category: &'a str,
    /// The polarity, or `None` if the aspect is not discussed.
    pub polarity: Option<Polarity>,
    /// The probability of that polarity.
    pub confidence: Option<f32>,
    /// The probability that the text has this term or discusses this aspect.
    pub score: Option<f32>,
    /// Its position in the review.
    pub span: Option<Span>,
    /// The words that RATS kept, or those that could not be read.
    pub evidence: String,
}

impl<'a> Finding<'a> {
    /// Lists the terms, then the aspects, and then the unreadable sentences.
    pub fn all_of(analysis: &'a Analysis) -> Vec<Self> {
        let code_points: Vec<char> = analysis.text.chars().collect();
        let quote = |&[start, end]: &[usize; 2]| String::from_iter(&code_points[start..end]);
        let terms = analysis.terms.iter().map(|term| Self {
            kind: "term",
            aspect: &term.text,
            category: &term.category,
            polarity: Some(term.polarity),
            confidence: Some(term.confidence),
            score: Some(term.score),
            span: Some(term.span),
            evidence: String::new(),
        });
        let aspects = analysis.aspects.iter().map(|aspect| Self {
            kind: "aspect",
            aspect: &aspect.aspect,
            category: "",
            polarity: aspect.polarity,
            confidence: aspect.confidence,
            score: Some(aspect.score),
            span: Some(aspect.span),
            evidence: match aspect.polarity {
                Some(_) => Vec::from_iter(aspect.evidence.iter().map(quote)).join(" … "),
                None => String::new(),
            },
        });
        let unreadable = analysis.unreadable.iter().map(|span @ &[start, end]| Self {
            kind: "unreadable",
            span: Some(Span { start, end }),
            evidence: quote(span),
            ..Self::default()
        });
        terms.chain(aspects).chain(unreadable).collect()
    }
}
