//! A grid's results as Markdown tables, SVG plots, and JSON with every run's scores.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde_json::json;

use super::{
    folders::scores,
    grid::{Axes, Table, titled_cells},
};
use crate::{
    Result,
    error::InFile,
    files,
    plot::{Line, Point, chart},
    train::TaskScores,
};

const PREFACE: &str = "# Tables

`polyaspect reproduce` writes this page, and `runs.json` beside it with the scores of every run. A figure is the mean over
the seeds, with their standard deviation. The paper's figure, where it has one, follows in brackets.
";

/// The scores of the finished runs, by the name of the cell and then by seed.
type Finished<'a> = BTreeMap<&'a str, BTreeMap<u64, TaskScores>>;

/// One figure of one cell, over its finished seeds.
struct Summary {
    runs: usize,
    mean: f64,
    deviation: f64,
}

impl Summary {
    fn of(values: &[f64]) -> Option<Self> {
        let runs = values.len();
        let mean = values.iter().sum::<f64>() / runs as f64;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        (runs > 0).then(|| Self { runs, mean, deviation: (squares / (runs - 1).max(1) as f64).sqrt() })
    }

    fn text(&self, seeds: u64) -> String {
        let deviation = if self.runs > 1 { format!(" ± {:.1}", self.deviation) } else { String::new() };
        let missing = if (self.runs as u64) < seeds {
            format!(", {} of {seeds} seeds", self.runs)
        } else {
            String::new()
        };
        format!("{:.1}{deviation}{missing}", self.mean)
    }
}

/// Writes the results of the runs in `out` into the folder `docs`, and returns the path of the Markdown.
pub fn write(tables: &[Table], out: &Path, docs: &Path) -> Result<PathBuf> {
    let mut finished = Finished::new();
    let mut runs = Vec::new();
    for table in tables {
        for (title, cell) in titled_cells(table) {
            for seed in 1..=table.seeds {
                let Some(scores) = scores(out, cell, seed)? else { continue };
                let run = json!({"cell": title, "folder": cell.name, "seed": seed, "scores": scores});
                let is_new = finished.entry(&cell.name).or_default().insert(seed, scores).is_none();
                if is_new {
                    runs.push(run.to_string());
                }
            }
        }
    }
    fs::create_dir_all(docs).in_file(docs)?;
    files::write_bytes(&docs.join("runs.json"), format!("[\n{}\n]\n", runs.join(",\n")).as_bytes())?;

    let mut markdown = String::from(PREFACE);
    for table in tables {
        let summaries = summaries(table, &finished);
        markdown += &format!("\n## {}\n\n{}", table.title, markdown_table(table, &summaries));
        if let Some(axes) = table.plot.as_ref().filter(|_| summaries.iter().flatten().any(Option::is_some)) {
            files::write_bytes(
                &docs.join(format!("{}.svg", table.name)),
                plot(table, axes, &summaries).as_bytes(),
            )?;
            markdown += &format!("\n![{} against {}]({}.svg)\n", axes.y, axes.x, table.name);
        }
    }
    let path = docs.join("tables.md");
    files::write_bytes(&path, markdown.as_bytes())?;
    Ok(path)
}

/// For each row, the summary of each figure of each column.
fn summaries(table: &Table, finished: &Finished) -> Vec<Vec<Option<Summary>>> {
    let summary = |cell: &str, key: &str| {
        let runs = finished.get(cell)?.range(..=table.seeds);
        Summary::of(&runs.filter_map(|(_, scores)| scores.get(key).copied()).collect::<Vec<_>>())
    };
    (table.cells.iter())
        .map(|row| {
            row.iter()
                .flat_map(|cell| table.figures.iter().map(|figure| summary(&cell.name, &figure.key)))
                .collect()
        })
        .collect()
}

fn headers(table: &Table) -> impl Iterator<Item = String> {
    let of_column = |column: &str| {
        Vec::from_iter(table.figures.iter().map(|figure| format!("{column} {}", figure.label).trim().into()))
    };
    table.columns.iter().flat_map(move |column| of_column(&column.label))
}

fn markdown_table(table: &Table, summaries: &[Vec<Option<Summary>>]) -> String {
    let line = |first: &str, rest: Vec<String>| format!("| {first} | {} |\n", rest.join(" | "));
    let corner = table.plot.as_ref().map_or("", |axes| &axes.x);
    let mut text =
        line(corner, headers(table).collect()) + &line("---", headers(table).map(|_| "---".into()).collect());
    for (row, summaries) in table.rows.iter().zip(summaries) {
        let cell = |(at, summary): (usize, &Option<Summary>)| {
            let ours = summary.as_ref().map_or("not run".into(), |summary| summary.text(table.seeds));
            ours + &row.paper.get(at).map_or_default(|paper| format!(" ({paper:.1})"))
        };
        text += &line(&row.label, summaries.iter().enumerate().map(cell).collect());
    }
    text
}

fn plot(table: &Table, axes: &Axes, summaries: &[Vec<Option<Summary>>]) -> String {
    let line = |(at, name): (usize, String)| {
        let points = table.rows.iter().zip(summaries).filter_map(|(row, summaries)| {
            let summary = summaries[at].as_ref()?;
            Some(Point { x: row.label.parse().ok()?, y: summary.mean, spread: summary.deviation })
        });
        Line { name, points: points.collect() }
    };
    chart(&axes.x, &axes.y, &headers(table).enumerate().map(line).collect::<Vec<_>>(), (560, 340))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_gives_the_mean_and_the_sample_deviation_and_admits_missing_seeds() {
        let text = |values: &[f64], seeds| Summary::of(values).map(|summary| summary.text(seeds));
        assert_eq!(text(&[60.0, 62.0, 67.0], 3).unwrap(), "63.0 ± 3.6");
        assert_eq!(text(&[60.0], 3).unwrap(), "60.0, 1 of 3 seeds");
        assert_eq!((text(&[60.0], 1).unwrap(), text(&[], 1)), ("60.0".into(), None));
    }
}
