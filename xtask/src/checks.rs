//! The tests and the lints. Native builds all use the release profile, so Burn compiles once.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, cmd};

use crate::{
    dist, site,
    tools::{self, WasmToolchain},
};

pub fn cargo<'a>(shell: &'a Shell, subcommand: &str) -> Cmd<'a> {
    tools::cargo(shell, Path::new("cargo")).args([subcommand, "--locked", "--release"])
}

/// Builds the `polyaspect` command, and returns its path.
pub fn native_binary(shell: &Shell) -> Result<PathBuf> {
    cargo(shell, "build").run()?;
    Ok(tools::target_dir(shell).join("release").join(format!("polyaspect{}", env::consts::EXE_SUFFIX)))
}

pub fn test(shell: &Shell) -> Result<()> {
    tools::system_packages(shell)?;
    let npm = tools::node_packages(shell)?;
    let chromium = tools::chromium().context("no Chromium on the PATH: set CHROMIUM to its program")?;
    cargo(shell, "test").run()?;
    dist::write_site(shell)?;
    let programs =
        [("CHROMIUM", chromium), ("POLYASPECT", native_binary(shell)?), ("XTASK", env::current_exe()?)];
    Ok(cmd!(shell, "{npm} test").envs(programs).run()?)
}

pub fn lint(shell: &Shell) -> Result<()> {
    let deny = ["--", "--deny", "warnings"];
    cmd!(shell, "cargo fmt --all --check").run()?;
    cargo(shell, "clippy").arg("--all-targets").args(deny).run()?;
    cargo(shell, "clippy").args(["--package", "xtask", "--all-targets"]).args(deny).run()?;
    let toolchain = WasmToolchain::find(shell)?;
    for module in site::MODULES {
        toolchain.cargo(shell, "clippy")?.args(module.cargo_arguments).args(deny).run()?;
    }
    // DOCS_RS stops a build script of the CUDA back end from downloading LLVM.
    cargo(shell, "check")
        .args(["--package", "polyaspect", "--features", "cuda"])
        .env("DOCS_RS", "1")
        .run()?;

    let npm = tools::node_packages(shell)?;
    Ok(cmd!(shell, "{npm} run lint").run()?)
}
