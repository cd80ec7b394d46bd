//! Where the reviews come from, and what is asked of each.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use polyaspect_model::{
    Model, Request,
    analysis::Analysis,
    domain::{TextSample, description},
};
use polyaspect_reviews::{Options, Quotes, Review};
use same_file::Handle;
use serde::Serialize;

use super::chunks::Chunks;
use crate::{
    Result,
    error::{InFile, OnLine},
    journal::Journal,
    terminal::printable,
};

/// The answer to this text is a fingerprint of the model, the back end and the precision, for the journal.
const PROBE: &str = "The staff were kind, but the soup was cold.";

/// When reviews are handed on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pace {
    /// Each is handed on at once, because someone may be waiting at the other end of a pipe.
    AsTheyArrive,
    /// Chunks fill up first, because nobody sees the answers before the end.
    InFullChunks,
    /// Chunks fill up first. Those that hold only results of `analyze` cost no work, so they do not wait
    /// until the whole file has been checked.
    ResultsAtOnce,
}

/// The options that `analyze` and `report` share.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(group = clap::ArgGroup::new("reviews").required(true).args(["input", "text"]))]
pub struct Source {
    /// Reviews as CSV, TSV, xlsx, xls, ods, JSON, JSON Lines, or text with one a line, gzipped or not; `-` reads standard input
    #[arg(value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// One review
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// A category or any phrase to judge, in place of the detected categories; may be repeated
    #[arg(long = "aspect", value_name = "ASPECT")]
    pub aspects: Vec<String>,
    /// The kind of reviews, such as hotels or other, or `each` to find it for each review [default: the one on which a file's reviews agree, or else each]
    #[arg(long, value_name = "NAME")]
    pub domain: Option<String>,
    /// The column or JSON field that holds the reviews, by name or by number from 1; may be repeated [default: the one that holds prose]
    #[arg(long = "column", value_name = "COLUMN", conflicts_with = "text")]
    pub columns: Vec<String>,
    /// The line of a table's header, or 0 if it has none [default: found from the cells]
    #[arg(long, value_name = "LINE", conflicts_with = "text")]
    pub header: Option<usize>,
    /// The character between a table's cells, or `tab`, or `none` [default: found from the first rows]
    #[arg(long, value_name = "CHARACTER", conflicts_with = "text")]
    pub separator: Option<String>,
    /// Whether quotation marks wrap cells, as in CSV, or are part of the text [default: found from the first rows]
    #[arg(long, value_name = "csv|text", conflicts_with = "text")]
    pub quotes: Option<Quotes>,
    /// The file's encoding, such as windows-1252 or gb18030 [default: UTF-8, or as a byte-order mark says]
    #[arg(long, value_name = "NAME", conflicts_with = "text")]
    pub encoding: Option<String>,
    /// The sheet of a workbook [default: the one that holds reviews]
    #[arg(long, value_name = "NAME", conflicts_with = "text")]
    pub sheet: Option<String>,
}

impl Source {
    /// The name of the input in an error message.
    pub(super) fn name(&self) -> &Path {
        self.input.as_deref().filter(|path| *path != "-").unwrap_or(Path::new("standard input"))
    }

