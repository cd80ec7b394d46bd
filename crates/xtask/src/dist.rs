//! What a release consists of: the static site, and an archive with the command.

use std::{env::consts, fs::File, path::Path};

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};
use xshell::Shell;

use crate::{
    site,
    tools::{self, Profile, WasmProfile},
};

pub fn write_site(shell: &Shell) -> Result<()> {
    site::write(shell, site::build(shell, WasmProfile::Optimised)?, Path::new("dist/site"))?;
    println!("dist/site");
    Ok(())
}

pub fn write_archive(shell: &Shell) -> Result<()> {
    let binary = tools::build_command(shell, Profile::Release)?;
    let root = shell.current_dir();
    let name = format!("polyaspect-{}-{}-{}", env!("CARGO_PKG_VERSION"), consts::ARCH, consts::OS);
    let path = format!("dist/{name}.tar.gz");
    let mut archive =
        tar::Builder::new(GzEncoder::new(File::create(root.join(&path))?, Compression::default()));
    archive.append_path_with_name(binary, format!("{name}/polyaspect{}", consts::EXE_SUFFIX))?;
    for file in ["README.md", "CHANGELOG.md", "LICENSE"] {
        archive.append_path_with_name(root.join(file), format!("{name}/{file}"))?;
    }
    for (inside, folder) in [("docs", "docs"), ("recipes", "recipes"), ("site", "dist/site")] {
        archive.append_dir_all(format!("{name}/{inside}"), root.join(folder))?;
    }
    archive.into_inner()?.finish()?;
    println!("{path}");
    Ok(())
}
