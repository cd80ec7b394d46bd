//! Results as JSON Lines and as CSV.

use polyaspect_model::analysis::{Analysis, Polarity, Span};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::{Review, cell, key};

/// The CSV's own columns. The input's follow them.
#[rustfmt::skip]
const CSV_HEADER: [&str; 12] =
    ["id", "kind", "aspect", "category", "polarity", "confidence", "score", "start", "end", "evidence", "text", "domain"];
/// The last column, for what a later record has and the first lacked.
const MORE: &str = "more";
/// A review's later rows repeat its id and its other cells only up to this size, or the output would grow
/// as the product of a review's length and that of its cells.
const REPEATED_BYTES: usize = 1000;

/// Excel needs it at the start of a CSV file, or it garbles every accent.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A review's result as one line of JSON, without the line's end.
pub fn json_line(review: &Review, analysis: &Analysis) -> String {
    #[derive(Serialize)]
    struct Record<'a> {
        id: &'a Value,
        #[serde(flatten)]
        analysis: &'a Analysis,
        #[serde(skip_serializing_if = "<[_]>::is_empty", serialize_with = "as_map")]
        columns: &'a [(String, Value)],
    }
    fn as_map<S: Serializer>(columns: &&[(String, Value)], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(columns.iter().map(|(name, value)| (name, value)))
    }
    serde_json::to_string(&Record { id: &review.id, analysis, columns: &review.columns })
        .expect("plain data has a JSON form")
}

/// A term, an aspect or an unreadable sentence, as a row of a table shows it.
#[derive(Default)]
pub struct Finding<'a> {
    /// `term`, `aspect` or `unreadable`.
    pub kind: &'static str,
    /// The term's text, or the aspect.
    pub aspect: &'a str,
    /// A term's category.
    pub category: &'a str,
    /// `None` where the aspect is not discussed.
    pub polarity: Option<Polarity>,
    /// The probability of that polarity.
    pub confidence: Option<f32>,
    /// The probability that it is there.
    pub score: Option<f32>,
    /// Where it stands.
    pub span: Option<Span>,
    /// The words that RATS kept, or those that could not be read.
    pub evidence: String,
}

impl<'a> Finding<'a> {
    /// The terms first.
    pub fn all_of(analysis: &'a Analysis) -> Vec<Self> {
        let code_points: Vec<char> = analysis.text.chars().collect();
        let quote = |&[start, end]: &[usize; 2]| String::from_iter(&code_points[start..end]);
        let terms = analysis.terms.iter().map(|term| Self {
            kind: "term",
            aspect: &term.text,
            category: &term.category,
            polarity: Some(term.polarity),
            confidence: Some(term.confidence),
            score: Some(term.score),
            span: Some(term.span),
            evidence: String::new(),
        });
        let aspects = analysis.aspects.iter().map(|aspect| Self {
            kind: "aspect",
            aspect: &aspect.aspect,
            category: "",
            polarity: aspect.polarity,
            confidence: aspect.confidence,
            score: Some(aspect.score),
            span: Some(aspect.span),
            evidence: Vec::from_iter(aspect.evidence.iter().filter(|_| aspect.polarity.is_some()).map(quote))
                .join(" … "),
        });
        let unreadable = analysis.unreadable.iter().map(|span @ &[start, end]| Self {
            kind: "unreadable",
            span: Some(Span { start, end }),
            evidence: quote(span),
            ..Self::default()
        });
        terms.chain(aspects).chain(unreadable).collect()
    }
}

/// Writes one row for each finding.
pub struct CsvWriter {
    /// The input's columns.
    columns: Vec<String>,
}

impl CsvWriter {
    /// A writer for the columns of the first review, and its header.
    pub fn new(first: Option<&Review>) -> (Self, Vec<u8>) {
        let columns: Vec<_> =
            first.iter().flat_map(|review| &review.columns).map(|(name, _)| name.clone()).collect();
        let is_ours = |name: &str| CSV_HEADER.iter().chain(&[MORE]).any(|own| *own == key(name));
        let titles =
            columns.iter().map(|name| if is_ours(name) { format!("input {name}") } else { name.clone() });
        let header =
            encoded([CSV_HEADER.map(String::from).into_iter().chain(titles).chain([MORE.into()]).collect()]);
        (Self { columns }, header)
    }

    /// A review with no findings gets one row too, so that none goes missing. The text stands on a
    /// review's first row only, or a long review would be repeated for each of its many findings.
    pub fn rows(&self, review: &Review, analysis: &Analysis) -> Vec<u8> {
        let mut values = Map::from_iter(review.columns.iter().cloned());
        let mut carried: Vec<_> = self.columns.iter().map(|name| cell(&values.remove(name).into())).collect();
        carried.push(if values.is_empty() { String::new() } else { Value::from(values).to_string() });
        carried.insert(0, cell(&review.id));
        let repeated = shortest(&carried);
        let mut findings = Finding::all_of(analysis);
        findings.resize_with(findings.len().max(1), Finding::default);

        let number = |value: Option<f32>| value.map(|value| format!("{value:.4}")).unwrap_or_default();
        encoded(findings.into_iter().enumerate().map(|(at, finding)| {
            let (text, input) = if at == 0 { (&analysis.text[..], &carried) } else { ("", &repeated) };
            let [start, end] =
                finding.span.map(|span| [span.start, span.end].map(|at| at.to_string())).unwrap_or_default();
            let ours = [
                input[0].as_str(),
                finding.kind,
                finding.aspect,
                finding.category,
                finding.polarity.map_or("", Polarity::name),
                &number(finding.confidence),
                &number(finding.score),
                &start,
                &end,
                &finding.evidence,
                text,
                analysis.domain.as_deref().unwrap_or(""),
            ];
            ours.map(String::from).into_iter().chain(input[1..].iter().cloned()).collect()
        }))
    }
}

/// The shortest of some cells that fit in [`REPEATED_BYTES`] together, with blanks in place of the others.
fn shortest(cells: &[String]) -> Vec<String> {
    let mut by_length = Vec::from_iter(0..cells.len());
    by_length.sort_by_key(|&at| cells[at].len());
    let mut kept = vec![String::new(); cells.len()];
    let mut bytes = 0;
    for at in by_length {
        bytes += cells[at].len();
        if bytes <= REPEATED_BYTES {
            kept[at] = cells[at].clone();
        }
    }
    kept
}

fn encoded(records: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for record in records {
        writer.write_record(record.into_iter().map(inert)).expect("memory takes any record");
    }
    writer.into_inner().expect("memory takes any record")
}

/// An apostrophe keeps a spreadsheet from taking a cell for a formula. A plain number is none.
fn inert(cell: String) -> String {
    let is_formula = |rest: &str| rest.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_number = cell.bytes().any(|byte| byte.is_ascii_digit()) && cell.parse::<f64>().is_ok();
    if !is_number && (is_formula(&cell) || cell.starts_with(['\t', '\r'])) {
        format!("'{cell}")
    } else {
        cell
    }
}
