//! `polyaspect analyze` and `report`: reviews in, results out, a chunk at a time.

mod chunks;
mod report;
mod source;
mod writer;

use std::path::PathBuf;

use polyaspect_model::Model;
pub use polyaspect_reviews::Quotes;
use polyaspect_reviews::extension;
pub use report::{ReportOptions, report};
pub use source::Source;
pub use writer::OutputFormat;

use self::{source::Pace, writer::Writer};
use crate::{Error, Result, output::Output};

/// What `polyaspect analyze` reads and writes.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct AnalyzeOptions {
    /// The reviews.
    #[command(flatten)]
    pub source: Source,
    /// The form of the results [default: by the output's extension; else table in a terminal, jsonl elsewhere]
    #[arg(long, value_enum)]
    pub format: Option<OutputFormat>,
    /// Adds every word, TAN action and RATS mask to the JSON Lines
    #[arg(long)]
    pub trace: bool,
    /// Writes the results to a file, which is replaced only on success; a run that stops goes on from FILE.partial
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl AnalyzeOptions {
    fn output_format(&self, output: &Output) -> Result<OutputFormat> {
        let implied = match self.output.as_ref().map(|path| extension(&path.to_string_lossy())).as_deref() {
            Some(ending @ ("xlsx" | "xls" | "ods" | "parquet" | "gz" | "tsv" | "html"))
                if self.format.is_none() =>
            {
                return Err(Error::Usage(format!(
                    "results cannot be written as .{ending}: use .csv or .jsonl, or `report` for a page"
                )));
            }
            _ if self.trace => OutputFormat::Jsonl,
            Some("csv") => OutputFormat::Csv,
            _ if output.is_terminal() => OutputFormat::Table,
            _ => OutputFormat::Jsonl,
        };
        match self.format.unwrap_or(implied) {
            format if self.trace && format != OutputFormat::Jsonl => {
                Err(Error::Usage("--trace needs --format jsonl".into()))
            }
            format => Ok(format),
        }
    }
}

/// Analyses the reviews that the options name, and writes the results.
pub fn analyze_reviews(model: &Model, options: &AnalyzeOptions) -> Result<()> {
    let source = &options.source;
    let output = Output::new(options.output.as_deref())?.sparing(source.input.as_deref(), "the input")?;
    let format = options.output_format(&output)?;
    let needs_mark = format == OutputFormat::Csv && output.starts_a_file();
    let pace = if matches!(output, Output::File(_)) { Pace::InFullChunks } else { Pace::AsTheyArrive };
    output.write_resumably(
        || source.job(model, options.trace),
        |output, journal| {
            let mut writer = Writer::new(format, output, needs_mark);
            source.each_chunk(
                model,
                pace,
                |_| Ok(()),
                |chunk, domain| {
                    let analyses =
                        source.analyze(model, &Vec::from_iter(chunk), domain, options.trace, journal)?;
                    Ok(writer.write(chunk, &analyses)?)
                },
            )?;
            Ok(writer.finish()?)
        },
    )
}
