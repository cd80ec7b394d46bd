//! `cargo xtask demo`: serves the page as soon as the parts that most browsers need are built.

use std::{
    path::{self, Path},
    sync::OnceLock,
};

use anyhow::Result;
use polyaspect_serve::{Server, Site};
use xshell::Shell;

use crate::{
    site::{self, OTHER_WORKERS, WasmBuild},
    tools,
};

/// A worker that most visits do not load is built when a page first asks for it.
pub fn run(shell: &Shell, model: Option<&Path>, port: u16) -> Result<()> {
    let model = match model {
        Some(path) => Some(shell.read_binary_file(path::absolute(path)?)?),
        None => None,
    };
    let server = Server::listen(port)?;
    let site = site::build_without_other_workers(shell, model)?;
    let other_workers = OTHER_WORKERS.map(|worker| (worker, OnceLock::new()));
    println!("{}", server.url());
    server.serve_with(|path| {
        let files = match other_workers.iter().find(|(worker, _)| worker.provides(path)) {
            Some((worker, files)) => files.get_or_init(|| build_on_request(worker, path)),
            None => &site,
        };
        files.get(path).map(Vec::as_slice)
    });
    Ok(())
}

/// After a failure the worker has no files, and the page says that it could not be loaded.
fn build_on_request(worker: &WasmBuild, path: &str) -> Site {
    eprintln!("the page asks for {path}, which is built now and may take some minutes the first time");
    tools::shell().and_then(|shell| worker.run(&shell)).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        Site::new()
    })
}
