//! From the rows of a table, whatever file they came from, to reviews.

mod cells;
mod header;
mod text_column;
mod titles;

pub use cells::{Column, Kind, word_count};
pub use header::{CLEAR_VOTE, Header};
pub use text_column::{may_be_text, text_columns};
pub use titles::{is_common_title, key, shown};

use crate::{Options, Problem, Review};

/// The header and the text column are found from this many rows.
pub const SAMPLE_ROWS: usize = 1000;

#[derive(Clone, Debug)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    fn is_blank(&self, column: usize) -> bool {
        self.cells.get(column).is_none_or(|cell| cell.trim().is_empty())
    }

    /// The number of its cells that are not blank. A row with none is no record.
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
        cells.iter_mut().zip(&row.cells).for_each(|(column, cell)| column.push(cell));
    }
    cells.into_iter().map(|column| Column::new(column, rows.len())).collect()
}

/// The commonest number of cells among some rows, and the larger of two that are as common.
pub fn usual_width(rows: &[Row]) -> usize {
    let mut widths = Vec::from_iter(rows.iter().map(|row| row.cells.len()));
    widths.sort_unstable();
    widths.chunk_by(usize::eq).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}

/// One text from those of several columns. An empty line ends a sentence, whatever stands before it.
pub fn joined(mut texts: Vec<String>) -> String {
    if texts.len() > 1 {
        texts.retain(|text| !text.trim().is_empty());
    }
    texts.join("\n\n")
}

/// Where a table's rows come from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// A row with too few or too many cells has been misread.
    Delimited,
    /// A row ends at its last filled cell.
    Sheet,
}

/// Where a table has its header, its text and its ids.
pub struct Layout {
    origin: Origin,
    /// The header's last line, or 0 if there is none.
    header_line: usize,
    /// As the header has them, and blank where it has none.
    titles: Vec<String>,
    text_columns: Vec<usize>,
    /// Whether the sample has a row below the header.
    pub has_sample: bool,
}

impl Layout {
    /// `sample` is the table's first rows that are not empty.
    pub fn find(sample: &[Row], origin: Origin, options: &Options) -> Result<Self, Problem> {
        if sample.is_empty() {
            return Err(Problem::whole("the table is empty"));
        }
        let (mut titles, body_start) = match Header::find(sample, options)? {
            Header::At { index, .. } if options.header.is_none() && header::continues(sample, index) => {
                (stacked(&sample[index], &sample[index + 1]), index + 2)
            }
            Header::At { index, .. } => (sample[index].cells.clone(), index + 1),
            Header::Absent => (vec![String::new(); usual_width(sample)], 0),
            Header::InDoubt(index) => {
                let line = sample[index].line;
                return Err(Problem::at(line, "this could be the header, or a review").advise(
                    &format!("add --header {line} if it is the header, or --header 0 if there is none"),
                    "start the file with a header in which one column is called `text`",
                ));
            }
        };
        let (above, body) = sample.split_at(body_start);
        if origin == Origin::Sheet {
            let width = body.iter().map(|row| row.cells.len()).fold(titles.len(), usize::max);
            titles.resize(width, String::new());
        }
        let text_columns = text_columns(&titles, &columns(body, titles.len()), &options.columns)?;
        let header_line = above.last().map_or(0, |row| row.line);
        Ok(Self { origin, header_line, titles, text_columns, has_sample: !body.is_empty() })
    }

    pub fn description(&self) -> String {
        let header = match (self.header_line, self.origin) {
            (0, _) => "no header".into(),
            (line, Origin::Delimited) => format!("header on line {line}"),
            (row, Origin::Sheet) => format!("header on row {row}"),
        };
        let column = |&at: &usize| match self.titles[at].trim() {
            "" => titles::unnamed(at),
            title => format!("{} ({})", titles::unnamed(at), shown(title)),
        };
        format!("{header}, text in {}", Vec::from_iter(self.text_columns.iter().map(column)).join(" and "))
    }

    /// `rows` are all of the table's, from its start.
    pub fn reviews(
        self,
        rows: impl Iterator<Item = Result<Row, Problem>>,
    ) -> impl Iterator<Item = Result<Review, Problem>> {
        let header_line = self.header_line;
        let records =
            without_empty(rows).filter(move |row| !row.as_ref().is_ok_and(|row| row.line <= header_line));
        let names = titles::unique_names(&self.titles);
        let id_column =
            (0..names.len()).find(|at| key(&self.titles[*at]) == "id" && !self.text_columns.contains(at));
        (1..).zip(records).map(move |(number, row)| {
            let mut row = row?;
            self.check_width(&row)?;
            row.cells.resize(row.cells.len().max(names.len()), String::new());
            let text = joined(self.text_columns.iter().map(|&at| row.cells[at].clone()).collect());
            let mut review = Review { line: row.line, ..Review::numbered(number, text) };
            for (at, cell) in row.cells.into_iter().enumerate() {
                let has_title = self.titles.get(at).is_some_and(|title| !title.trim().is_empty());
                if Some(at) == id_column {
                    review.id = cell.into();
                } else if self.text_columns != [at] && (has_title || !cell.trim().is_empty()) {
                    let name = names.get(at).cloned().unwrap_or_else(|| titles::unnamed(at));
                    review.columns.push((name, cell.into()));
                }
            }
            Ok(review)
        })
    }

    /// Separators at the end of a line, with nothing between them, make no difference.
    fn check_width(&self, row: &Row) -> Result<(), Problem> {
        let width = self.titles.len();
        let needed =
            self.titles.iter().rposition(|title| !title.trim().is_empty()).map_or(width, |last| last + 1);
        let has_strays = (width..row.cells.len()).any(|at| !row.is_blank(at));
        if self.origin == Origin::Sheet || row.cells.len() >= needed && !has_strays {
            return Ok(());
        }
        let others = if self.header_line == 0 { "most rows have" } else { "the header has" };
        let problem =
            Problem::at(row.line, format!("the row has {} cells, but {others} {width}", row.cells.len()));
        if self.header_line == 0 || row.cells.len() == 1 {
            return Err(
                problem.advise("mend it, or add --separator none if each line is one review", "mend it")
            );
        }
        Err(problem)
    }
}

/// The titles of a header of two rows: the lower one's where it has any.
fn stacked(upper: &Row, lower: &Row) -> Vec<String> {
    let title =
        |at: usize| if lower.is_blank(at) { upper } else { lower }.cells.get(at).cloned().unwrap_or_default();
    (0..upper.cells.len().max(lower.cells.len())).map(title).collect()
}
