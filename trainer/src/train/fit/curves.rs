//! A run's learning curves: one chart for each figure of each stage's log, in one HTML file that
//! needs no other.

use std::{collections::BTreeMap, path::Path};

use serde::Deserialize;

use crate::{
    error::{InFile, Result},
    files,
    plot::{Line, Point, chart},
    train::run::{STAGES, log_path},
};

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Learning curves</title>
<style>
body { font-family: sans-serif; margin: 2rem auto; padding: 0 1rem; max-width: 82rem }
div { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)); gap: 1rem }
svg { width: 100%; height: auto }
</style>
<h1>Learning curves</h1>
<p>Training figures are means over ten steps. Scores and accuracies are in percent; a discriminator at 50 is guessing.</p>
"#;

/// A line of a log.
#[derive(Deserialize)]
struct Entry {
    step: f64,
    #[serde(default)]
    train: BTreeMap<String, Option<f64>>,
    #[serde(default)]
    development: BTreeMap<String, Option<f64>>,
}

/// Writes `curves.html` from the logs in a folder.
pub fn write(out: &Path) -> Result<()> {
    let mut html = String::from(HEAD);
    for (stage, path) in
        STAGES.map(|stage| (stage, log_path(out, stage))).iter().filter(|(_, path)| path.exists())
    {
        let entries: serde_json::Result<Vec<_>> =
            files::read_text(path)?.lines().map(serde_json::from_str).collect();
        html += &format!("<h2>The {stage}</h2>\n<div>\n{}</div>\n", charts(&entries.in_file(path)?));
    }
    files::write_bytes(&out.join("curves.html"), html.as_bytes())
}

/// One chart for each figure of a log, with the development scores first.
fn charts(entries: &[Entry]) -> String {
    let mut figures: BTreeMap<String, [Vec<Point>; 2]> = BTreeMap::new();
    for Entry { step, train, development } in entries {
        for (part, values) in [train, development].into_iter().enumerate() {
            for (name, y) in values.iter().filter_map(|(name, value)| Some((name, (*value)?))) {
                let is_named_loss =
                    part == 0 && !["loss", "rate", "accuracy"].iter().any(|end| name.ends_with(end));
                let label = name.replace('_', " ") + if is_named_loss { " loss" } else { "" };
                figures.entry(label).or_default()[part].push(Point { x: *step, y, spread: 0.0 });
            }
        }
    }
    let mut figures = Vec::from_iter(figures);
    figures.sort_by_key(|(_, [_, development])| development.is_empty());
    let draw = |(label, parts): (String, [Vec<Point>; 2])| {
        let lines = ["training", "development"]
            .into_iter()
            .zip(parts)
            .map(|(name, points)| Line { name: name.into(), points });
        chart("step", &label, &Vec::from_iter(lines), (420, 300))
    };
    figures.into_iter().map(draw).collect()
}
