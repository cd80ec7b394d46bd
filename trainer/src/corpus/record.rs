//! A sentence as a file states it, and the checks that make labels of it.

use polyaspect_model::{
    analysis::{Polarity, Span},
    metrics::{Labelled, Opinion},
    text,
};
use polyaspect_reviews::{MAX_RECORD_BYTES, Problem};

use super::locate::{Place, locate};

/// A sentence of a labelled corpus.
#[derive(Clone, Debug, PartialEq)]
pub struct CorpusSentence {
    /// Its text and opinions.
    pub labelled: Labelled,
    /// For each opinion, the words that express it, if the corpus marks them.
    pub expressions: Vec<Option<Span>>,
    /// The position of its review in the file.
    pub review: usize,
    /// The corpus left it unlabelled, so its lack of opinions teaches nothing.
    pub out_of_scope: bool,
    /// The labels name a term that is not in the text, so its lack of a span teaches nothing.
    pub has_lost_term: bool,
}

/// All that a file of labels holds, and all that is wrong with it.
#[derive(Debug, Default)]
pub struct LabelFile {
    /// Its sentences in order, each with its line.
    pub sentences: Vec<(usize, CorpusSentence)>,
    /// The problems that keep the file from being used.
    pub errors: Vec<Problem>,
    /// What is odd about the file, but does not keep it from being used.
    pub notes: Vec<Problem>,
}

/// A sentence as a file states it.
#[derive(Debug, Default)]
pub struct Record {
    pub line: usize,
    pub text: String,
    pub review: usize,
    pub out_of_scope: bool,
    /// Whether a term that is not in the text is a known fault of the format, and no error.
    pub may_lose_terms: bool,
    pub opinions: Vec<Statement>,
}

/// An opinion as a file states it.
#[derive(Debug, Default)]
pub struct Statement {
    pub line: usize,
    pub term: Option<String>,
    /// Where the term is said to start.
    pub start: Option<usize>,
    pub category: Option<String>,
    /// It is `None` in a format that has no polarities.
    pub polarity: Option<String>,
    /// The words that express the opinion.
    pub expression: Option<String>,
    /// Where those words are said to start.
    pub expression_start: Option<usize>,
}

/// The polarity of this name, or `None` for `conflict`.
pub fn polarity_named(name: &str) -> Result<Option<Polarity>, String> {
    let name = name.trim().to_lowercase();
    match Polarity::ALL
        .into_iter()
        .find(|polarity| [polarity.name(), &polarity.name()[..3]].contains(&&name[..]))
    {
        None if name.is_empty() => Err("the opinion has no polarity".into()),
        None if name != "conflict" => {
            Err(format!("the polarity `{name}` is not positive, negative, neutral or conflict"))
        }
        polarity => Ok(polarity),
    }
}

impl Record {
    pub fn add_to(self, LabelFile { sentences, errors, notes }: &mut LabelFile) {
        let Self { line, text, review, out_of_scope, may_lose_terms, opinions: statements } = self;
        if text.len() > MAX_RECORD_BYTES {
            return errors.push(Problem::at(
                line,
                format!("the sentence is longer than the limit of {MAX_RECORD_BYTES} bytes"),
            ));
        }
        let words = text::words(&text);
        if words.is_empty() {
            notes.push(Problem::at(line, "the sentence is empty"));
        }
        let mut opinions = Vec::<Opinion>::new();
        let mut has_lost_term = false;
        let mut expressions = Vec::new();
        for Statement { line, term, start, category, polarity, expression, expression_start } in statements {
            let mut note = |reason: String| notes.push(Problem::at(line, reason));
            let expression_place = expression_start.map_or(Place::FIRST, Place::Stated);
            let expression = named(&expression).and_then(|words| locate(words, &text, expression_place));
            let beside_expression = expression.map_or(Place::FIRST, |span| Place::Near(span.start));
            let term = named(&term);
            let target =
                term.and_then(|term| locate(term, &text, start.map_or(beside_expression, Place::Stated)));
            match (term, target) {
                (Some(term), None) if may_lose_terms => {
                    note(format!("the term `{term}` is not in its sentence, which then teaches no term"));
                    has_lost_term = true;
                }
                (Some(term), None) => {
                    errors.push(Problem::at(line, format!("the term `{term}` is not in its sentence")))
                }
                (Some(term), Some(span)) => {
                    oddities(term, span, start, &text, &words, &opinions).for_each(&mut note)
                }
                (None, _) => {}
            }
            let polarity = match polarity.as_deref().map(polarity_named) {
                Some(Err(reason)) => {
                    errors.push(Problem::at(line, reason));
                    continue;
                }
                Some(Ok(None)) => {
                    note("a conflict teaches no polarity".into());
                    None
                }
                named => named.and_then(|named| named.ok()?),
            };
            let opinion = Opinion {
                target,
                category: category.map(|name| name.trim().into()).filter(|name: &String| !name.is_empty()),
                polarity,
            };
            if opinions.contains(&opinion) {
                note("the opinion repeats an earlier one".into());
            }
            opinions.push(opinion);
            expressions.push(expression);
        }
        let labelled = Labelled { text, opinions };
        sentences.push((line, CorpusSentence { labelled, expressions, review, out_of_scope, has_lost_term }));
    }
}

/// The words of a field, unless it is empty or `NULL`.
fn named(field: &Option<String>) -> Option<&str> {
    field.as_deref().map(str::trim).filter(|words| !["", "NULL"].contains(words))
}

/// What is odd about a term that was found at `span`, given the `earlier` opinions of its sentence.
fn oddities(
    term: &str,
    span: Span,
    stated: Option<usize>,
    text: &str,
    words: &[text::Word],
    earlier: &[Opinion],
) -> impl Iterator<Item = String> {
    let term_words = &words[text::words_in(words, span)];
    let found = [
        (
            stated.is_some_and(|stated| stated != span.start),
            format!("is at {}, not at its stated offset", span.start),
        ),
        (span.of(text) != term, format!("is spelt `{}` in its sentence", span.of(text))),
        (
            term_words.is_empty() || text::span_of(term_words) != span,
            "starts or ends inside a word, where no term is ever found".into(),
        ),
        (
            earlier
                .iter()
                .filter_map(|opinion| opinion.target)
                .any(|other| other != span && other.overlaps(span)),
            "overlaps another".into(),
        ),
    ];
    found
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(move |(_, what)| format!("the term `{term}` {what}"))
}
