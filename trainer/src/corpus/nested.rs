//! JSON in which each text holds a list of its opinions: DimABSA's quadruplets (SemEval-2026 task 3),
//! the targets of TSA-MD (Toledo-Ronen et al. 2022), and the opinions of SemEval-2022 task 10.

use polyaspect_reviews::{Problem, Review};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::record::{Record, Statement};

/// Reads a list of opinions.
type Reader = fn(&Value) -> serde_json::Result<Vec<Statement>>;

/// The name of each format's list, with its reader.
const LISTS: [(&str, Reader); 3] = [
    ("Quadruplet", statements::<Quadruplet>),
    ("targets", statements::<Target>),
    ("opinions", statements::<Structured>),
];

/// The records, or `None` if the first row has no such list. Each text is a review of its own.
pub fn records(rows: &[Result<Review, Problem>]) -> Option<Vec<Result<Record, Problem>>> {
    let first = rows.iter().flatten().next()?;
    let (name, read) = LISTS.into_iter().find(|(name, _)| first.column(name).is_some_and(Value::is_array))?;
    let record = |(review, row): (usize, &Result<Review, Problem>)| {
        let row = row.as_ref().map_err(Problem::clone)?;
        let line = row.line;
        let statements = read(row.column(name).unwrap_or(&Value::Null))
            .map_err(|error| Problem::at(line, format!("`{name}` is not a list of opinions: {error}")))?;
        let opinions = statements.into_iter().map(|statement| Statement { line, ..statement }).collect();
        Ok(Record {
            line,
            text: row.text.clone(),
            review,
            out_of_scope: false,
            may_lose_terms: true,
            opinions,
        })
    };
    Some(rows.iter().enumerate().map(record).collect())
}

fn statements<Opinion: DeserializeOwned + Into<Statement>>(
    list: &Value,
) -> serde_json::Result<Vec<Statement>> {
    Ok(Vec::<Opinion>::deserialize(list)?.into_iter().map(Into::into).collect())
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Quadruplet {
    aspect: String,
    category: Option<String>,
    opinion: Option<String>,
    polarity: String,
}

impl From<Quadruplet> for Statement {
    fn from(Quadruplet { aspect, category, opinion, polarity }: Quadruplet) -> Self {
        Self {
            term: Some(aspect),
            category,
            polarity: Some(polarity),
            expression: opinion,
            ..Self::default()
        }
    }
}

#[derive(Deserialize)]
struct Target {
    text: String,
    location: Location,
    sentiment: String,
}

#[derive(Deserialize)]
struct Location {
    begin: usize,
}

impl From<Target> for Statement {
    fn from(Target { text, location, sentiment }: Target) -> Self {
        let polarity = if sentiment == "mixed" { "conflict".into() } else { sentiment };
        Self { term: Some(text), start: Some(location.begin), polarity: Some(polarity), ..Self::default() }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Structured {
    /// The parts of the term, and the offsets of each as `start:end`. Only the first part is used.
    target: (Vec<String>, Vec<String>),
    polarity: String,
}

impl From<Structured> for Statement {
    fn from(Structured { target: (parts, offsets), polarity }: Structured) -> Self {
        let start = offsets.first().and_then(|offsets| offsets.split(':').next()?.parse().ok());
        Self { term: parts.into_iter().next(), start, polarity: Some(polarity), ..Self::default() }
    }
}
