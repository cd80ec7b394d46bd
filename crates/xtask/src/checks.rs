//! The tests and the lints.

use std::env;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::{
    site,
    tools::{self, Profile, WasmProfile, cargo, wasm_cargo},
};

pub fn test(shell: &Shell) -> Result<()> {
    tools::system_packages(shell)?;
    let npm = tools::node_packages(shell)?;
    let chromium = tools::chromium().context("no Chromium on the PATH: set CHROMIUM to its program")?;
    cargo(shell, "test").run()?;
    cargo(shell, "test").args(["--profile=unoptimised", "--package=xtask", "--test=modules"]).run()?;
    let site_folder = tools::target_dir(shell).join("test-site");
    site::write(shell, site::build(shell, WasmProfile::Unoptimised)?, &site_folder)?;
    let command = tools::build_command(shell, Profile::Dev)?;
    let programs = [("CHROMIUM", chromium), ("POLYASPECT", command), ("XTASK", env::current_exe()?)];
    Ok(cmd!(shell, "{npm} test").envs(programs).env("SITE", site_folder).run()?)
}

pub fn lint(shell: &Shell) -> Result<()> {
    let deny_warnings = ["--", "--deny", "warnings"];
    cmd!(shell, "cargo fmt --all --check").run()?;

    // One call covers every GPU back end, because each further one would check Burn's GPU crates again.
    // DOCS_RS stops a build script of the CUDA back end from downloading LLVM.
    cargo(shell, "clippy")
        .args(["--workspace", "--all-targets", "--features=polyaspect/cuda,polyaspect-worker/webgpu"])
        .args(["--exclude=polyaspect-web", "--exclude=polyaspect-files", "--exclude=polyaspect-lab"])
        .args(deny_warnings)
        .env("DOCS_RS", "1")
        .run()?;
    // This is the library as a program gets it that wants no GPU, no command and no built-in model.
    cargo(shell, "clippy")
        .args(["--package=polyaspect", "--no-default-features"])
        .args(deny_warnings)
        .run()?;
    let wasm_clippy = || wasm_cargo(shell, "clippy", WasmProfile::Optimised);
    wasm_clippy()?
        .args(site::PAGE_PACKAGES)
        .args(["--lib", "--examples", "--features=polyaspect-worker/relaxed-simd"])
        .args(deny_warnings)
        .run()?;
    wasm_clippy()?.arg("--package=polyaspect-kernels").args(deny_warnings).run()?;

    let npm = tools::node_packages(shell)?;
    Ok(cmd!(shell, "{npm} run lint").run()?)
}
