//! The `polyaspect` command: it parses arguments and calls the library.

use std::{
    io::{self, Write},
    num::NonZeroUsize,
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{Args, CommandFactory, Parser, Subcommand};
use polyaspect::{
    Backend, Error, Result,
    corpus::check::{CheckOptions, check},
    evaluate::{self, EvaluateOptions},
    explain::{ExplainOptions, explain},
    fetch::{FetchOptions, fetch},
    load_model,
    model::Model,
    parity,
    reproduce::{ReproduceOptions, reproduce},
    reviews::{AnalyzeOptions, ReportOptions, analyze_reviews, report},
    serve::{ServeOptions, serve},
    spare_model,
    starter::init,
    train::{TrainOptions, train},
    translate::{TranslateOptions, translate},
};

/// Tensors are large and short-lived, and the system's allocator hands each back to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Finds what a review talks about, and how the writer feels about each thing, in languages for
/// which the model saw no human label
#[derive(Parser)]
#[command(version, after_help = examples(&[r#"analyze --text "La paella estaba deliciosa.""#, "report reviews.xlsx --by city -o report.html", "init my-model"]))]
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
    #[command(after_help = examples(&[r#"analyze --text "El camarero fue muy amable." --aspect service"#, "analyze reviews.csv --column body -o results.csv", "analyze hotel.xlsx --column liked --column disliked", "analyze - --domain hotels < reviews.txt"]))]
    Analyze {
        #[command(flatten)]
        options: AnalyzeOptions,
        #[command(flatten)]
        model: ModelOptions,
    },
    /// Summarises a file of reviews in one HTML page
    #[command(after_help = examples(&["report reviews.xlsx --by city -o report.html", "report results.jsonl --by stars -o report.html"]))]
    Report {
        #[command(flatten)]
        options: ReportOptions,
        #[command(flatten)]
        model: ModelOptions,
    },
    /// Draws how the model read a text, as SVG
    #[command(after_help = examples(&[r#"explain --view tan --step 4 --text "We love the pink pony." -o tan.svg"#]))]
    Explain {
        #[command(flatten)]
        options: ExplainOptions,
        #[command(flatten)]
        model: ModelOptions,
    },
    /// Scores a model on a labelled file, or lists its mistakes
    #[command(after_help = examples(&["evaluate labels.csv --model run/model.safetensors", "evaluate test.xml --errors"]))]
    Evaluate {
        #[command(flatten)]
        options: EvaluateOptions,
        #[command(flatten)]
        model: ModelOptions,
    },
    /// Writes a recipe and a small corpus to start from
    #[command(after_help = examples(&["init my-model"]))]
    Init {
        /// The folder, in which nothing is replaced
        folder: PathBuf,
    },
    /// Translates a file of labels through another program
    #[command(after_help = examples(&["translate labels.csv -o labels-es.jsonl -- apertium -u eng-spa"]))]
    Translate(TranslateOptions),
    /// Trains a model by a recipe
    #[command(after_help = examples(&["train recipe.toml --out run", "train recipe.toml --out run --resume"]))]
    Train(TrainOptions),
    /// Trains the grids of the two papers, and writes their tables and plots
    #[command(after_help = examples(&["reproduce --out runs/papers"]))]
    Reproduce(ReproduceOptions),
    /// Checks labels, and downloads corpora
    #[command(subcommand)]
    Data(Data),
    /// Serves the page of a release archive on 127.0.0.1
    #[command(after_help = examples(&["serve --port 8000"]))]
    Serve(ServeOptions),
    /// Writes a script that completes this command in a shell
    #[command(after_help = examples(&["completions bash > ~/.local/share/bash-completion/completions/polyaspect"]))]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Writes a model's answers to its own examples, which the page shows while it loads
    #[command(hide = true)]
    Record(ModelOptions),
    /// Compares an encoder's states with those that `transformers` computes
    CheckEncoder {
        /// A folder or a hub name
        encoder: String,
        /// The output of tests/scripts/encoder_reference.py for it
        reference: PathBuf,
        /// Where to compute
        #[arg(long, value_enum, default_value_t)]
        backend: Backend,
    },
}

#[derive(Subcommand)]
enum Data {
    /// Lists every problem in files of labels, with their counts and their overlap
    #[command(after_help = examples(&["data check train.csv test.csv"]))]
    Check(CheckOptions),
    /// Shows the terms of the corpora that our recipes use, and downloads them
    #[command(after_help = examples(&["data fetch --list", "data fetch semeval2016"]))]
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

impl ModelOptions {
    /// `output` is where the command will write, which must not be the model's file.
    fn load(&self, output: Option<&Path>) -> Result<Model> {
        spare_model(output, self.model.as_deref())?;
        let model = load_model(self.model.as_deref(), self.backend)?;
        Ok(if self.f32 { model.into_f32() } else { model })
    }
}

fn examples(arguments: &[&str]) -> String {
    arguments.iter().fold("Examples:".into(), |help, example| format!("{help}\n  polyaspect {example}"))
}

fn run(cli: Cli) -> Result<()> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.get())
            .build_global()
            .map_err(|error| Error::Usage(format!("--threads: {error}")))?;
    }
    let result = match cli.command {
        Command::Analyze { options, model } => {
            return analyze_reviews(&model.load(options.output.as_deref())?, &options);
        }
        Command::Report { options, model } => {
            return report(&model.load(options.output.as_deref())?, &options);
        }
        Command::Explain { options, model } => {
            return explain(&model.load(options.output.as_deref())?, &options);
        }
        Command::Translate(options) => return translate(&options),
        Command::Init { folder } => return init(&folder),
        Command::Serve(options) => return serve(&options, &mut io::stdout()),
        Command::Data(Data::Check(options)) => return check(&options, &mut io::stdout()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "polyaspect", &mut script);
            String::from_utf8_lossy_owned(script)
        }
        Command::Record(model) => {
            serde_json::to_string(&model.load(None)?.record()?).expect("plain data has a JSON form")
        }
        Command::Evaluate { options, model } => {
            return evaluate::report(&model.load(None)?, &options, &mut io::stdout());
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
