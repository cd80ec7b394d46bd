//! Builds the page: its wasm modules with their bindings, beside the static files.

use std::fs;

use anyhow::Result;
use polyaspect_serve::{Site, read_folder};
use wasm_bindgen_cli_support::Bindgen;
use xshell::Shell;

use crate::tools::{is_newer, wasm_artifact, wasm_cargo};

const MODEL: &str = "static/model.safetensors";
/// The folder of the wasm modules in the site.
const WASM_FOLDER: &str = "static/wasm/";
/// The page keeps the modules that start with these names for use offline only once it has needed them.
const ON_DEMAND: [&str; 3] = ["cpu", "webgpu", "lab"];

/// Some wasm modules that one call of Cargo builds.
pub struct WasmBuild {
    /// The name of each module in the site, with the file that Cargo writes for it.
    modules: &'static [(&'static str, &'static str)],
    pub cargo_arguments: &'static [&'static str],
}

/// All that most browsers need. One call builds it, so that Burn compiles once.
pub const MAIN: WasmBuild = WasmBuild {
    modules: &[
        ("app", "polyaspect_web.wasm"),
        ("files", "polyaspect_files.wasm"),
        ("lab", "polyaspect_lab.wasm"),
        ("cpu", "examples/cpu.wasm"),
    ],
    cargo_arguments: &[
        "--package=polyaspect-web",
        "--package=polyaspect-files",
        "--package=polyaspect-lab",
        "--package=polyaspect-worker",
        "--lib",
        "--example=cpu",
        "--features=polyaspect-worker/relaxed-simd",
    ],
};

/// The worker for browsers without relaxed SIMD. It names the same packages as [`MAIN`], so that its
/// dependencies have the same features and need not compile again.
const CPU_PLAIN: WasmBuild = WasmBuild {
    modules: &[("cpu_plain", "examples/cpu_plain.wasm")],
    cargo_arguments: &[
        "--package=polyaspect-web",
        "--package=polyaspect-files",
        "--package=polyaspect-lab",
        "--package=polyaspect-worker",
        "--example=cpu_plain",
    ],
};

const WEBGPU: WasmBuild = WasmBuild {
    modules: &[("webgpu", "examples/webgpu.wasm")],
    cargo_arguments: &["--package=polyaspect-worker", "--example=webgpu", "--features=webgpu"],
};

/// The workers that only some visits load.
pub const OTHER_WORKERS: [WasmBuild; 2] = [CPU_PLAIN, WEBGPU];

impl WasmBuild {
    /// Whether a path of the site is one of the files that this build gives.
    pub fn provides(&self, path: &str) -> bool {
        let is_of =
            |name| [".js", "_bg.wasm"].iter().any(|ending| path == format!("{WASM_FOLDER}{name}{ending}"));
        self.modules.iter().any(|(name, _)| is_of(name))
    }

    /// Compiles the modules, and returns their files.
    pub fn run(&self, shell: &Shell) -> Result<Site> {
        wasm_cargo(shell, "build")?.args(self.cargo_arguments).run()?;
        let mut site = Site::new();
        for (name, file) in self.modules {
            let artifact = wasm_artifact(shell, file);
            let bindings = artifact.with_extension("bindings");
            if !is_newer(&bindings, &artifact) {
                // The folder gets its name only once it is complete.
                let unfinished = artifact.with_extension("unfinished");
                let mut bindgen = Bindgen::new();
                bindgen.input_path(&artifact).out_name(name);
                bindgen.web(true)?.remove_name_section(true).generate(&unfinished)?;
                shell.remove_path(&bindings)?;
                fs::rename(unfinished, &bindings)?;
            }
            site.extend(read_folder(&bindings, WASM_FOLDER)?);
        }
        Ok(site)
    }
}

/// The whole site.
pub fn build(shell: &Shell) -> Result<Site> {
    let mut site = build_without_other_workers(shell, None)?;
    for worker in OTHER_WORKERS {
        site.extend(worker.run(shell)?);
    }
    Ok(site)
}

/// The site without [`OTHER_WORKERS`]. A `model` takes the place of the built-in one.
pub fn build_without_other_workers(shell: &Shell, model: Option<Vec<u8>>) -> Result<Site> {
    let mut site = MAIN.run(shell)?;
    site.insert("index.html".into(), shell.read_binary_file("index.html")?);
    site.extend(read_folder(&shell.current_dir().join("web/site"), "")?);
    site.extend(read_folder(&shell.current_dir().join("static"), "static/")?);
    if let Some(model) = model {
        site.insert(MODEL.into(), model);
        site.insert("static/recorded.json".into(), b"null".into());
    }
    site.insert("static/manifest.json".into(), manifest(&site).into());
    Ok(site)
}

/// Tells the page the model's version, and which files to keep for use offline.
fn manifest(site: &Site) -> String {
    let is_on_demand =
        |path: &str| ON_DEMAND.iter().any(|name| path.starts_with(&format!("{WASM_FOLDER}{name}")));
    let files = Vec::from_iter(site.keys().filter(|path| *path != MODEL && !is_on_demand(path)));
    let checksum = crc32fast::hash(&site[MODEL]);
    let bytes = site[MODEL].len();
    format!(r#"{{"model": {{"checksum": "{checksum:08x}", "bytes": {bytes}}}, "files": {files:?}}}"#)
}
