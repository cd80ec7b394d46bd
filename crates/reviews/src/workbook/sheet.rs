//! The rows of one sheet, as the user saw them.

use std::{
    collections::{BTreeMap, HashMap},
    iter::Peekable,
};

use calamine::Dimensions;

use crate::{
    limit::MAX_RECORD_BYTES,
    problem::Problem,
    table::{Row, SAMPLE_ROWS, without_empty},
};

/// The number of columns in a sheet of Excel.
const MAX_COLUMNS: u32 = 16_384;

/// A cell that is not empty.
pub struct Cell {
    /// Its row and its column, from 0.
    pub position: (u32, u32),
    /// Its text, or `None` for a formula that was never calculated. Scripts that write workbooks leave
    /// such formulas.
    pub text: Option<String>,
}

pub type Cells<'a> = Box<dyn Iterator<Item = Result<Cell, Problem>> + 'a>;

/// Groups a sheet's cells into rows. A cell that is merged with those below it is repeated in each of
/// their rows.
pub struct Rows<'a> {
    cells: Peekable<Cells<'a>>,
    /// The last row of each merged region, by the position at which the region starts.
    merges: HashMap<(u32, u32), u32>,
    /// For each column that a merged region covers in the current row, the region's last row and its text.
    covering: BTreeMap<u32, (u32, String)>,
}

impl<'a> Rows<'a> {
    pub fn new(cells: Cells<'a>, merges: &[Dimensions]) -> Self {
        let merges = merges.iter().map(|region| (region.start, region.end.0)).collect();
        Self { cells: cells.peekable(), merges, covering: BTreeMap::new() }
    }

    /// The first rows that are not empty, and the first problem among them.
    pub fn sample(self) -> (Vec<Row>, Option<Problem>) {
        let mut sample = Vec::new();
        let mut first_problem = None;
        let mut bytes = 0;
        for row in without_empty(self).take(SAMPLE_ROWS) {
            match row {
                Ok(_) if bytes > 2 * MAX_RECORD_BYTES => break,
                Ok(row) => {
                    bytes += row.cells.iter().map(|cell| cell.len() + 1).sum::<usize>();
                    sample.push(row);
                }
                Err(problem) => first_problem = first_problem.or(Some(problem)),
            }
        }
        (sample, first_problem)
    }

    fn read_row(&mut self, index: u32) -> Result<Row, Problem> {
        let line = index as usize + 1;
        self.covering.retain(|_, (last_row, _)| *last_row >= index);
        let mut texts =
            BTreeMap::from_iter(self.covering.iter().map(|(&column, (_, text))| (column, text.clone())));
        let mut bytes: usize = texts.values().map(String::len).sum();
        let mut problem = None;
        let is_in_row = |cell: &Result<Cell, Problem>| match cell {
            Ok(Cell { position: (row, _), .. }) => *row == index,
            Err(_) => false,
        };
        // The row is read to its end even after a problem, so that the next row starts in the right place.
        while let Some(Ok(Cell { position, text })) = self.cells.next_if(is_in_row) {
            let (_, column) = position;
            bytes += text.as_ref().map_or(0, String::len);
            if column >= MAX_COLUMNS {
                problem = Some(Problem::damaged_workbook("a cell lies beyond the last column"));
            } else if bytes > MAX_RECORD_BYTES {
                problem = Some(Problem::too_long(line));
            } else if let Some(text) = text {
                if let Some(&last_row) = self.merges.get(&position) {
                    self.covering.insert(column, (last_row, text.clone()));
                }
                texts.entry(column).or_insert(text);
            } else {
                problem = Some(Problem::at(line, uncalculated(column)));
            }
        }
        if let Some(problem) = problem {
            return Err(problem);
        }
        let width = texts.last_key_value().map_or(0, |(column, _)| column + 1);
        let cells = (0..width).map(|column| texts.remove(&column).unwrap_or_default()).collect();
        Ok(Row { line, cells })
    }
}

impl Iterator for Rows<'_> {
    type Item = Result<Row, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.cells.peek()? {
            Ok(cell) => {
                let (index, _) = cell.position;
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
