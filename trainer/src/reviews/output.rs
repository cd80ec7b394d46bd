//! Writes analyses as a table for people, as JSON Lines, or as CSV.

use std::io::{self, Write};

use comfy_table::{Table, presets::NOTHING};
use polyaspect_model::analysis::{Analysis, Polarity, Span};
use serde::Serialize;
use serde_json::Value;

use super::input::Review;

const CSV_HEADER: [&str; 11] = [
    "id",
    "kind",
    "aspect",
    "category",
    "polarity",
    "confidence",
    "score",
    "start",
    "end",
    "evidence",
    "text",
];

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

#[derive(Serialize)]
struct Record<'a> {
    id: &'a Value,
    #[serde(flatten)]
    analysis: &'a Analysis,
}

/// A term or an aspect, as the table and the CSV show it.
struct Row<'a> {
    kind: &'static str,
    aspect: &'a str,
    category: &'a str,
    polarity: &'static str,
    confidence: Option<f32>,
    score: f32,
    span: Span,
    evidence: String,
}

pub struct Writer<'a> {
    format: OutputFormat,
    output: &'a mut dyn Write,
}

impl<'a> Writer<'a> {
    pub fn new(format: OutputFormat, output: &'a mut dyn Write) -> io::Result<Self> {
        if format == OutputFormat::Csv {
            writeln!(output, "{}", CSV_HEADER.join(","))?;
        }
        Ok(Self { format, output })
    }

    pub fn write(&mut self, reviews: &[Review], analyses: &[Analysis]) -> io::Result<()> {
        for (Review { id, .. }, analysis) in reviews.iter().zip(analyses) {
            let shown_id = id.as_str().map_or_else(|| id.to_string(), String::from);
            match self.format {
                OutputFormat::Jsonl => {
                    writeln!(self.output, "{}", serde_json::to_string(&Record { id, analysis })?)?
                }
                OutputFormat::Table => writeln!(self.output, "{}\n", table(&shown_id, analysis))?,
                OutputFormat::Csv => self.output.write_all(&csv(&shown_id, analysis)?)?,
            }
        }
        self.output.flush()
    }
}

/// A review's escape sequences must not reach the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A table with a header and no rules.
pub fn plain_table<const N: usize>(header: [&str; N]) -> Table {
    let mut table = Table::new();
    table.load_preset(NOTHING).set_header(header);
    table
}

fn rows(analysis: &Analysis) -> Vec<Row<'_>> {
    let code_points: Vec<char> = analysis.text.chars().collect();
    let quote = |&[start, end]: &[usize; 2]| String::from_iter(&code_points[start..end]);
    let terms = analysis.terms.iter().map(|term| Row {
        kind: "term",
        aspect: &term.text,
        category: &term.category,
        polarity: term.polarity.name(),
        confidence: Some(term.confidence),
        score: term.score,
        span: term.span,
        evidence: String::new(),
    });
    let aspects = analysis.aspects.iter().map(|aspect| Row {
        kind: "aspect",
        aspect: &aspect.aspect,
        category: "",
        polarity: aspect.polarity.map_or("", Polarity::name),
        confidence: aspect.confidence,
        score: aspect.score,
        span: aspect.span,
        evidence: match aspect.polarity {
            Some(_) => aspect.evidence.iter().map(quote).collect::<Vec<_>>().join(" … "),
            None => String::new(),
        },
    });
    terms.chain(aspects).collect()
}

fn table(id: &str, analysis: &Analysis) -> String {
    let mut table = plain_table(["", "aspect", "polarity", "confidence", "category or evidence"]);
    for row in rows(analysis) {
        let polarity = if row.polarity.is_empty() { "not discussed" } else { row.polarity };
        let confidence = row.confidence.map(|confidence| format!("{confidence:.2}")).unwrap_or_default();
        table.add_row(
            [row.kind, row.aspect, polarity, &confidence, &[row.category, &row.evidence].concat()]
                .map(printable),
        );
    }
    let findings = if table.is_empty() { " nothing found".into() } else { table.trim_fmt() };
    format!("{}: {}\n{findings}", printable(id), printable(&analysis.text))
}

/// A review with no findings gets one row too, so that none goes missing. The text stands on a
/// review's first row only, or a long review would be repeated for each of its many findings.
fn csv(id: &str, analysis: &Analysis) -> io::Result<Vec<u8>> {
    let mut records: Vec<[String; CSV_HEADER.len()]> = (rows(analysis).into_iter())
        .map(|row| {
            let confidence = row.confidence.map(|confidence| format!("{confidence:.4}")).unwrap_or_default();
            let [score, start, end] =
                [format!("{:.4}", row.score), row.span.start.to_string(), row.span.end.to_string()];
            [
                id,
                row.kind,
                row.aspect,
                row.category,
                row.polarity,
                &confidence,
                &score,
                &start,
                &end,
                &row.evidence,
                "",
            ]
            .map(inert)
        })
        .collect();
    if records.is_empty() {
        records.push([id, "", "", "", "", "", "", "", "", "", ""].map(inert));
    }
    records[0][CSV_HEADER.len() - 1] = inert(&analysis.text);
    let mut writer = csv::Writer::from_writer(Vec::new());
    records.iter().try_for_each(|record| writer.write_record(record))?;
    writer.into_inner().map_err(|error| error.into_error())
}

/// An apostrophe keeps a spreadsheet from taking a cell for a formula.
fn inert(cell: &str) -> String {
    let is_formula = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{cell}") } else { cell.into() }
}
