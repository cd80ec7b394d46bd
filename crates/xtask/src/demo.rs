//! `cargo xtask demo`: serves the page as soon as it can give an answer in most browsers.

use std::{
    path::{self, Path},
    sync::OnceLock,
    thread,
};

use anyhow::Result;
use polyaspect_serve::{Server, Site};
use xshell::Shell;

use crate::{
    site::{self, PORTABLE, WEBGPU, WasmBuild},
    tools::{self, WasmProfile},
};

/// The lab and the reader of files are built while the page is already served. The WebGPU worker, which
/// few visits load, is built when a page first asks for it. A request for any of them waits for its build.
pub fn run(shell: &Shell, model: Option<&Path>, port: u16) -> Result<()> {
    let model = match model {
        Some(path) => Some(shell.read_binary_file(path::absolute(path)?)?),
        None => None,
    };
    let server = Server::listen(port)?;
    let mut site = site::build_for_first_answer(shell, model)?;
    site::add_manifest(&mut site);
    println!("{}", server.url());

    let portable = OnceLock::new();
    let webgpu = OnceLock::new();
    let build_portable =
        || portable.get_or_init(|| build_later(&PORTABLE, "the lab and the reader of files"));
    thread::scope(|scope| {
        scope.spawn(|| {
            build_portable();
            eprintln!("the page is at {}", server.url());
        });
        server.serve_with(|path| {
            let files = if PORTABLE.provides(path) {
                build_portable()
            } else if WEBGPU.provides(path) {
                webgpu.get_or_init(|| build_later(&WEBGPU, "the WebGPU worker"))
            } else {
                &site
            };
            files.get(path).map(Vec::as_slice)
        });
    });
    Ok(())
}

/// After a failure the build has no files, and the page says that a part of it could not be loaded.
fn build_later(build: &WasmBuild, contents: &str) -> Site {
    eprintln!("the page can be used while this builds {contents}");
    tools::shell().and_then(|shell| build.run(&shell, WasmProfile::Optimised)).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        Site::new()
    })
}
