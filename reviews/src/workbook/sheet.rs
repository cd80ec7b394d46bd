//! The rows of one sheet, as the user saw them.

use std::{
    collections::{BTreeMap, HashMap},
    iter::Peekable,
};

use calamine::Dimensions;

use super::damaged;
use crate::{MAX_RECORD_BYTES, Problem, table::Row};

/// Excel has no more.
const MAX_COLUMNS: u32 = 16_384;

/// A cell that is not empty.
pub struct Cell {
    /// Its row and its column, from 0.
    pub position: (u32, u32),
    /// `None` for a formula that was never calculated, as scripts leave them.
    pub text: Option<String>,
}

pub type Cells<'a> = Box<dyn Iterator<Item = Result<Cell, Problem>> + 'a>;

/// A cell that is merged with those below it stands in each of their rows.
pub struct Rows<'a> {
    cells: Peekable<Cells<'a>>,
    /// The last row of the region that starts at a position.
    merges: HashMap<(u32, u32), u32>,
    /// For each column that a region covers now, its last row and its text.
    covering: BTreeMap<u32, (u32, String)>,
}

impl<'a> Rows<'a> {
    pub fn new(cells: Cells<'a>, merges: &[Dimensions]) -> Self {
        let merges = merges.iter().map(|region| (region.start, region.end.0)).collect();
        Self { cells: cells.peekable(), merges, covering: BTreeMap::new() }
    }

    fn read_row(&mut self, index: u32) -> Result<Row, Problem> {
        let line = index as usize + 1;
        self.covering.retain(|_, (last_row, _)| *last_row >= index);
        let mut texts =
            BTreeMap::from_iter(self.covering.iter().map(|(&column, (_, text))| (column, text.clone())));
        let mut bytes: usize = texts.values().map(String::len).sum();
        let mut problem = None;
        while let Some(Ok(Cell { position, text })) =
            self.cells.next_if(|cell| cell.as_ref().is_ok_and(|cell| cell.position.0 == index))
        {
            bytes += text.as_ref().map_or(0, String::len);
            match text {
                _ if position.1 >= MAX_COLUMNS => {
                    problem = Some(damaged("a cell lies beyond the last column"))
                }
                _ if bytes > MAX_RECORD_BYTES => problem = Some(Problem::too_long(line)),
                None => problem = Some(Problem::at(line, uncalculated(position.1))),
                Some(text) => {
                    if let Some(&last_row) = self.merges.get(&position) {
                        self.covering.insert(position.1, (last_row, text.clone()));
                    }
                    texts.entry(position.1).or_insert(text);
                }
            }
        }
        let width = texts.last_key_value().map_or(0, |(column, _)| column + 1);
        let cells = (0..width).map(|column| texts.remove(&column).unwrap_or_default()).collect();
        problem.map_or(Ok(Row { line, cells }), Err)
    }
}

impl Iterator for Rows<'_> {
    type Item = Result<Row, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.cells.peek()? {
            Ok(cell) => {
                let index = cell.position.0;
                Some(self.read_row(index))
            }
            Err(_) => self.cells.next()?.err().map(Err),
        }
    }
}

fn uncalculated(column: u32) -> String {
    format!(
        "the formula in column {} has no stored value: open the workbook in a spreadsheet, and save it again",
        column + 1
    )
}
