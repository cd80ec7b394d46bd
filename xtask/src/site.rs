//! Builds the page: four wasm modules with their bindings, beside the static files.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;
use xshell::Shell;

use crate::tools::WasmToolchain;

pub const MODEL: &str = "static/model.safetensors";

/// The contents of each file, by its path in the site.
pub type Site = BTreeMap<String, Vec<u8>>;

/// One wasm module of the page.
pub struct WasmModule {
    name: &'static str,
    artifact: &'static str,
    pub cargo_arguments: &'static [&'static str],
}

pub const MODULES: [WasmModule; 4] = [
    WasmModule {
        name: "app",
        artifact: "polyaspect-web.wasm",
        cargo_arguments: &["--package", "polyaspect-web"],
    },
    WasmModule {
        name: "cpu",
        artifact: "polyaspect_worker.wasm",
        cargo_arguments: &["--package", "polyaspect-worker", "--features", "relaxed-simd"],
    },
    WasmModule {
        name: "cpu_plain",
        artifact: "polyaspect_worker.wasm",
        cargo_arguments: &["--package", "polyaspect-worker"],
    },
    WasmModule {
        name: "webgpu",
        artifact: "polyaspect_worker.wasm",
        cargo_arguments: &["--package", "polyaspect-worker", "--features", "webgpu"],
    },
];

pub fn build(shell: &Shell) -> Result<Site> {
    let toolchain = WasmToolchain::find(shell)?;
    let bindings = shell.create_temp_dir()?;
    for module in MODULES {
        toolchain.cargo(shell, "build")?.args(module.cargo_arguments).run()?;
        let mut bindgen = Bindgen::new();
        bindgen.input_path(WasmToolchain::artifact(shell, module.artifact)).out_name(module.name);
        bindgen.web(true)?.remove_name_section(true).generate(bindings.path())?;
    }

    let mut site = Site::from([("index.html".into(), shell.read_binary_file("index.html")?)]);
    for (folder, prefix) in [(Path::new("static"), "static"), (bindings.path(), "static/wasm")] {
        for file in shell.read_dir(folder)?.into_iter().filter(|path| path.is_file()) {
            let name = file.file_name().context("a file has a name")?.to_string_lossy();
            site.insert(format!("{prefix}/{name}"), shell.read_binary_file(&file)?);
        }
    }
    Ok(site)
}
