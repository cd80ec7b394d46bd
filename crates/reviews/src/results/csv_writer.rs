//! Results as CSV.

use polyaspect_core::analysis::{Analysis, Polarity};
use serde_json::{Map, Value};

use super::finding::Finding;
use crate::{
    key::key,
    review::{Review, cell},
};

/// The columns that every result has. The input's columns follow them.
#[rustfmt::skip]
const CSV_HEADER: [&str; 12] =
    ["id", "kind", "aspect", "category", "polarity", "confidence", "score", "start", "end", "evidence", "text", "domain"];
/// The last column. It holds, as JSON, the fields of a later record that the first record did not have.
const MORE: &str = "more";
/// A review's later rows repeat its id and its other cells only up to this size. Otherwise the output
/// would grow with the number of findings times the size of the cells.
const REPEATED_BYTES: usize = 1000;

/// Excel needs this at the start of a CSV file. Without it, Excel shows accented letters wrongly.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Writes one row for each finding.
pub struct CsvWriter {
    /// The input's columns.
    columns: Vec<String>,
}

impl CsvWriter {
    /// Returns a writer for the columns that the first review has, and the header line.
    pub fn new(first: Option<&Review>) -> (Self, Vec<u8>) {
        let columns: Vec<String> = match first {
            Some(review) => review.columns.iter().map(|(name, _)| name.clone()).collect(),
            None => Vec::new(),
        };
        let mut header = Vec::from(CSV_HEADER.map(String::from));
        for name in &columns {
            let is_taken = CSV_HEADER.contains(&key(name).as_str()) || key(name) == MORE;
            header.push(if is_taken { format!("input {name}") } else { name.clone() });
        }
        header.push(MORE.into());
        (Self { columns }, encoded([header]))
    }

    /// The rows of one review. A review with no findings gets one row too, so that no review goes
    /// missing. The text is only on the first row, because a long review would otherwise be repeated for
    /// each finding.
    pub fn rows(&self, review: &Review, analysis: &Analysis) -> Vec<u8> {
        let mut values = Map::from_iter(review.columns.iter().cloned());
        // The cells that are carried over from the input: the id, the known columns, and then all other
        // fields.
        let mut carried = vec![cell(&review.id)];
        for name in &self.columns {
            carried.push(cell(&values.remove(name).unwrap_or(Value::Null)));
        }
        carried.push(if values.is_empty() { String::new() } else { Value::from(values).to_string() });
        let repeated = shortest(&carried);
        let mut findings = Finding::all_of(analysis);
        if findings.is_empty() {
            findings.push(Finding::default());
        }

        let number = |value: Option<f32>| value.map_or_default(|value| format!("{value:.4}"));
        encoded(findings.into_iter().enumerate().map(|(at, finding)| {
            let text = if at == 0 { analysis.text.as_str() } else { "" };
            let input = if at == 0 { &carried } else { &repeated };
            let start = finding.span.map_or_default(|span| span.start.to_string());
            let end = finding.span.map_or_default(|span| span.end.to_string());
            let result = [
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
            result.map(String::from).into_iter().chain(input[1..].iter().cloned()).collect()
        }))
    }
}

/// Keeps the shortest cells that together fit in [`REPEATED_BYTES`], and leaves the others blank.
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
        writer.write_record(record.into_iter().map(escape_formula)).expect("writing to memory does not fail");
    }
    writer.into_inner().expect("writing to memory does not fail")
}

/// Puts an apostrophe before a cell that a spreadsheet would run as a formula. A plain number, such as
/// -5, is left as it is.
fn escape_formula(cell: String) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_number = cell.bytes().any(|byte| byte.is_ascii_digit()) && cell.parse::<f64>().is_ok();
    if !is_number && (is_formula || cell.starts_with(['\t', '\r'])) { format!("'{cell}") } else { cell }
}
