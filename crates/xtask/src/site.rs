//! Builds the page: its wasm modules with their bindings, beside the static files.

use std::{fs, path::Path};

use anyhow::Result;
use polyaspect_serve::{Site, read_folder};
use wasm_bindgen_cli_support::Bindgen;
use xshell::Shell;

use crate::tools::{WasmProfile, is_newer, wasm_artifact, wasm_cargo};

const MODEL: &str = "static/model.safetensors";
/// The folder of the wasm modules in the site.
const WASM_FOLDER: &str = "static/wasm/";
/// The page keeps the modules that start with these names for use offline only once it has needed them.
const ON_DEMAND: [&str; 3] = ["cpu", "webgpu", "lab"];

/// Builds that name the same packages give their dependencies the same features, so Burn compiles once.
pub const PAGE_PACKAGES: &[&str] = &[
    "--package=polyaspect-web",
    "--package=polyaspect-files",
    "--package=polyaspect-lab",
    "--package=polyaspect-worker",
];

/// Some wasm modules that one call of Cargo builds.
pub struct WasmBuild {
    /// The name of each module in the site, with the file that Cargo writes for it.
    modules: &'static [(&'static str, &'static str)],
    packages: &'static [&'static str],
    targets: &'static [&'static str],
}

/// What most browsers need for a first answer: the page, and the worker with relaxed SIMD.
const FIRST_ANSWER: WasmBuild = WasmBuild {
    modules: &[("app", "polyaspect_web.wasm"), ("cpu", "examples/cpu.wasm")],
    packages: PAGE_PACKAGES,
    targets: &["--lib", "--example=cpu", "--features=polyaspect-worker/relaxed-simd"],
};

/// The modules that must load in a browser without relaxed SIMD too.
pub const PORTABLE: WasmBuild = WasmBuild {
    modules: &[
        ("cpu_plain", "examples/cpu_plain.wasm"),
        ("files", "examples/files.wasm"),
        ("lab", "examples/lab.wasm"),
    ],
    packages: PAGE_PACKAGES,
    targets: &["--example=cpu_plain", "--example=files", "--example=lab"],
};

pub const WEBGPU: WasmBuild = WasmBuild {
    modules: &[("webgpu", "examples/webgpu.wasm")],
    packages: &["--package=polyaspect-worker"],
    targets: &["--example=webgpu", "--features=webgpu"],
};

impl WasmBuild {
    /// Whether a path of the site is one of the files that this build gives.
    pub fn provides(&self, path: &str) -> bool {
        let is_of =
            |name| [".js", "_bg.wasm"].iter().any(|ending| path == format!("{WASM_FOLDER}{name}{ending}"));
        self.modules.iter().any(|(name, _)| is_of(name))
    }

    /// Compiles the modules, and returns their files.
    pub fn run(&self, shell: &Shell, profile: WasmProfile) -> Result<Site> {
        wasm_cargo(shell, "build", profile)?.args(self.packages).args(self.targets).run()?;
        let mut site = Site::new();
        for (name, file) in self.modules {
            let artifact = wasm_artifact(shell, profile, file);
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

/// The whole site. The tests do not optimise the WebGPU worker, which takes longer than all the rest.
pub fn build(shell: &Shell, webgpu_profile: WasmProfile) -> Result<Site> {
    let mut site = build_for_first_answer(shell, None)?;
    site.extend(PORTABLE.run(shell, WasmProfile::Optimised)?);
    site.extend(WEBGPU.run(shell, webgpu_profile)?);
    add_manifest(&mut site);
    Ok(site)
}

/// Replaces a folder with a site's files.
pub fn write(shell: &Shell, site: Site, folder: &Path) -> Result<()> {
    shell.remove_path(folder)?;
    for (path, bytes) in site {
        shell.write_file(folder.join(path), bytes)?;
    }
    Ok(())
}

/// The site without [`PORTABLE`], [`WEBGPU`] and the manifest. A `model` takes the place of the built-in one.
pub fn build_for_first_answer(shell: &Shell, model: Option<Vec<u8>>) -> Result<Site> {
    let mut site = FIRST_ANSWER.run(shell, WasmProfile::Optimised)?;
    site.insert("index.html".into(), shell.read_binary_file("index.html")?);
    site.extend(read_folder(&shell.current_dir().join("web/site"), "")?);
    site.extend(read_folder(&shell.current_dir().join("static"), "static/")?);
    if let Some(model) = model {
        site.insert(MODEL.into(), model);
        site.insert("static/recorded.json".into(), b"null".into());
    }
    Ok(site)
}

/// The manifest tells the page the model's version, and which files to keep for use offline.
pub fn add_manifest(site: &mut Site) {
    let is_on_demand =
        |path: &str| ON_DEMAND.iter().any(|name| path.starts_with(&format!("{WASM_FOLDER}{name}")));
    let files = Vec::from_iter(site.keys().filter(|path| *path != MODEL && !is_on_demand(path)));
    let checksum = crc32fast::hash(&site[MODEL]);
    let bytes = site[MODEL].len();
    let manifest =
        format!(r#"{{"model": {{"checksum": "{checksum:08x}", "bytes": {bytes}}}, "files": {files:?}}}"#);
    site.insert("static/manifest.json".into(), manifest.into());
}
