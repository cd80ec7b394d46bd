//! Finds the tools that the tasks need, and fetches them where that is possible.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use which::which;
use xshell::{Cmd, Shell, cmd};

const WASM: &str = "wasm32-unknown-unknown";

/// A shell in the repository's root.
pub fn shell() -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(
        Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).context("the workspace has no root")?,
    );
    Ok(shell)
}

/// How the command is compiled.
#[derive(Clone, Copy)]
pub enum Profile {
    /// As a plain `cargo run` compiles it.
    Dev,
    /// As `cargo install` compiles it.
    Release,
}

/// Builds the `polyaspect` command, and returns its path.
pub fn build_command(shell: &Shell, profile: Profile) -> Result<PathBuf> {
    let (name, folder) = match profile {
        Profile::Dev => ("dev", "debug"),
        Profile::Release => ("release", "release"),
    };
    cargo(shell, "build").args(["--profile", name]).run()?;
    Ok(target_dir(shell).join(folder).join(format!("polyaspect{}", env::consts::EXE_SUFFIX)))
}

pub fn target_dir(shell: &Shell) -> PathBuf {
    shell.current_dir().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Whether `output` exists, and was written after `input`.
pub fn is_newer(output: &Path, input: &Path) -> bool {
    let modified = |path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    modified(output) > modified(input)
}

/// Cargo, without the variables that describe this package: build scripts that watch them would
/// run again whenever a build alternates between a task and a plain `cargo`.
pub fn cargo<'a>(shell: &'a Shell, subcommand: &str) -> Cmd<'a> {
    let of_package = env::vars_os().map(|(name, _)| name).filter(|name| {
        ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix))
    });
    of_package.fold(cmd!(shell, "cargo {subcommand} --locked"), Cmd::env_remove)
}

/// How a wasm module is compiled.
#[derive(Clone, Copy)]
pub enum WasmProfile {
    Optimised,
    Unoptimised,
}

impl WasmProfile {
    fn name(self) -> &'static str {
        match self {
            Self::Optimised => "wasm",
            Self::Unoptimised => "unoptimised",
        }
    }
}

/// A call of Cargo for the wasm target, which rustup adds first if it is missing.
pub fn wasm_cargo<'a>(shell: &'a Shell, subcommand: &str, profile: WasmProfile) -> Result<Cmd<'a>> {
    let standard_library = cmd!(shell, "rustc --print target-libdir --target {WASM}").read()?;
    if !Path::new(&standard_library).is_dir() {
        cmd!(shell, "rustup target add {WASM}")
            .run()
            .with_context(|| format!("the page needs Rust's {WASM} target, and rustup could not add it"))?;
    }
    Ok(cargo(shell, subcommand).args(["--profile", profile.name(), "--target", WASM]))
}

/// Where [`wasm_cargo`] puts a module.
pub fn wasm_artifact(shell: &Shell, profile: WasmProfile, name: &str) -> PathBuf {
    target_dir(shell).join(WASM).join(profile.name()).join(name)
}

/// The browser: `$CHROMIUM`, or else the first on the `PATH`.
pub fn chromium() -> Option<PathBuf> {
    let usual = [
        "chromium",
        "chromium-browser",
        "google-chrome",
        "chrome",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ];
    env::var_os("CHROMIUM").map(PathBuf::from).or_else(|| usual.into_iter().find_map(|name| which(name).ok()))
}

/// Makes sure of what the tests run besides Rust. As root on Debian it installs what is missing.
pub fn system_packages(shell: &Shell) -> Result<()> {
    let has_drivers = |folder| fs::read_dir(folder).is_ok_and(|mut drivers| drivers.next().is_some());
    let has_adapter = !cfg!(target_os = "linux")
        || ["/usr/share/vulkan/icd.d", "/etc/vulkan/icd.d"].into_iter().any(has_drivers);
    let needs = [
        ("chromium", chromium().is_some()),
        ("apertium", which("apertium").is_ok()),
        (
            "apertium-eng-spa",
            cmd!(shell, "apertium -l").ignore_stderr().read().is_ok_and(|pairs| pairs.contains("eng-spa")),
        ),
        ("mesa-vulkan-drivers", has_adapter),
    ];
    let missing: Vec<_> =
        needs.into_iter().filter(|(_, is_there)| !is_there).map(|(package, _)| package).collect();
    if missing.is_empty() {
        return Ok(());
    }
    if which("apt-get").is_err() || cmd!(shell, "id -u").read()? != "0" {
        bail!("the tests need {0}; on Debian or Ubuntu: sudo apt-get install {0}", missing.join(" "));
    }
    cmd!(shell, "apt-get update -qq").run()?;
    Ok(cmd!(shell, "apt-get install -qq --yes --no-install-recommends {missing...}")
        .env("DEBIAN_FRONTEND", "noninteractive")
        .run()?)
}

/// Installs the browser driver and the JavaScript checkers, and returns the `npm` program.
pub fn node_packages(shell: &Shell) -> Result<PathBuf> {
    let npm = which("npm").context("install Node.js 26 or later")?;
    let root = shell.current_dir();
    if !is_newer(&root.join("node_modules/.package-lock.json"), &root.join("package-lock.json")) {
        cmd!(shell, "{npm} ci --ignore-scripts --no-audit --no-fund").run()?;
    }
    Ok(npm)
}
