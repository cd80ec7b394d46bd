//! `polyaspect data fetch`: downloads the corpora of our recipes from the commits that a manifest names.

use std::{
    collections::BTreeMap,
    fs::{self, OpenOptions},
    io::{self, Write},
    path::{Component, Path, PathBuf},
};

use indicatif::ProgressIterator;
use serde::Deserialize;

use crate::{Error, Result, error::InFile, files, hub};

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
        options.only.iter().find(|only| !corpora.iter().any(|own| own.path.starts_with(only)))
    {
        return Err(Error::Usage(format!("the manifest has nothing under `{}`", unknown.display())));
    }
    corpora
        .retain(|own| options.only.is_empty() || options.only.iter().any(|only| own.path.starts_with(only)));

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
    let (agent, mut fetched) = (hub::agent(5), 0);
    for corpus in corpora.iter().progress() {
        fetched += usize::from(corpus.fetch(&agent, options)?);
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
    let corpora: Vec<Corpus> = reader.deserialize().collect::<csv::Result<_>>().in_file(path)?;
    match corpora.iter().find(|own| !own.path.components().all(|part| matches!(part, Component::Normal(_)))) {
        Some(own) => Err(format!("`{}` leads out of the data folder", own.path.display())).in_file(path),
        None => Ok(corpora),
    }
}

impl Corpus {
    fn is_in(&self, path: &Path) -> Result<bool> {
        Ok(files::sha256(&files::read(path)?).eq_ignore_ascii_case(&self.sha256))
    }

    /// Returns whether the file is new. It has its name only once its hash is right.
    fn fetch(&self, agent: &ureq::Agent, options: &FetchOptions) -> Result<bool> {
        let path = options.data_dir.join(&self.path);
        if path.exists() {
            let changed = "it is not the published file: move it away, and fetch again";
            return self.is_in(&path)?.then_some(false).ok_or(changed).in_file(&path);
        }
        fs::create_dir_all(path.parent().unwrap_or(&options.data_dir)).in_file(&path)?;
        let part = path.with_added_extension("part");
        let Self { upstream_repo, commit, upstream_path, .. } = self;
        let url =
            format!("{}/{upstream_repo}/{commit}/{upstream_path}", options.server.trim_end_matches('/'));
        let again = |error| format!("the download failed, and the same command resumes it: {error}");
        self.download(agent, &url, &part).map_err(again).in_file(&path)?;
        if !self.is_in(&part)? {
            fs::remove_file(&part).in_file(&part)?;
            return Err(format!("what {url} sent has another SHA-256 than the manifest's")).in_file(&path);
        }
        fs::rename(&part, &path).map(|()| true).in_file(&path)
    }

    /// Adds to `part` the bytes that it lacks.
    fn download(&self, agent: &ureq::Agent, url: &str, part: &Path) -> io::Result<()> {
        let mut file = OpenOptions::new().create(true).append(true).open(part)?;
        let present = file.metadata()?.len();
        if present >= self.bytes {
            return Ok(());
        }
        let response =
            agent.get(url).set("Range", &format!("bytes={present}-")).call().map_err(io::Error::other)?;
        // A server may ignore the range, and send the whole file.
        if response.status() != 206 {
            file.set_len(0)?;
        }
        io::copy(&mut io::Read::take(response.into_reader(), self.bytes + 1), &mut file).map(drop)
    }
}
