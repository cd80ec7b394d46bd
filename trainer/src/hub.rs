//! Finds a pretrained encoder, in a folder or on the Hugging Face hub.
//!
//! `hf-hub` finds files in the cache that all Hugging Face clients share, and `ureq` fills it. The
//! crate's own downloader needs an ETag on a ranged reply, which mirrors do not send, and from
//! version 1 on it brings a hundred more crates.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use burn::tensor::Device;
use hf_hub::{Cache, Repo};
use indicatif::{ProgressBar, ProgressStyle};
use polyaspect_model::encoder::Pretrained;

use crate::{Error, Result, error::InFile, files};

const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// Loads the encoder in `folder` if there is one, and otherwise the hub's model called `name`.
pub fn load_encoder(name: &str, folder: &Path, device: &Device) -> Result<Pretrained> {
    let is_local =
        folder.is_dir() || Path::new(name).is_absolute() || name.split('/').any(|part| part.starts_with('.'));
    let folder = if is_local { folder.into() } else { snapshot(name)? };
    let [config, tokenizer, weights] = FILES.map(|file| folder.join(file));
    Pretrained::new(
        &files::read_text(&config)?,
        files::read_text(&tokenizer)?,
        &files::read(&weights)?,
        device,
    )
    .in_file(Path::new(name))
}

/// An HTTP client that follows this many redirects.
pub fn agent(redirects: u32) -> ureq::Agent {
    ureq::builder()
        .try_proxy_from_env(true)
        .redirects(redirects)
        .timeout_read(Duration::from_secs(300))
        .build()
}

/// The cache's folder for a model, downloaded unless it is complete.
fn snapshot(name: &str) -> Result<PathBuf> {
    let cache = env::var_os("HF_HUB_CACHE").map_or_else(Cache::from_env, |path| Cache::new(path.into()));
    let cached = cache.model(name.into());
    if let [Some(config), Some(_), Some(_)] = FILES.map(|file| cached.get(file)) {
        return Ok(config.with_file_name(""));
    }

    let endpoint = env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let failed = |reason: String| Error::Download { name: name.into(), reason };
    let call = |request: ureq::Request| request.call().map_err(|error| failed(error.to_string()));
    let newest = call(agent(0).head(&format!("{endpoint}/{name}/resolve/main/{}", FILES[0])))?;
    let commit =
        newest.header("x-repo-commit").filter(|commit| commit.chars().all(|c| c.is_ascii_hexdigit()));
    let commit = commit
        .ok_or_else(|| failed("the hub names no commit for it; give its full name, owner/model".into()))?;

    let folder = cache.path().join(Repo::model(name.into()).folder_name()).join("snapshots").join(commit);
    fs::create_dir_all(&folder).in_file(&folder)?;
    for file in FILES.into_iter().filter(|file| !folder.join(file).exists()) {
        let response = call(agent(5).get(&format!("{endpoint}/{name}/resolve/{commit}/{file}")))?;
        let style = ProgressStyle::with_template("{msg} {bytes}").expect("the template is valid");
        let progress = ProgressBar::no_length().with_style(style).with_message(format!("downloading {file}"));
        let mut body = progress.wrap_read(response.into_reader());
        files::write_atomically(&folder.join(file), |output| {
            io::copy(&mut body, output).map(drop).map_err(|error| failed(error.to_string()))
        })?;
        progress.finish_and_clear();
    }
    cached.create_ref(commit).in_file(cache.path())?;
    Ok(folder)
}
