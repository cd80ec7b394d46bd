//! A text as its reader saw it, with the place in the input from which each character came.

use std::ops::Range;

use super::{markup, wrapping};
use crate::analysis::Span;

pub struct Plain {
    pub text: String,
    /// For each character of `text`, the code points of the input that it stands for.
    pub origins: Vec<Span>,
}

/// Some bytes of a text, and what takes their place.
pub type Edit = (Range<usize>, String);

impl Plain {
    /// The input without its HTML and its hard wraps.
    pub fn of(input: &str) -> Self {
        let origins = (0..input.chars().count()).map(|start| Span { start, end: start + 1 }).collect();
        Self { text: input.into(), origins }
            .edited(markup::entities)
            // Exports often escape a text twice, as in `&amp;#39;`.
            .edited(markup::entities)
            .edited(markup::tags)
            .edited(wrapping::hard_wraps)
    }

    /// `find` gives edits that are in order, and of which none is empty or overlaps another.
    fn edited(self, find: fn(&str) -> Vec<Edit>) -> Self {
        let edits = find(&self.text);
        if edits.is_empty() {
            return self;
        }
        let mut edited = Self { text: String::new(), origins: Vec::new() };
        let mut origins = self.origins.into_iter();
        let mut done = 0;
        for (bytes, replacement) in edits {
            let unchanged = &self.text[done..bytes.start];
            edited.text.extend([unchanged, &replacement]);
            edited.origins.extend(origins.by_ref().take(unchanged.chars().count()));
            done = bytes.end;
            let replaced = origins.by_ref().take(self.text[bytes].chars().count()).reduce(Span::to);
            edited.origins.extend(replacement.chars().filter_map(|_| replaced));
        }
        edited.text += &self.text[done..];
        edited.origins.extend(origins);
        edited
    }
}
