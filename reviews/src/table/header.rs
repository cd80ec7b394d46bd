//! Which row of a table is its header, if any is.
//!
//! A title is unlike the cells below it, and a cell of data is like them. So each cell of a row
//! votes, by comparison with the rest of its column.

use std::collections::HashMap;

use super::{
    Row,
    cells::{Column, Kind, word_count},
    titles::{is_common_title, key},
};
use crate::{Options, Problem};

/// The header is among this many rows that are not empty.
const HEAD_ROWS: usize = 12;
/// A cell is compared with this many below it.
const COMPARED_ROWS: usize = 200;
/// The vote of one telling cell, which is enough to make a header.
pub const CLEAR_VOTE: i32 = 2;
/// The vote of a cell that the user names as the text column.
const NAMED_VOTE: i32 = 1000;
/// What stands for a missing value, and so says nothing of its row.
const PLACEHOLDERS: [&str; 7] = ["-", "?", "na", "nan", "null", "none", "unknown"];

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
    /// `sample` has no empty rows.
    pub fn find(sample: &[Row], options: &Options) -> Result<Self, Problem> {
        match options.header {
            Some(0) => return Ok(Self::Absent),
            Some(line) => {
                let index = sample.iter().position(|row| row.line == line);
                let index =
                    index.ok_or(Problem::at(line, "--header: no row of the table's start begins here"))?;
                return Ok(Self::At { index, votes: i32::MAX });
            }
            None => {}
        }
        // Titles and notes above a header have fewer cells than it.
        let is_widest_yet = |&at: &usize| {
            sample[..at].iter().all(|above| above.filled() < sample[at].filled() || above.filled() == 1)
        };
        let scored = (0..sample.len().min(HEAD_ROWS)).filter(is_widest_yet).map(|at| {
            let votes: i32 = votes(sample, at, &options.columns).iter().sum();
            let has_second_half = sample[at].filled() > 1 && continues(sample, at);
            (votes + if has_second_half { CLEAR_VOTE } else { 0 }, sample[at].filled(), at)
        });
        let scored = Vec::from_iter(scored);
        let Some(&(votes, width, index)) =
            scored.iter().rev().max_by_key(|&&(votes, width, _)| (votes, width))
        else {
            return Ok(Self::Absent);
        };
        let widest = scored.iter().map(|&(_, width, _)| width).max().unwrap_or(0);
        let is_unmistakable =
            votes > NAMED_VOTE / 2 || sample[index].cells.iter().any(|cell| key(cell) == "text");
        Ok(match scored[0].0 {
            // In a list, or above the last row, nothing tells a title from a review.
            _ if votes >= CLEAR_VOTE
                && !is_unmistakable
                && index > 0
                && (widest == 1 || index + 1 == sample.len()) =>
            {
                Self::InDoubt(index)
            }
            _ if votes >= CLEAR_VOTE && (width > 1 || widest == 1) => Self::At { index, votes },
            first if first < 0 && (votes < 0 || widest == 1) => Self::Absent,
            _ => Self::InDoubt(if widest == 1 { 0 } else { index }),
        })
    }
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
            // pandas gives its index, in the first column, no title.
            -i32::from(at > 0 && !column.filled.is_empty())
        } else if Kind::of(cell) != Kind::Number && wanted.iter().any(|name| key(name) == key(cell)) {
            NAMED_VOTE
        } else if PLACEHOLDERS.contains(&&key(cell)[..]) {
            0
        } else {
            vote(cell, &column)
        }
    };
    (0..width).map(vote_of).collect()
}

fn vote(cell: &str, below: &Column) -> i32 {
    if below.filled.contains(&cell) || Kind::of(cell) == Kind::Number {
        return -CLEAR_VOTE;
    }
    let for_name = if is_common_title(cell) { CLEAR_VOTE } else { 0 };
    let is_sentence =
        cell.ends_with(['.', '!', '。', '！']) || word_count(cell) >= 4 && !cell.ends_with(['?', '？', ':']);
    let for_contrast = match below.uniform_kind() {
        Some(kind) if kind == Kind::of(cell) => -CLEAR_VOTE,
        Some(_) => CLEAR_VOTE,
        None => match chance_of_new_value(below) {
            chance if chance < 0.05 => CLEAR_VOTE,
            chance if chance < 0.3 => 1,
            _ if is_sentence => -1,
            _ => i32::from(word_count(cell) <= 1 && below.share(|other| word_count(other) > 1) > 0.95),
        },
    };
    for_name + for_contrast
}

/// How likely another cell of a column is to differ from all that it has. Good and Turing estimate
/// that by the share of values that occur once. It is small in a column of categories.
fn chance_of_new_value(column: &Column) -> f32 {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    column.filled.iter().for_each(|cell| *counts.entry(cell).or_default() += 1);
    (counts.values().filter(|&&count| count == 1).count() + 1) as f32 / (column.filled.len() + 1) as f32
}
