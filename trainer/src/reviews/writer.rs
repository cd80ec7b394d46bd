//! Writes analyses as a table for people, as JSON Lines, or as CSV.

use std::io::{self, Write};

use polyaspect_model::analysis::{Analysis, Polarity};
use polyaspect_reviews::{BYTE_ORDER_MARK, CsvWriter, Finding, Review, cell, json_line};

use crate::terminal::{plain_table, printable};

/// The form of the results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum OutputFormat {
    /// Each review with its findings below it
    Table,
    /// One JSON object for each review
    Jsonl,
    /// One row for each term or aspect
    Csv,
}

pub struct Writer<'a> {
    format: OutputFormat,
    output: &'a mut dyn Write,
    /// A file of CSV needs a byte-order mark for Excel, and a program that reads a pipe wants none.
    needs_mark: bool,
    /// The writer of CSV rows, once the header has been written.
    csv: Option<CsvWriter>,
}

impl<'a> Writer<'a> {
    pub fn new(format: OutputFormat, output: &'a mut dyn Write, needs_mark: bool) -> Self {
        Self { format, output, needs_mark, csv: None }
    }

    pub fn write(&mut self, reviews: &[Review], analyses: &[Analysis]) -> io::Result<()> {
        if self.format == OutputFormat::Csv && self.csv.is_none() {
            let (writer, header) = CsvWriter::new(reviews.first());
            if self.needs_mark {
                self.output.write_all(BYTE_ORDER_MARK)?;
            }
            self.output.write_all(&header)?;
            self.csv = Some(writer);
        }
        for (review, analysis) in reviews.iter().zip(analyses) {
            match (&self.csv, self.format) {
                (Some(csv), _) => self.output.write_all(&csv.rows(review, analysis))?,
                (None, OutputFormat::Table) => {
                    writeln!(self.output, "{}\n", table(&cell(&review.id), analysis))?
                }
                (None, _) => writeln!(self.output, "{}", json_line(review, analysis))?,
            }
        }
        self.output.flush()
    }

    /// A CSV of no reviews still has its header.
    pub fn finish(mut self) -> io::Result<()> {
        self.write(&[], &[])
    }
}

fn table(id: &str, analysis: &Analysis) -> String {
    let domain = printable(analysis.domain.as_deref().unwrap_or(""));
    let mut table = plain_table([&domain, "aspect", "polarity", "confidence", "category or evidence"]);
    for finding in Finding::all_of(analysis) {
        let polarity = finding
            .polarity
            .map_or(if finding.score.is_some() { "not discussed" } else { "" }, Polarity::name);
        let confidence = finding.confidence.map_or_default(|confidence| format!("{confidence:.2}"));
        table.add_row(
            [
                finding.kind,
                finding.aspect,
                polarity,
                &confidence,
                &[finding.category, &finding.evidence].concat(),
            ]
            .map(printable),
        );
    }
    let findings = if table.is_empty() { " nothing found".into() } else { table.trim_fmt() };
    format!("{}: {}\n{findings}", printable(id), printable(&analysis.text))
}
