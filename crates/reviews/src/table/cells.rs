//! Classifies cells and columns by what they hold. This tells the reviews, which are prose, from ids,
//! numbers, names and columns that are nearly empty.

use std::collections::HashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Blank,
    /// Digits and no letter: a rating, a price, a date or a time.
    Number,
    /// Something for a program to read: an id, a web address, or JSON.
    Code,
    Words,
}

impl Kind {
    pub fn of(cell: &str) -> Self {
        let cell = cell.trim();
        let is_identifier = || {
            cell.bytes().all(|byte| byte.is_ascii_graphic())
                && cell.contains(|c: char| c.is_ascii_digit() || "_@/".contains(c))
        };
        let is_json = || {
            ["{\"", "{'", "[\"", "['", "[[", "[{", "[]"].iter().any(|opening| cell.starts_with(opening))
                && cell.ends_with([']', '}'])
        };
        if cell.is_empty() {
            Self::Blank
        } else if !cell.contains(char::is_alphabetic) && cell.contains(char::is_numeric) {
            Self::Number
        } else if is_identifier() || is_json() {
            Self::Code
        } else {
            Self::Words
        }
    }

    pub fn is_number_or_code(self) -> bool {
        matches!(self, Self::Number | Self::Code)
    }
}

/// Roughly how many words a cell has. A name such as "Ann Lee" or "New York" counts as one.
pub fn word_count(cell: &str) -> usize {
    // Thai, kana and Chinese characters are written without spaces.
    let is_unspaced =
        |c: &char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}');
    let count = |(at, word): (usize, &str)| match word.chars().filter(is_unspaced).count() {
        0 => {
            let is_in_name =
                at > 0 && word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
            usize::from(word.contains(char::is_alphabetic) && !is_in_name)
        }
        characters => (characters / 2).max(1),
    };
    if Kind::of(cell) == Kind::Words { cell.split_whitespace().enumerate().map(count).sum() } else { 0 }
}

/// A sample of one column.
pub struct Column<'a> {
    /// Its cells that are not blank, trimmed.
    pub filled: Vec<&'a str>,
    rows: usize,
}

impl<'a> Column<'a> {
    /// `rows` also counts the rows that have no cell in this column.
    pub fn new(cells: impl IntoIterator<Item = &'a String>, rows: usize) -> Self {
        Self {
            filled: cells.into_iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty()).collect(),
            rows,
        }
    }

    /// The share of its filled cells that pass a test, or 0 if there are none.
    pub fn share(&self, test: impl Fn(&str) -> bool) -> f32 {
        self.filled.iter().filter(|cell| test(cell)).count() as f32 / self.filled.len().max(1) as f32
    }

    /// Whether nine in ten of its filled cells are of one kind.
    pub fn is_mostly(&self, kind: Kind) -> bool {
        self.share(|cell| Kind::of(cell) == kind) >= 0.9
    }

    /// The column's kind if it holds mostly numbers or mostly codes, and otherwise `None`.
    pub fn uniform_kind(&self) -> Option<Kind> {
        [Kind::Number, Kind::Code].into_iter().find(|&kind| self.is_mostly(kind))
    }

    pub fn is_near_empty(&self) -> bool {
        self.filled.len() * 10 < self.rows
    }

    /// Whether its cells have at least two words on average.
    pub fn is_prose(&self) -> bool {
        !self.filled.is_empty()
            && self.filled.iter().map(|cell| word_count(cell)).sum::<usize>() >= 2 * self.filled.len()
    }

    /// The number of words in its cells that have more than one word. A value that recurs, as a product's
    /// name does, counts once.
    pub fn prose_words(&self) -> usize {
        let distinct: HashSet<_> = self.filled.iter().collect();
        distinct.into_iter().map(|cell| word_count(cell)).filter(|&words| words > 1).sum()
    }
}
