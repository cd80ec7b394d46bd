//! Finds a table's header and text columns, and then turns each row below the header into a review.

use super::{
    header::{self, Header},
    row::{Row, columns, usual_width, without_empty},
    text_column::text_columns,
    titles::{self, shown},
};
use crate::{key::key, options::Options, problem::Problem, review::Review};

/// Joins the texts of several columns with empty lines. An empty line always ends a sentence, so no
/// sentence runs from one column into the next.
pub fn joined(mut texts: Vec<String>) -> String {
    if texts.len() > 1 {
        texts.retain(|text| !text.trim().is_empty());
    }
    texts.join("\n\n")
}

/// Where a table's rows come from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// A text file, such as CSV. A row with too few or too many cells has been misread.
    Delimited,
    /// A workbook's sheet. A row ends at its last filled cell, so widths may differ.
    Sheet,
}

/// Where a table has its header, its text and its ids.
pub struct Layout {
    origin: Origin,
    /// The header's last line, or 0 if there is none.
    header_line: usize,
    /// The title of each column. It is blank if the header gives none.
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

    /// Turns the rows below the header into reviews. `rows` must be all rows of the table, from its start.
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
                let is_only_text = self.text_columns == [at];
                if Some(at) == id_column {
                    review.id = cell.into();
                } else if !is_only_text && (has_title || !cell.trim().is_empty()) {
                    let name = names.get(at).cloned().unwrap_or_else(|| titles::unnamed(at));
                    review.columns.push((name, cell.into()));
                }
            }
            Ok(review)
        })
    }

    /// Checks that a row has as many cells as the table. Blank cells at the end of a row or of the header
    /// are ignored.
    fn check_width(&self, row: &Row) -> Result<(), Problem> {
        let width = self.titles.len();
        let needed =
            self.titles.iter().rposition(|title| !title.trim().is_empty()).map_or(width, |last| last + 1);
        let has_strays = (width..row.cells.len()).any(|at| !row.is_blank(at));
        if self.origin == Origin::Sheet || (row.cells.len() >= needed && !has_strays) {
            return Ok(());
        }
        let others = if self.header_line == 0 { "most rows have" } else { "the header has" };
        let problem =
            Problem::at(row.line, format!("the row has {} cells, but {others} {width}", row.cells.len()));
        if self.header_line == 0 || row.cells.len() == 1 {
            return Err(problem
                .advise("correct it, or add --separator none if each line is one review", "correct it"));
        }
        Err(problem)
    }
}

/// The titles of a header that has two rows. A title in the lower row replaces the one above it.
fn stacked(upper: &Row, lower: &Row) -> Vec<String> {
    let title = |at: usize| {
        let row = if lower.is_blank(at) { upper } else { lower };
        row.cells.get(at).cloned().unwrap_or_default()
    };
    (0..upper.cells.len().max(lower.cells.len())).map(title).collect()
}
