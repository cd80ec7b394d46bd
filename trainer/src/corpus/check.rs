//! `polyaspect data check`: every problem of some files of labels, their counts, and their overlap.

use std::{
    collections::{BTreeMap, HashMap},
    io::Write,
    path::PathBuf,
};

use polyaspect_reviews::{Problem, key};

use super::record::LabelFile;
use crate::{
    Error, Result, files,
    terminal::{plain_table, printable},
};

/// The options of `polyaspect data check`.
#[derive(Clone, Debug, clap::Args)]
pub struct CheckOptions {
    /// Files of labels, such as a training set and its test set
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

/// Writes the problems and the counts of each file. It then fails if any file has an error.
pub fn check(options: &CheckOptions, output: &mut dyn Write) -> Result<()> {
    let mut errors = 0;
    let mut earlier = Vec::<(String, HashMap<String, usize>)>::new();
    for path in &options.files {
        let name = path.display().to_string();
        let file = LabelFile::of(&name, &files::read(path)?);
        let mut lines = HashMap::new();
        let mut overlaps = Vec::new();
        let mut problems = Vec::from_iter(
            file.errors
                .iter()
                .map(|problem| ("error", problem.clone()))
                .chain(file.notes.iter().map(|problem| ("note", problem.clone()))),
        );
        for (line, sentence) in
            file.sentences.iter().filter(|(_, sentence)| !sentence.labelled.text.trim().is_empty())
        {
            lines.entry(key(&sentence.labelled.text)).or_insert(*line);
        }
        for (other, other_lines) in &earlier {
            let shared =
                Vec::from_iter(lines.iter().filter_map(|(text, &line)| Some((line, other_lines.get(text)?))));
            overlaps.push(format!("sentences that are also in {other}: {}", shared.len()));
            problems.extend(shared.iter().map(|(line, there)| {
                ("note", Problem::at(*line, format!("the sentence is also at {other}:{there}")))
            }));
        }
        problems.sort_by_key(|(_, problem)| problem.line);
        for (kind, Problem { line, reason, .. }) in problems {
            writeln!(
                output,
                "{}",
                printable(&format!(
                    "{name}{}: {kind}: {reason}",
                    line.map_or_default(|line| format!(":{line}"))
                ))
            )?;
        }
        writeln!(output, "{}: {}", printable(&name), counts(&file))?;
        for overlap in &overlaps {
            writeln!(output, "{}", printable(overlap))?;
        }
        writeln!(output)?;
        errors += file.errors.len();
        earlier.push((name, lines));
    }
    if errors == 0 { Ok(()) } else { Err(Error::InvalidLabels { count: errors }) }
}

fn counts(LabelFile { sentences, errors, notes }: &LabelFile) -> String {
    let labelled = || sentences.iter().map(|(_, sentence)| &sentence.labelled);
    let mut by_category: BTreeMap<_, [usize; 4]> = BTreeMap::new();
    for opinion in labelled().flat_map(|sentence| &sentence.opinions) {
        by_category.entry(opinion.category.as_deref().unwrap_or("(none)")).or_default()
            [opinion.polarity.map_or(3, |polarity| polarity as usize)] += 1;
    }
    let mut table = plain_table(["category", "positive", "negative", "neutral", "no polarity"]);
    for (category, counts) in &by_category {
        table.add_row([printable(category)].into_iter().chain(counts.map(|count| count.to_string())));
    }
    let opinions = by_category.values().flatten().sum::<usize>();
    let terms = labelled().map(|sentence| sentence.terms().len()).sum::<usize>();
    let totals = format!(
        "{} sentences, {opinions} opinions, {terms} terms, {} errors, {} notes",
        sentences.len(),
        errors.len(),
        notes.len()
    );
    if table.is_empty() { totals } else { format!("{totals}\n{}", table.trim_fmt()) }
}