    /// Gives each chunk of reviews to `check`, and to `consume`. A file is checked to its end before
    /// any of it is consumed, so that a bad last row costs no work. A pipe can be read only once.
    ///
    /// `consume` also gets the domain: the one that was named, or else the one on which a file's reviews agree.
    pub(super) fn each_chunk(
        &self,
        model: &Model,
        pace: Pace,
        mut check: impl FnMut(&[Review]) -> Result<()>,
        mut consume: impl FnMut(&[Review], Option<&str>) -> Result<()>,
    ) -> Result<()> {
        let named_domain = self.domain.as_deref();
        model.named_domain(named_domain)?;
        for aspect in &self.aspects {
            model.phrase(aspect)?;
        }
        let Some(path) = &self.input else {
            let chunk = [Review::numbered(1, self.text.clone().unwrap_or_default())];
            return check(&chunk).and_then(|()| consume(&chunk, named_domain));
        };
        let mut check = |chunk: &[Review]| {
            for review in chunk {
                for aspect in &review.aspects {
                    model.phrase(aspect).on_line(self.name(), review.line)?;
                }
            }
            check(chunk)
        };
        let name = self.name();
        let mut file = open(path).in_file(name)?;
        let is_regular = file.metadata().in_file(name)?.is_file();
        let start = if is_regular { file.stream_position().in_file(name)? } else { 0 };
        let chunks = self.chunks(path, &file, !is_regular && pace == Pace::AsTheyArrive)?;
        eprintln!("{}", printable(&format!("reading {}: {}", name.display(), chunks.description)));
        let mut consumed = 0;
        let mut has_waiting_chunks = false;
        let mut sample = TextSample::default();
        for chunk in chunks {
            let chunk = chunk.in_file(name)?;
            check(&chunk)?;
            let is_free = pace == Pace::ResultsAtOnce && chunk.iter().all(|review| self.is_answered(review));
            has_waiting_chunks |= is_regular && !is_free;
            if !has_waiting_chunks {
                consume(&chunk, named_domain)?;
                consumed += 1;
            } else if named_domain.is_none() {
                chunk.iter().for_each(|review| sample.add(&review.text));
            }
        }
        if has_waiting_chunks {
            let common_domain = model.common_domain(sample)?;
            if let Some(domain) = &common_domain {
                eprintln!("{} (--domain each finds it for each review)", printable(&description(domain)));
            }
            file.seek(SeekFrom::Start(start)).in_file(name)?;
            for chunk in self.chunks(path, &file, false)?.skip(consumed) {
                consume(&chunk.in_file(name)?, named_domain.or(common_domain.as_deref()))?;
            }
        }
        Ok(())
    }

    /// Whether a record is a result of `analyze`, of which the options ask nothing new.
    pub(super) fn is_answered(&self, review: &Review) -> bool {
        review.analysis.is_some() && self.aspects.is_empty() && self.domain.is_none()
    }

    fn chunks(&self, path: &Path, file: &File, is_pipe: bool) -> Result<Chunks> {
        let options = Options {
            columns: self.columns.clone(),
            header: self.header,
            separator: self.separator.clone(),
            quotes: self.quotes,
            encoding: self.encoding.clone(),
            sheet: self.sheet.clone(),
            is_pipe,
        };
        let bytes = file.try_clone().in_file(self.name())?;
        Chunks::open(path.to_string_lossy().into(), bytes, options).in_file(self.name())
    }

    /// All that an analysis depends on, beside its review, its aspects and its domain.
    pub(super) fn job(&self, model: &Model, trace: bool) -> Result<impl Serialize + use<>> {
        let probe = Request { text: PROBE, trace: true, ..Request::default() };
        let answer = model.analyze(&[probe])?;
        Ok((answer, model.labels.clone(), model.config.clone(), trace))
    }

    pub(super) fn analyze(
        &self,
        model: &Model,
        reviews: &[&Review],
        domain: Option<&str>,
        trace: bool,
        journal: &mut Journal,
    ) -> Result<Vec<Analysis>> {
        let questions = Vec::from_iter(reviews.iter().map(|review| {
            (&review.text, if review.aspects.is_empty() { &self.aspects } else { &review.aspects }, domain)
        }));
        journal.answers(&questions, |missing| {
            let request = |&at: &usize| {
                let (text, aspects, domain) = questions[at];
                Request { text, aspects, domain, trace, ..Request::default() }
            };
            Ok(model.analyze(&Vec::from_iter(missing.iter().map(request)))?)
        })
    }
}

/// Standard input is taken as a file too, since the shell's `<` makes it one that can be read twice.
fn open(path: &Path) -> io::Result<File> {
    if path == "-" { Handle::stdin()?.as_file().try_clone() } else { File::open(path) }
}
