//! Labels as a person keeps them in a spreadsheet: one opinion on each row, or on each line of JSON.

use std::collections::HashMap;

use polyaspect_reviews::{Problem, Review, cell};

use super::record::{Record, Statement};

const POLARITY: [&str; 2] = ["polarity", "sentiment"];

/// Rows with the same text and review are one sentence, wherever they stand. A row with no text belongs to the one above.
pub fn records(rows: Vec<Result<Review, Problem>>) -> Vec<Result<Record, Problem>> {
    let has_polarity = |row: &Review| POLARITY.iter().any(|name| row.column(name).is_some());
    if rows.iter().all(|row| row.as_ref().is_ok_and(|row| !has_polarity(row))) {
        return vec![Err(Problem::whole(
            "no labels were found: expected SemEval's XML, triplets, BIO columns, or a table with a `polarity` column",
        ))];
    }
    let mut records = Vec::<Record>::new();
    let mut problems = Vec::new();
    let mut reviews = HashMap::new();
    let mut places = HashMap::new();
    let mut last = None;
    for row in rows {
        let outcome = row.and_then(|row| {
            let field = |names: &[&str]| {
                names
                    .iter()
                    .find_map(|name| row.column(name))
                    .map(cell)
                    .filter(|value| !value.trim().is_empty())
            };
            if !row.text.trim().is_empty() {
                let review = field(&["review_id", "review"]).unwrap_or_else(|| row.text.clone());
                let known = reviews.len();
                let review = *reviews.entry(review).or_insert(known);
                last = Some(*places.entry((review, row.text.clone())).or_insert_with(|| {
                    records.push(Record {
                        line: row.line,
                        text: row.text.clone(),
                        review,
                        ..Record::default()
                    });
                    records.len() - 1
                }));
            }
            let record = &mut records[last.ok_or(Problem::at(row.line, "the first row has no text"))?];
            let start = field(&["start"]).map(|start| start.trim().parse()).transpose();
            let start = start.map_err(|_| Problem::at(row.line, "`start` is not a whole number"))?;
            let term = field(&["term", "target"]);
            let category = field(&["category"]);
            let polarity = field(&POLARITY);
            if term.is_some() || category.is_some() {
                record.opinions.push(Statement {
                    line: row.line,
                    term,
                    start,
                    category,
                    polarity: Some(polarity.unwrap_or_default()),
                    ..Statement::default()
                });
            } else if polarity.is_some() {
                return Err(Problem::at(row.line, "the polarity has neither a `term` nor a `category`"));
            }
            Ok(())
        });
        problems.extend(outcome.err());
    }
    records.into_iter().map(Ok).chain(problems.into_iter().map(Err)).collect()
}
