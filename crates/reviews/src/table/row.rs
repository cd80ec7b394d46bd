//! The rows of a table, before anything is known about its header.

use super::cells::Column;
use crate::problem::Problem;

/// The header and the text column are found from this many rows.
pub const SAMPLE_ROWS: usize = 1000;

#[derive(Clone, Debug)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    pub(super) fn is_blank(&self, column: usize) -> bool {
        self.cells.get(column).is_none_or(|cell| cell.trim().is_empty())
    }

    /// The number of its cells that are not blank. A row without such cells is skipped.
    pub fn filled(&self) -> usize {
        (0..self.cells.len()).filter(|&at| !self.is_blank(at)).count()
    }
}

/// The rows that have a filled cell, and the problems among them.
pub fn without_empty(
    rows: impl Iterator<Item = Result<Row, Problem>>,
) -> impl Iterator<Item = Result<Row, Problem>> {
    rows.filter(|row| !row.as_ref().is_ok_and(|row| row.filled() == 0))
}

/// The first `width` columns of some rows.
pub fn columns(rows: &[Row], width: usize) -> Vec<Column<'_>> {
    let mut cells = vec![Vec::new(); width];
    for row in rows {
        for (column, cell) in cells.iter_mut().zip(&row.cells) {
            column.push(cell);
        }
    }
    cells.into_iter().map(|column| Column::new(column, rows.len())).collect()
}

/// The most common number of cells in these rows. A tie goes to the larger number.
pub fn usual_width(rows: &[Row]) -> usize {
    let mut widths = Vec::from_iter(rows.iter().map(|row| row.cells.len()));
    widths.sort_unstable();
    widths.chunk_by(usize::eq).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}
