//! `cargo xtask`: builds, serves, tests and packs polyaspect, and fetches what that needs.

mod bench;
mod checks;
mod demo;
mod dist;
mod site;
mod tools;

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Builds the page and serves it on 127.0.0.1
    Demo {
        /// A model file to show in place of the built-in one
        #[arg(long, value_name = "FILE")]
        model: Option<PathBuf>,
        /// The port; 0 takes any free one
        #[arg(long, value_name = "N", default_value_t = 8080)]
        port: u16,
    },
    /// Runs every test, the browser's too
    Test,
    /// Runs rustfmt and clippy, and checks the JavaScript
    Lint,
    /// Times polyaspect and its peers in turn, and prints the ratios
    Bench(bench::Options),
    /// Writes dist/site, which any static host can serve, and this platform's release archive
    Dist {
        /// Leaves out the archive
        #[arg(long)]
        site_only: bool,
    },
}

fn run(task: Task) -> Result<()> {
    let shell = tools::shell()?;
    match task {
        Task::Demo { model, port } => demo::run(&shell, model.as_deref(), port),
        Task::Test => checks::test(&shell),
        Task::Bench(options) => bench::run(&shell, &options),
        Task::Lint => checks::lint(&shell),
        Task::Dist { site_only: true } => dist::write_site(&shell),
        Task::Dist { site_only: false } => {
            dist::write_site(&shell).and_then(|()| dist::write_archive(&shell))
        }
    }
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
