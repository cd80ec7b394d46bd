//! Tables in text: CSV, TSV and the like.

mod quoting;
mod records;
mod separator;

use std::io::BufRead;

pub use separator::may_become_table;

use self::{
    quoting::Evidence,
    records::{Dialect, declared_separator},
    separator::{SEPARATORS, best_separator},
};
use crate::{
    Options, Problem, Quotes, Reviews,
    lines::Lines,
    table::{Layout, Origin, Row, SAMPLE_ROWS, without_empty},
    text::Text,
};

/// How to read a table.
pub struct Table {
    dialect: Dialect,
    /// `None` if the user has said what quotation marks mean.
    evidence: Option<Evidence>,
    layout: Layout,
}

impl Table {
    /// Returns `None` for a text that is no table, and has one review on each line.
    pub fn find(
        text: &Text,
        is_named_table: bool,
        extension: &str,
        options: &Options,
    ) -> Result<Option<Self>, Problem> {
        let is_table =
            is_named_table || !options.columns.is_empty() || options.header.is_some_and(|line| line > 0);
        let first_line = text.lines().next().transpose()?.map(|line| line.text).unwrap_or_default();
        let separator = match (options.separator.as_deref(), declared_separator(&first_line)) {
            (Some("none"), _) => None,
            (Some("tab" | "\\t"), _) => Some('\t'),
            (Some(given), _) => Some(
                given.parse().map_err(|_| Problem::whole("--separator is one character, `tab` or `none`"))?,
            ),
            (None, Some(declared)) => Some(declared),
            (None, None) => best_separator(text, is_table, options)?,
        };
        if separator.is_none() && !is_table {
            return Ok(None);
        }
        let evidence = Evidence::of(text, separator, usize::MAX);
        let found = if separator.is_none() && extension == "csv" { Quotes::Csv } else { evidence.quotes() };
        let dialect = Dialect { separator, quotes: options.quotes.unwrap_or(found) };
        let evidence = Some(evidence).filter(|_| options.quotes.is_none());

        let (sample, problem) = sample(text, dialect, evidence, SAMPLE_ROWS);
        let layout =
            Layout::find(&sample, Origin::Delimited, options).map_err(|own| problem.unwrap_or(own))?;
        Ok(Some(Self { dialect, evidence, layout }))
    }

    pub fn has_sample(&self) -> bool {
        self.layout.has_sample
    }

    pub fn reviews<'a>(self, reader: Box<dyn BufRead + 'a>) -> Reviews<'a> {
        let Self { dialect, evidence, layout } = self;
        let format = match dialect.separator {
            None => "one column".into(),
            Some(separator) => match SEPARATORS.iter().find(|(known, _)| *known == separator) {
                Some((_, name)) => format!("cells separated by {name}"),
                None => format!("cells separated by {separator:?}"),
            },
        };
        let rows = rows(Lines::new(reader), dialect, evidence);
        Reviews::new(format!("{format}, {}", layout.description()), layout.reviews(rows))
    }
}

fn rows(
    lines: Lines<impl BufRead>,
    dialect: Dialect,
    evidence: Option<Evidence>,
) -> impl Iterator<Item = Result<Row, Problem>> {
    dialect.records(lines).map(move |record| {
        let record = record?;
        evidence.map_or(Ok(()), |evidence| evidence.check(&record, dialect))?;
        Ok(record.row)
    })
}

/// The first rows that are not empty, and the first problem among them.
fn sample(
    text: &Text,
    dialect: Dialect,
    evidence: Option<Evidence>,
    count: usize,
) -> (Vec<Row>, Option<Problem>) {
    let mut rows = Vec::from_iter(without_empty(rows(text.lines(), dialect, evidence)).take(count));
    // The head may end in the middle of a cell.
    rows.pop_if(|last| last.is_err() && !text.is_whole());
    let problem = rows.iter().find_map(|row| row.clone().err());
    (rows.into_iter().flatten().collect(), problem)
}
