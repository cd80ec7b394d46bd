//! The plain text: what a person saw on the screen, without HTML and without hard wraps. Each character
//! keeps its position in the input, so that results can point into the input.

use super::{edit::Edit, markup, wrapping};
use crate::span::Span;

pub struct Plain {
    pub text: String,
    /// For each character of `text`, the code points of the input that it stands for.
    pub origins: Vec<Span>,
}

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

    /// Applies the edits that `find` gives. They must be in order, must each remove at least one byte,
    /// and must not overlap.
    fn edited(self, find: fn(&str) -> Vec<Edit>) -> Self {
        let edits = find(&self.text);
        if edits.is_empty() {
            return self;
        }
        let mut edited = Self { text: String::new(), origins: Vec::new() };
        let mut origins = self.origins.into_iter();
        let mut done = 0;
        for Edit { bytes, replacement } in edits {
            let unchanged = &self.text[done..bytes.start];
            edited.text.extend([unchanged, &replacement]);
            edited.origins.extend(origins.by_ref().take(unchanged.chars().count()));
            done = bytes.end;
            let removed_characters = self.text[bytes].chars().count();
            let origin =
                origins.by_ref().take(removed_characters).reduce(Span::to).expect("no edit is empty");
            edited.origins.extend(replacement.chars().map(|_| origin));
        }
        edited.text += &self.text[done..];
        edited.origins.extend(origins);
        edited
    }
}
