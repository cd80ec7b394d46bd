//! `polyaspect report`: what a file of reviews says, as one HTML page.

use std::{
    collections::{BTreeMap, HashSet},
    path::PathBuf,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use polyaspect_figures::{report::page, summary::SummaryBuilder};
use polyaspect_model::Model;
use polyaspect_reviews::{Review, cell};

use super::source::{Pace, Source};
use crate::{
    Result,
    error::{InFile, OnLine},
    output::Output,
};

/// `--by` may give at most this many groups, since more could not be compared on one page.
const MAX_GROUPS: usize = 200;

/// The options of `polyaspect report`.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct ReportOptions {
    /// The reviews, or the JSON Lines that `analyze` wrote for them.
    #[command(flatten)]
    pub source: Source,
    /// Splits the report by the values of a column, or by `domain`
    #[arg(long, value_name = "COLUMN")]
    pub by: Option<String>,
    /// Writes the page to a file, which is replaced only on success; a run that stops goes on from FILE.partial
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

/// Writes the report. A record that is a result already is not analysed again, unless the options ask something new of it.
pub fn report(model: &Model, ReportOptions { source, by, output }: &ReportOptions) -> Result<()> {
    let output = Output::new(output.as_deref())?.sparing(source.input.as_deref(), "the input")?;
    output.write_resumably(
        || source.job(model, false),
        |output, journal| {
            let mut all = SummaryBuilder::default();
            let mut groups = BTreeMap::<String, SummaryBuilder>::new();
            let mut values = HashSet::new();
            let style = ProgressStyle::with_template("{human_pos} reviews").expect("the template is valid");
            let progress = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
            let check = |chunk: &[Review]| match by {
                Some(by) => check_groups(source, by, chunk, &mut values),
                None => Ok(()),
            };
            source.each_chunk(model, Pace::ResultsAtOnce, check, |chunk, domain| {
                let undone = Vec::from_iter(chunk.iter().filter(|review| !source.is_answered(review)));
                let fresh = source.analyze(model, &undone, domain, false, journal)?;
                let mut fresh = fresh.iter();
                for review in chunk {
                    let analysis =
                        if source.is_answered(review) { review.analysis.as_ref() } else { fresh.next() }
                            .expect("each review was analysed");
                    let id = cell(&review.id);
                    all.add(&id, analysis);
                    if let Some(by) = by {
                        let domain = analysis.domain.clone().filter(|_| by == "domain");
                        let group = group_name(review.column(by).map(cell).or(domain));
                        groups.entry(group).or_default().add(&id, analysis);
                    }
                }
                progress.inc(chunk.len() as u64);
                Ok(())
            })?;
            let groups = groups.into_iter().map(|(value, tally)| (value, tally.summary())).collect();
            let file_name =
                source.input.as_ref().filter(|path| *path != "-").and_then(|path| path.file_name());
            let title = file_name.map_or("Reviews".into(), |name| name.to_string_lossy());
            let page = page(&title, &all.summary(), by.as_deref().map(|by| (by, &groups)));
            Ok(output.write_all(page.as_bytes())?)
        },
    )
}

fn group_name(value: Option<String>) -> String {
    value.as_deref().map(str::trim).filter(|value| !value.is_empty()).unwrap_or("(empty)").into()
}

/// Checks that the column `by` is there, and adds a chunk's values to those that it has had so far.
fn check_groups(source: &Source, by: &str, chunk: &[Review], values: &mut HashSet<String>) -> Result<()> {
    if values.is_empty() && by != "domain" && chunk.iter().all(|review| review.column(by).is_none()) {
        let names = Vec::from_iter(chunk[0].columns.iter().map(|(name, _)| name));
        return Err(format!("--by needs `domain`, or one of its other columns: {names:?}"))
            .in_file(source.name());
    }
    for review in chunk {
        values.insert(group_name(review.column(by).map(cell)));
        if values.len() > MAX_GROUPS {
            return Err(format!("--by: the column has more than the limit of {MAX_GROUPS} values"))
                .on_line(source.name(), review.line);
        }
    }
    Ok(())
}
