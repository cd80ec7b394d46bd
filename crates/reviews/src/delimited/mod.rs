//! Tables in text: CSV, TSV and the like.

mod quoting;
mod records;
mod rows;
mod separator;

use std::io::BufRead;

pub use separator::may_become_table;

use self::{
    quoting::Evidence,
    records::{Dialect, declared_separator},
    rows::{rows, sample},
    separator::{SEPARATORS, best_separator},
};
use crate::{
    lines::Lines,
    options::{Options, Quotes},
    problem::Problem,
    review::Reviews,
    table::{Layout, Origin, SAMPLE_ROWS},
    text::Text,
};

/// How to read a table.
pub struct Table {
    dialect: Dialect,
    /// What the file shows about its quotation marks, or `None` if the user has said what they mean.
    evidence: Option<Evidence>,
    layout: Layout,
}

impl Table {
    /// Finds the separator, the quoting and the layout. Returns `None` if the text is not a table, but
    /// has one review on each line.
    pub fn find(
        text: &Text,
        is_named_table: bool,
        extension: &str,
        options: &Options,
    ) -> Result<Option<Self>, Problem> {
        let is_table =
            is_named_table || !options.columns.is_empty() || options.header.is_some_and(|line| line > 0);
        let first_line = text.lines().next().transpose()?.map_or_default(|line| line.text);
        let separator = match (options.separator.as_deref(), declared_separator(&first_line)) {
            (Some("none"), _) => None,
            (Some("tab" | "\\t"), _) => Some('\t'),
            (Some(given), _) => match given.parse() {
                Ok(separator) => Some(separator),
                Err(_) => return Err(Problem::whole("--separator must be one character, `tab` or `none`")),
            },
            (None, Some(declared)) => Some(declared),
            (None, None) => best_separator(text, is_table, options)?,
        };
        if separator.is_none() && !is_table {
            return Ok(None);
        }
        let evidence = Evidence::of(text, separator, usize::MAX);
        let found = if separator.is_none() && extension == "csv" { Quotes::Csv } else { evidence.quotes() };
        let dialect = Dialect { separator, quotes: options.quotes.unwrap_or(found) };
        let evidence = if options.quotes.is_none() { Some(evidence) } else { None };

        let (sample, row_problem) = sample(text, dialect, evidence, SAMPLE_ROWS);
        // A row that could not be read is the likely cause of a problem with the layout, so it is
        // reported first.
        let layout = Layout::find(&sample, Origin::Delimited, options)
            .map_err(|problem| row_problem.unwrap_or(problem))?;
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
