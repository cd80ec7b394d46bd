//! Reads a table's rows, and checks the quotation marks of each.

use std::io::BufRead;

use super::{quoting::Evidence, records::Dialect};
use crate::{
    lines::Lines,
    problem::Problem,
    table::{Row, without_empty},
    text::Text,
};

pub fn rows(
    lines: Lines<impl BufRead>,
    dialect: Dialect,
    evidence: Option<Evidence>,
) -> impl Iterator<Item = Result<Row, Problem>> {
    dialect.records(lines).map(move |record| {
        let record = record?;
        if let Some(evidence) = evidence {
            evidence.check(&record, dialect)?;
        }
        Ok(record.row)
    })
}

/// The first rows that are not empty, and the first problem among them.
pub fn sample(
    text: &Text,
    dialect: Dialect,
    evidence: Option<Evidence>,
    count: usize,
) -> (Vec<Row>, Option<Problem>) {
    let mut rows = Vec::from_iter(without_empty(rows(text.lines(), dialect, evidence)).take(count));
    // A problem in the last row may only mean that the head ends in the middle of a cell.
    if !text.is_whole() {
        rows.pop_if(|last| last.is_err());
    }
    let problem = rows.iter().find_map(|row| row.clone().err());
    (rows.into_iter().flatten().collect(), problem)
}
