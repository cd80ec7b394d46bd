//! `polyaspect data fetch`: downloads the corpora of our recipes from the commits that a manifest names.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read, Write},
    path::{Component, Path, PathBuf},
};

use serde::Deserialize;

use crate::{
    Error, Result,
    download::{Downloader, Failure},
    error::InFile,
    files,
};

static MANIFEST: &str = include_str!("../../recipes/corpora.tsv");

/// The options of `polyaspect data fetch`.
#[derive(Clone, Debug, clap::Args)]
pub struct FetchOptions {
    /// Fetches only these files or folders, such as `semeval2016` or `ud/es` [default: all]
    #[arg(value_name = "PATH")]
    pub only: Vec<PathBuf>,
    /// The folder for the corpora
    #[arg(long, value_name = "DIR", default_value = "data")]
    pub data_dir: PathBuf,
    /// Shows the sources and their terms, and downloads nothing
    #[arg(long)]
    pub list: bool,
    /// Another list of files, with the columns of recipes/corpora.tsv
    #[arg(long, value_name = "FILE")]
    pub manifest: Option<PathBuf>,
    /// The server, which has each file at OWNER/REPOSITORY/COMMIT/PATH
    #[arg(long, value_name = "URL", default_value = "https://raw.githubusercontent.com")]
    pub server: String,
}

/// A line of the manifest.
#[derive(Deserialize)]
struct Corpus {
    path: PathBuf,
    upstream_repo: String,
    commit: String,
    upstream_path: String,
    sha256: String,
    bytes: u64,
    licence: String,
    labels_by: String,
}

/// Shows the terms, and then fetches each file that is not there yet.
pub fn fetch(options: &FetchOptions, output: &mut dyn Write) -> Result<()> {
    let mut corpora = read_manifest(options.manifest.as_deref())?;
    if let Some(unknown) =
        options.only.iter().find(|only| !corpora.iter().any(|corpus| corpus.path.starts_with(only)))
    {
        return Err(Error::Usage(format!("the manifest has nothing under `{}`", unknown.display())));
    }
    corpora.retain(|corpus| {
        options.only.is_empty() || options.only.iter().any(|only| corpus.path.starts_with(only))
    });

    let mut sources: BTreeMap<_, (usize, u64)> = BTreeMap::new();
    for Corpus { upstream_repo, licence, labels_by, bytes, .. } in &corpora {
        let (count, size) = sources.entry((upstream_repo, licence, labels_by)).or_default();
        (*count, *size) = (*count + 1, *size + bytes);
    }
    for ((repository, licence, labels_by), (count, size)) in sources {
        let megabytes = size as f64 / 1e6;
        writeln!(
            output,
            "{repository} (files: {count}, {megabytes:.1} MB)\n  labels: {labels_by}\n  terms: {licence}"
        )?;
    }
    if options.list {
        return Ok(());
    }
    let downloader = Downloader::new(None);
    let mut fetched = 0;
    for corpus in &corpora {
        fetched += usize::from(corpus.fetch(&downloader, options)?);
    }
    Ok(writeln!(
        output,
        "{} files checked in {}, {fetched} of them new",
        corpora.len(),
        options.data_dir.display()
    )?)
}

fn read_manifest(path: Option<&Path>) -> Result<Vec<Corpus>> {
    let text = path.map_or(Ok(MANIFEST.into()), files::read_text)?;
    let path = path.unwrap_or(Path::new("the built-in manifest"));
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').from_reader(text.as_bytes());
    let corpora: Vec<Corpus> =
        reader.deserialize().collect::<csv::Result<_>>().map_err(|error| error.to_string()).in_file(path)?;
    match corpora
        .iter()
        .find(|corpus| !corpus.path.components().all(|part| matches!(part, Component::Normal(_))))
    {
        Some(corpus) => {
            Err(format!("`{}` leads out of the data folder", corpus.path.display())).in_file(path)
        }
        None => Ok(corpora),
    }
}

impl Corpus {
    fn has_same_hash_as(&self, mut file: &File) -> io::Result<bool> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(files::sha256(&bytes).eq_ignore_ascii_case(&self.sha256))
    }

    /// Returns whether the file is new. It has its name only once its hash is right.
    fn fetch(&self, downloader: &Downloader, options: &FetchOptions) -> Result<bool> {
        let path = options.data_dir.join(&self.path);
        if path.exists() {
            if !File::open(&path).and_then(|file| self.has_same_hash_as(&file)).in_file(&path)? {
                return Err("it is not the published file: move it away, and fetch again").in_file(&path);
            }
            return Ok(false);
        }
        fs::create_dir_all(path.parent().unwrap_or(&options.data_dir)).in_file(&path)?;
        let Self { upstream_repo, commit, upstream_path, .. } = self;
        let url =
            format!("{}/{upstream_repo}/{commit}/{upstream_path}", options.server.trim_end_matches('/'));
        let check = |file: &File| {
            if self.has_same_hash_as(file)? {
                Ok(())
            } else {
                Err(Failure::WrongReply("it has another SHA-256 than the manifest's".into()))
            }
        };
        // One byte more than the manifest states is enough to fail the check.
        let outcome = downloader.save(&url, &path, self.bytes + 1, check);
        outcome.map(|()| true).map_err(|failure| format!("{url}: {}", failure.with_advice())).in_file(&path)
    }
}
