//! A grid file: tables whose cells are a recipe with some of its settings changed.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::Deserialize;

use crate::{
    Result,
    error::InFile,
    files,
    recipe::{Recipe, Task},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GridFile {
    /// Changes that several tables use, by name.
    #[serde(default)]
    change: BTreeMap<String, toml::Table>,
    table: Vec<Table>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub name: String,
    pub title: String,
    /// The recipe that the cells change, relative to the grid file.
    recipe: PathBuf,
    /// Each cell runs with the seeds from 1 to this.
    pub seeds: u64,
    /// If there are axes, the table is also drawn, and the rows' labels must be numbers.
    pub plot: Option<Axes>,
    /// What is shown of each cell.
    pub figures: Vec<Figure>,
    pub columns: Vec<Heading>,
    pub rows: Vec<Heading>,
    /// The cells of each row.
    #[serde(skip)]
    pub cells: Vec<Vec<Cell>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Axes {
    pub x: String,
    pub y: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Figure {
    pub label: String,
    /// Its name in a run's scores.
    pub key: String,
}

/// A row or a column.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Heading {
    #[serde(default)]
    pub label: String,
    change: Option<Change>,
    /// For a row: the paper's value of each figure of each column.
    #[serde(default)]
    pub paper: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected the name of a change, or a table of settings")]
enum Change {
    Named(String),
    Settings(toml::Table),
}

/// One recipe of the grid.
pub struct Cell {
    pub recipe: Recipe,
    /// The file that it was made from.
    pub base: PathBuf,
    pub settings: toml::Table,
    /// Cells with the same settings have the same name, and share their runs.
    pub name: String,
}

/// Reads a grid, and checks the recipe of every cell.
pub fn read(path: &Path) -> Result<Vec<Table>> {
    let GridFile { change: changes, table: mut tables } = files::read_toml(path)?;
    for table in &mut tables {
        let base = path.with_file_name(&table.recipe);
        let settings: toml::Table = files::read_toml(&base)?;
        let cell = |row: &Heading, column| {
            Cell::new(&base, settings.clone(), [column, row], &changes)
                .map_err(|error| format!("row `{}`: {error}", row.label))
        };
        let row = |row| table.columns.iter().map(|column| cell(row, column)).collect();
        let cells = table.check().and_then(|()| table.rows.iter().map(row).collect());
        table.cells = cells.map_err(|error| format!("table `{}`, {error}", table.name)).in_file(path)?;
    }
    Ok(tables)
}

impl Table {
    fn check(&self) -> std::result::Result<(), String> {
        if !self.name.chars().all(|c| c.is_alphanumeric() || c == '-') {
            return Err("name: use letters, digits and hyphens".into());
        }
        let values = self.columns.len() * self.figures.len();
        for Heading { label, paper, .. } in &self.rows {
            if ![0, values].contains(&paper.len()) {
                return Err(format!("row `{label}`: paper needs {values} values"));
            }
            if self.plot.is_some() && !label.parse().is_ok_and(f64::is_finite) {
                return Err(format!("row `{label}`: a plot needs a number as each label"));
            }
        }
        Ok(())
    }
}

impl Cell {
    fn new(
        base: &Path,
        mut settings: toml::Table,
        headings: [&Heading; 2],
        changes: &BTreeMap<String, toml::Table>,
    ) -> std::result::Result<Self, String> {
        for change in headings.iter().filter_map(|heading| heading.change.as_ref()) {
            let change = match change {
                Change::Named(name) => changes.get(name).ok_or(format!("there is no [change.{name}]"))?,
                Change::Settings(settings) => settings,
            };
            apply(change, &mut settings);
        }
        let recipe =
            Recipe::deserialize(settings.clone()).map_err(|error| error.message().to_owned())?.checked()?;
        if recipe.task == Task::All {
            return Err("a grid's recipe needs a task: \"terms\", \"polarity\" or \"parser\"".into());
        }
        let stem = base.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self {
            name: format!("{stem}-{}", &files::digest(&settings)[..10]),
            recipe,
            base: base.into(),
            settings,
        })
    }
}

/// A change replaces single settings of a section, and leaves the others.
fn apply(change: &toml::Table, settings: &mut toml::Table) {
    for (key, new) in change {
        match (new, settings.get_mut(key)) {
            (toml::Value::Table(new), Some(toml::Value::Table(old))) => apply(new, old),
            _ => drop(settings.insert(key.clone(), new.clone())),
        }
    }
}

/// Each cell of a table, after a title that names its table, its column and its row.
pub fn titled_cells(table: &Table) -> impl Iterator<Item = (String, &Cell)> {
    table.rows.iter().zip(&table.cells).flat_map(move |(row, cells)| {
        let title = move |column: &str| format!("{} {column} {}", table.name, row.label).replace("  ", " ");
        table.columns.iter().zip(cells).map(move |(column, cell)| (title(&column.label), cell))
    })
}
