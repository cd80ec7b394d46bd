//! Finds a pretrained encoder, in a folder or on the Hugging Face hub.
//!
//! Downloads go into the cache that all Hugging Face clients share, and follow the environment
//! variables that the hub documents. The `hf-hub` crate's downloader needs an ETag on a ranged reply,
//! which mirrors do not send, and it could not serve `data fetch`.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use burn::tensor::Device;
use polyaspect_model::encoder::Pretrained;
use ureq::http::StatusCode;
use url::Url;

use crate::{
    Error, Result,
    download::{Downloader, Failure},
    error::InFile,
    files,
};

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";

/// Loads the encoder in `folder` if there is one, and otherwise the hub's model called `name`.
pub fn load_encoder(name: &str, folder: &Path, device: &Device) -> Result<Pretrained> {
    let is_local =
        folder.is_dir() || Path::new(name).is_absolute() || name.split('/').any(|part| part.starts_with('.'));
    let folder = if is_local { folder.into() } else { snapshot(name)? };
    let config = checked_config(name, &folder)?;
    let tokenizer = files::read_text(&folder.join(TOKENIZER))?;
    Pretrained::new(&config, tokenizer, &files::read(&folder.join(WEIGHTS))?, device).in_file(Path::new(name))
}

fn checked_config(name: &str, folder: &Path) -> Result<String> {
    let config = files::read_text(&folder.join(CONFIG))?;
    Pretrained::check_config(&config).in_file(Path::new(name))?;
    Ok(config)
}

/// The cache's folder for a model, downloaded unless it is complete.
fn snapshot(name: &str) -> Result<PathBuf> {
    let failed = |reason: String| Error::Download { name: name.into(), reason };
    let cache = variable("HF_HUB_CACHE").map_or_else(|| home().join("hub"), PathBuf::from);
    let repository = cache.join(format!("models--{}", name.replace('/', "--")));
    let folder_of = |commit: &str| repository.join("snapshots").join(commit.trim());
    let main_branch = repository.join("refs").join("main");
    if let Ok(commit) = fs::read_to_string(&main_branch)
        && [CONFIG, TOKENIZER, WEIGHTS].iter().all(|file| folder_of(&commit).join(file).exists())
    {
        return Ok(folder_of(&commit));
    }
    if is_switched_on("HF_HUB_OFFLINE") {
        return Err(failed(format!("HF_HUB_OFFLINE is set, and the cache {} lacks it", cache.display())));
    }

    let endpoint = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let hub = Url::parse(&endpoint).map_err(|error| failed(format!("HF_ENDPOINT is not valid: {error}")))?;
    let downloader = Downloader::new(variable("HF_TOKEN").map(|token| (hub.origin(), token.trim().into())));
    let url = |revision: &str, file: &str| {
        format!("{}/{name}/resolve/{revision}/{file}", endpoint.trim_end_matches('/'))
    };
    let commit = downloader.header(&url("main", CONFIG), "x-repo-commit");
    let commit = commit
        .map_err(|failure| failed(explained(CONFIG, failure)))?
        .filter(|commit| !commit.is_empty() && commit.chars().all(|c| c.is_ascii_hexdigit()))
        .ok_or_else(|| failed("the hub names no commit for it; give its full name, owner/model".into()))?;

    let folder = folder_of(&commit);
    fs::create_dir_all(&folder).in_file(&folder)?;
    let download = |file: &str| {
        let outcome = downloader.save(&url(&commit, file), &folder.join(file), u64::MAX, |_| Ok(()));
        outcome.map_err(|failure| failed(explained(file, failure)))
    };
    download(CONFIG)?;
    checked_config(name, &folder)?;
    download(TOKENIZER)?;
    download(WEIGHTS)?;
    fs::create_dir_all(repository.join("refs")).in_file(&repository)?;
    files::write_bytes(&main_branch, commit.as_bytes())?;
    Ok(folder)
}

/// The hub answers 401 for a model that does not exist too, so as not to give private ones away.
fn explained(file: &str, failure: Failure) -> String {
    match failure {
        Failure::Status { status: StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, .. } => {
            format!("{failure}; check the name, or set HF_TOKEN to a token that may read the model")
        }
        _ => format!("{file}: {}", failure.with_advice()),
    }
}

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

fn is_switched_on(name: &str) -> bool {
    variable(name).is_some_and(|value| ["1", "on", "true", "yes"].contains(&value.to_lowercase().as_str()))
}

/// The folder in which Hugging Face clients keep their files.
fn home() -> PathBuf {
    let caches = variable("XDG_CACHE_HOME")
        .map_or_else(|| env::home_dir().unwrap_or_default().join(".cache"), PathBuf::from);
    variable("HF_HOME").map_or_else(|| caches.join("huggingface"), PathBuf::from)
}
