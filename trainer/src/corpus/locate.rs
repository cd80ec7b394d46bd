//! Finds a labelled term in its sentence.

use polyaspect_model::analysis::Span;

/// What a file says of where some words are.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    /// They start at this offset. In published files it may count UTF-16 units, so the nearest occurrence counts.
    Stated(usize),
    /// They are the nearest occurrence to this offset that is not inside a word, if there is one.
    Near(usize),
}

impl Place {
    /// The first occurrence that is not inside a word, if there is one.
    pub const FIRST: Self = Self::Near(0);
}

/// The occurrence of `term` at that place, in any letter case.
pub fn locate(term: &str, text: &str, place: Place) -> Option<Span> {
    let fold = |c: char| if c.is_whitespace() { ' ' } else { c.to_lowercase().next().unwrap_or(c) };
    let (term, text): (Vec<_>, Vec<_>) = (term.chars().map(fold).collect(), text.chars().map(fold).collect());
    let starts = text
        .windows(term.len().max(1))
        .enumerate()
        .filter(|(_, window)| *window == term)
        .map(|(start, _)| start);
    let is_letter = |at: Option<usize>| at.and_then(|at| text.get(at)).is_some_and(|c| c.is_alphanumeric());
    let inner_ends = |start: usize| {
        usize::from(is_letter(start.checked_sub(1))) + usize::from(is_letter(Some(start + term.len())))
    };
    let start = starts.min_by_key(|&start| match place {
        Place::Stated(offset) => (0, start.abs_diff(offset)),
        Place::Near(offset) => (inner_ends(start), start.abs_diff(offset)),
    })?;
    Some(Span { start, end: start + term.len() })
}
