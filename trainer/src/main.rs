//! The `polyaspect` command: it parses arguments and calls the library.

use std::{
    io::{self, Write},
    num::NonZeroUsize,
    path::PathBuf,
    process::ExitCode,
};

use clap::{Args, Parser, Subcommand};
use polyaspect::{
    Backend, Error, Result,
    evaluate::{self, EvaluateOptions},
    fetch::{FetchOptions, fetch},
    load_model, parity,
    reproduce::{ReproduceOptions, reproduce},
    reviews::{AnalyzeOptions, analyze_reviews},
    train::{TrainOptions, train},
};

/// Tensors are large and short-lived, and the system's allocator hands each back to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Finds what a review talks about, and how the writer feels about each thing, in languages for
/// which the model saw no human label
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The number of CPU threads [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    /// Analyses a text or a file of reviews
    Analyze {
        #[command(flatten)]
        options: AnalyzeOptions,
        #[command(flatten)]
        model: ModelOptions,
    },
    /// Scores a model on a labelled file, or lists its mistakes
    Evaluate {
        #[command(flatten)]
        options: EvaluateOptions,
        #[command(flatten)]
        model: ModelOptions,
    },
    /// Trains a model by a recipe
    Train(TrainOptions),
    /// Trains the grids of the two papers, and writes their tables and plots
    Reproduce(ReproduceOptions),
    /// Manages the corpora
    #[command(subcommand)]
    Data(Data),
    /// Compares an encoder's states with those that `transformers` computes
    CheckEncoder {
        /// A folder or a hub name
        encoder: String,
        /// The output of scripts/encoder_reference.py for it
        reference: PathBuf,
        /// Where to compute
        #[arg(long, value_enum, default_value_t)]
        backend: Backend,
    },
}

#[derive(Subcommand)]
enum Data {
    /// Shows the terms of the corpora that our recipes use, and downloads them
    Fetch(FetchOptions),
}

#[derive(Args)]
struct ModelOptions {
    /// A model file [default: the built-in model]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Where the encoder runs
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,
    /// Multiplies in f32 on the CPU too, in place of int8: slower, and with less rounding
    #[arg(long)]
    f32: bool,
}

fn run(cli: Cli) -> Result<()> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.get())
            .build_global()
            .map_err(|error| Error::Usage(format!("--threads: {error}")))?;
    }
    let load = |options: ModelOptions| {
        load_model(options.model.as_deref(), options.backend)
            .map(|model| if options.f32 { model.into_f32() } else { model })
    };
    let result = match cli.command {
        Command::Analyze { options, model } => return analyze_reviews(&load(model)?, &options),
        Command::Evaluate { options, model } => {
            return evaluate::report(&load(model)?, &options, &mut io::stdout());
        }
        Command::Data(Data::Fetch(options)) => return fetch(&options, &mut io::stdout()),
        Command::Train(options) => train(&options)?.display().to_string(),
        Command::Reproduce(options) => reproduce(&options)?.display().to_string(),
        Command::CheckEncoder { encoder, reference, backend } => {
            format!(
                "{encoder}: the largest difference is {:.1e}",
                parity::check_encoder(&encoder, &reference, backend)?
            )
        }
    };
    Ok(writeln!(io::stdout(), "{result}")?)
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader of a pipe, such as `head`, has all that it wants.
        Err(Error::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", error.to_string().replace(char::is_control, " "));
            ExitCode::FAILURE
        }
    }
}
