//! Which row of a table is its header, if any is.
//!
//! A title is unlike the cells below it, and a cell of data is like them. So each cell of a row
//! votes, by comparison with the rest of its column.

use std::collections::HashMap;

use super::{
    cells::{Column, Kind, word_count},
    row::Row,
    titles::is_common_title,
};
use crate::{key::key, options::Options, problem::Problem};

/// The header is looked for in this many rows at the start. Empty rows are not counted.
const HEAD_ROWS: usize = 12;
/// A cell is compared with this many below it.
const COMPARED_ROWS: usize = 200;
/// The vote of a cell that is clearly a title. One such vote is enough to make a row the header.
pub const CLEAR_VOTE: i32 = 2;
/// The vote of a cell that the user names as the text column.
const NAMED_VOTE: i32 = 1000;
/// Cells that stand for a missing value. They do not vote.
const PLACEHOLDERS: [&str; 7] = ["-", "?", "na", "nan", "null", "none", "unknown"];

/// The outcome of the search for a header.
pub enum Header {
    /// The row's index in the sample, and the sum of its votes.
    At {
        index: usize,
        votes: i32,
    },
    Absent,
    /// The row at this index could be a header or a review.
    InDoubt(usize),
}

impl Header {
    /// Finds the header in the first rows of a table. `sample` must have no empty rows.
    pub fn find(sample: &[Row], options: &Options) -> Result<Self, Problem> {
        match options.header {
            None => Ok(Self::by_votes(sample, &options.columns)),
            Some(0) => Ok(Self::Absent),
            Some(line) => match sample.iter().position(|row| row.line == line) {
                Some(index) => Ok(Self::At { index, votes: i32::MAX }),
                None => {
                    Err(Problem::at(line, "--header: none of the table's first rows begins on this line"))
                }
            },
        }
    }

    fn by_votes(sample: &[Row], wanted: &[String]) -> Self {
        let candidates = candidates(sample, wanted);
        // The search is reversed so that a tie goes to the earlier row.
        let best = candidates.iter().rev().max_by_key(|candidate| (candidate.votes, candidate.width));
        let Some(&Candidate { index, votes, width }) = best else { return Self::Absent };
        let is_list = candidates.iter().map(|candidate| candidate.width).max() == Some(1);
        if votes >= CLEAR_VOTE {
            let is_unmistakable =
                votes > NAMED_VOTE / 2 || sample[index].cells.iter().any(|cell| key(cell) == "text");
            let is_last_row = index + 1 == sample.len();
            // In the middle of a list of one column, or in the last row, a title looks just like a short
            // review.
            if !is_unmistakable && index > 0 && (is_list || is_last_row) {
                return Self::InDoubt(index);
            }
            if width > 1 || is_list {
                return Self::At { index, votes };
            }
        }
        let first_row_is_data = candidates[0].votes < 0;
        if first_row_is_data && (votes < 0 || is_list) {
            return Self::Absent;
        }
        Self::InDoubt(if is_list { 0 } else { index })
    }
}

/// A row that could be the header.
struct Candidate {
    index: usize,
    votes: i32,
    /// The number of its filled cells.
    width: usize,
}

/// The rows that could be the header, in order. `wanted` are the columns that the user named.
fn candidates(sample: &[Row], wanted: &[String]) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (index, row) in sample.iter().enumerate().take(HEAD_ROWS) {
        let width = row.filled();
        // Only captions and notes stand above a header, and they have fewer cells than it.
        let may_be_note = |above: &Row| above.filled() < width || above.filled() == 1;
        if !sample[..index].iter().all(may_be_note) {
            continue;
        }
        let mut votes: i32 = votes(sample, index, wanted).iter().sum();
        if width > 1 && continues(sample, index) {
            votes += CLEAR_VOTE;
        }
        candidates.push(Candidate { index, votes, width });
    }
    candidates
}

/// Whether the row below a header is the header's second half, as under merged cells.
pub fn continues(sample: &[Row], header: usize) -> bool {
    let Some(row) = sample.get(header + 1) else { return false };
    let votes = votes(sample, header + 1, &[]);
    let fills_a_gap = (1..row.cells.len()).any(|at| sample[header].is_blank(at) && !row.is_blank(at));
    let has_objection = (0..row.cells.len()).any(|at| votes[at] < 0 && !row.is_blank(at));
    let in_favour: i32 = votes.iter().filter(|&&vote| vote > 0).sum();
    fills_a_gap && !has_objection && in_favour >= CLEAR_VOTE
}

/// The vote of each column on whether a row is the header.
fn votes(sample: &[Row], index: usize, wanted: &[String]) -> Vec<i32> {
    let row = &sample[index];
    // Files that were joined repeat their header.
    let below = sample[index + 1..].iter().filter(|other| other.cells != row.cells).take(COMPARED_ROWS);
    let below = Vec::from_iter(below);
    let width = below.first().map_or(0, |next| next.cells.len()).max(row.cells.len());
    let vote_of = |at: usize| {
        let column = Column::new(below.iter().filter_map(|other| other.cells.get(at)), below.len());
        let cell = row.cells.get(at).map_or("", |cell| cell.trim());
        if cell.is_empty() {
            // A filled column usually has a title. The first is an exception, because pandas writes its
            // index there.
            if at > 0 && !column.filled.is_empty() { -1 } else { 0 }
        } else if Kind::of(cell) != Kind::Number && wanted.iter().any(|name| key(name) == key(cell)) {
            NAMED_VOTE
        } else if PLACEHOLDERS.contains(&key(cell).as_str()) {
            0
        } else {
            vote(cell, &column)
        }
    };
    (0..width).map(vote_of).collect()
}

/// One cell's vote. It is positive if the cell looks like a title for the cells below it, and negative if
/// it looks like one of them.
fn vote(cell: &str, below: &Column) -> i32 {
    if below.filled.contains(&cell) || Kind::of(cell) == Kind::Number {
        return -CLEAR_VOTE;
    }
    let for_name = if is_common_title(cell) { CLEAR_VOTE } else { 0 };
    let is_sentence = cell.ends_with(['.', '!', '。', '！'])
        || (word_count(cell) >= 4 && !cell.ends_with(['?', '？', ':']));
    let for_contrast = match below.uniform_kind() {
        Some(kind) if kind == Kind::of(cell) => -CLEAR_VOTE,
        Some(_) => CLEAR_VOTE,
        None => {
            let chance = chance_of_new_value(below);
            if chance < 0.05 {
                CLEAR_VOTE
            } else if chance < 0.3 {
                1
            } else if is_sentence {
                -1
            } else if word_count(cell) <= 1 && below.share(|other| word_count(other) > 1) > 0.95 {
                1
            } else {
                0
            }
        }
    };
    for_name + for_contrast
}

/// The probability that one more cell of a column differs from all its cells so far. This is the
/// Good-Turing estimate: the share of cells whose value occurs only once. It is small in a column of
/// categories.
fn chance_of_new_value(column: &Column) -> f32 {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for cell in &column.filled {
        *counts.entry(cell).or_default() += 1;
    }
    let seen_once = counts.values().filter(|&&count| count == 1).count();
    (seen_once + 1) as f32 / (column.filled.len() + 1) as f32
}
