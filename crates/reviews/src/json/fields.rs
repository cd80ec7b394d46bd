//! Finds the fields that hold the text, and turns each JSON record into a review.

use std::{
    collections::{BTreeMap, HashSet},
    io::BufRead,
};

use polyaspect_core::analysis::Analysis;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::records::{Object, elements, lines};
use crate::{
    key::key,
    lines::Lines,
    options::Options,
    problem::Problem,
    review::{Review, Reviews, cell},
    table::{self, Column, SAMPLE_ROWS},
    text::Text,
};

/// The fields that `polyaspect analyze` adds to a record.
const RESULT_FIELDS: [&str; 5] = ["aspects", "domain", "terms", "unreadable", "sentences"];

/// Which fields of a file's records hold the text.
pub struct Fields {
    is_array: bool,
    /// The names of the fields that hold the text. It is empty if the user named none and the sample had
    /// no record.
    text: Vec<String>,
    /// Whether the user named those fields.
    is_given: bool,
    /// The names of all fields of the sample's records that have a text.
    known: HashSet<String>,
}

impl Fields {
    /// Treats the first records as a table, in which the text is found as in any other.
    pub fn find(text: &Text, options: &Options) -> Result<Self, Problem> {
        let is_array = text.start().starts_with('[');
        let sample = if is_array { elements(text.head()) } else { lines(text.lines()) };
        let sample = Vec::from_iter(sample.take(SAMPLE_ROWS).flatten().map(|(_, object)| object));
        let mut fields = Self {
            is_array,
            text: options.columns.clone(),
            is_given: !options.columns.is_empty(),
            known: HashSet::new(),
        };
        if sample.is_empty() {
            return Ok(fields);
        }
        let mut cells = BTreeMap::<&String, Vec<String>>::new();
        for (name, value) in sample.iter().flatten() {
            cells.entry(name).or_default().push(cell(value));
        }
        let names = Vec::from_iter(cells.keys().map(|name| name.to_string()));
        fields.text = match names.iter().find(|name| key(name) == "text") {
            Some(name) if !fields.is_given => vec![name.clone()],
            _ => {
                let columns = Vec::from_iter(cells.values().map(|cells| Column::new(cells, sample.len())));
                let chosen = table::text_columns(&names, &columns, &options.columns)?;
                Vec::from_iter(chosen.into_iter().map(|at| names[at].clone()))
            }
        };
        let with_text =
            sample.iter().filter(|object| fields.text.iter().any(|name| object.contains_key(name)));
        fields.known = with_text.flat_map(Map::keys).cloned().collect();
        Ok(fields)
    }

    pub fn has_sample(&self) -> bool {
        !self.known.is_empty()
    }

    pub fn reviews<'a>(self, reader: Box<dyn BufRead + 'a>) -> Reviews<'a> {
        let format = if self.is_array { "a JSON array" } else { "JSON Lines" };
        let names = Vec::from_iter(self.text.iter().map(|name| table::shown(name)));
        let description = if self.has_sample() {
            format!("{format}, text in the field {}", names.join(" and "))
        } else {
            format.into()
        };
        let records = if self.is_array { elements(reader) } else { lines(Lines::new(reader)) };
        let reviews = (1..).zip(records).map(move |(number, record)| {
            let (line, object) = record?;
            let review = self.review(object, number).map_err(|reason| Problem::at(line, reason))?;
            Ok(Review { line, ..review })
        });
        Reviews::new(description, reviews)
    }

    fn review(&self, mut object: Object, number: usize) -> Result<Review, String> {
        let analysis = if object.contains_key("terms") { Analysis::deserialize(&object).ok() } else { None };
        let text = self.take_text(&mut object)?;
        let mut carried = Map::new();
        if analysis.is_some() {
            object.retain(|name, _| !RESULT_FIELDS.contains(&name.as_str()));
            carried = serde_json::from_value(object.remove("columns").into()).unwrap_or_default();
        }
        let aspects = take_field(&mut object, "aspects").unwrap_or(Value::Null);
        let aspects: Option<Vec<String>> =
            serde_json::from_value(aspects).map_err(|_| "`aspects` is not a list of strings")?;
        let aspects = aspects.unwrap_or_default();
        if aspects.iter().any(|aspect| aspect.trim().is_empty()) {
            return Err("an aspect must not be empty".into());
        }
        let numbered = Review::numbered(number, text);
        let id = take_field(&mut object, "id").unwrap_or(numbered.id.clone());
        if id.is_f64() && id.as_f64().is_some_and(|id| id.abs() > 1e18) {
            return Err("the id has too many digits for a number: put it in quotes".into());
        }
        Ok(Review { id, aspects, columns: carried.into_iter().chain(object).collect(), analysis, ..numbered })
    }

    /// Returns a record's text. If there is only one text field, it is removed from the record.
    ///
    /// A record without a text field has an empty text, because exports leave out empty fields. But if it has
    /// a field that the sample did not have, the text may be there, so that is an error.
    fn take_text(&self, object: &mut Object) -> Result<String, String> {
        let named = |wanted: &str| {
            if object.contains_key(wanted) {
                return Some(wanted.to_string());
            }
            object.keys().find(|name| key(name) == key(wanted)).cloned()
        };
        let names = match named("text") {
            Some(name) if !self.is_given => vec![name],
            _ => Vec::from_iter(self.text.iter().filter_map(|name| named(name))),
        };
        if names.is_empty() && object.keys().any(|name| !self.known.contains(name)) {
            let wanted = self.text.first().map_or("text", String::as_str);
            return Err(format!(
                "the record has no field `{wanted}`, only {:?}",
                Vec::from_iter(object.keys())
            ));
        }
        let text = |name: &String| match &object[name] {
            Value::String(_) | Value::Null => Ok(cell(&object[name])),
            Value::Array(_) => {
                Err(format!("`{name}` is not a string but a list: save that list as a file of its own"))
            }
            _ => Err(format!("`{name}` is not a string")),
        };
        let text = table::joined(names.iter().map(text).collect::<Result<_, _>>()?);
        if names.len() == 1 && self.text.len() <= 1 {
            object.remove(&names[0]);
        }
        Ok(text)
    }
}

/// Removes and returns the first field whose name has this [`key`].
fn take_field(object: &mut Object, wanted: &str) -> Option<Value> {
    let name = object.keys().find(|name| key(name) == wanted)?.clone();
    object.remove(&name)
}
