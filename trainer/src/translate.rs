//! `polyaspect translate`: the parallel text for a file of labels, from any command that translates line by line.

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
};

use polyaspect_model::analysis::Span;
use serde_json::json;

use crate::{
    Error, Result,
    corpus::{CorpusSentence, Place, locate, read_labels},
    journal::Journal,
    output::Output,
};

const FULL_STOPS: [char; 7] = ['.', '!', '?', '…', '。', '！', '？'];
/// The command is run once for the lines of so many sentences, which bounds its memory and the work that a failure loses.
const BATCH_SENTENCES: usize = 1000;

/// The options of `polyaspect translate`.
#[derive(Clone, Debug, clap::Args)]
pub struct TranslateOptions {
    /// The English labels
    pub labels: PathBuf,
    /// Writes the translations, as JSON Lines, to a file that is replaced only on success; a run that stops goes on from FILE.partial
    #[arg(short, long, value_name = "FILE.jsonl")]
    pub output: Option<PathBuf>,
    /// A program and its arguments. It reads lines on standard input, and writes one line for each
    #[arg(last = true, required = true, value_name = "COMMAND")]
    pub command: Vec<String>,
}

/// Translates each sentence, and each term on its own. Where all of a sentence's terms are then
/// found in its translation, their spans are written too.
pub fn translate(TranslateOptions { labels, output, command }: &TranslateOptions) -> Result<()> {
    if output.as_ref().is_some_and(|path| {
        ["csv", "tsv", "xlsx", "xml"].contains(&&polyaspect_reviews::extension(&path.to_string_lossy())[..])
    }) {
        return Err(Error::Usage(
            "the translations are JSON Lines: give the output the extension .jsonl".into(),
        ));
    }
    let mut output = Output::new(output.as_deref())?.sparing(Some(labels), "the input")?;
    for argument in command.iter().filter(|argument| *argument != "-") {
        output = output.sparing(Some(Path::new(argument)), "a file that the command names")?;
    }
    let sentences = read_labels(labels)?;
    output.write_resumably(
        || Ok(command),
        |output, journal| {
            let mut projected = 0;
            for batch in sentences.chunks(BATCH_SENTENCES) {
                let originals = Vec::from_iter(batch.iter().map(text_and_terms));
                let mut translated = translations(command, &originals.concat(), journal)?.into_iter();
                for original in &originals {
                    let text = translated.next().unwrap_or_default();
                    let spans =
                        spans_of(&Vec::from_iter(translated.by_ref().take(original.len() - 1)), &text);
                    projected += usize::from(spans.is_some());
                    writeln!(output, "{}", json!({"text": text, "spans": spans, "english": original[0]}))?;
                }
            }
            eprintln!(
                "translated {} sentences, {projected} of them with all their terms found",
                sentences.len()
            );
            Ok(())
        },
    )
}

fn text_and_terms(CorpusSentence { labelled, .. }: &CorpusSentence) -> Vec<String> {
    let terms = labelled.terms().into_keys().map(|span| span.of(&labelled.text));
    [labelled.text.clone()].into_iter().chain(terms).collect()
}

/// Where the terms stand in a text, if all are there and none overlaps another.
fn spans_of(terms: &[String], text: &str) -> Option<Vec<Span>> {
    let spans: Vec<Span> =
        terms.iter().map(|term| locate(term, text, Place::FIRST)).collect::<Option<_>>()?;
    let are_apart = (0..spans.len()).all(|at| spans[..at].iter().all(|other| !other.overlaps(spans[at])));
    are_apart.then_some(spans)
}

/// Each text goes as one line that ends a sentence, or a translator may run it into the next. An empty one does not go.
fn translations(command: &[String], texts: &[String], journal: &mut Journal) -> Result<Vec<String>> {
    let lines = Vec::from_iter(texts.iter().map(|text| Vec::from_iter(text.split_whitespace()).join(" ")));
    let with_stop = |line: &String| format!("{line}{}\n", if line.ends_with(FULL_STOPS) { "" } else { "." });
    let sent = Vec::from_iter(lines.iter().filter(|line| !line.is_empty()).map(with_stop));
    let answers =
        journal.answers(&sent, |missing| run(command, missing.iter().map(|&at| &sent[at][..]).collect()))?;
    let mut answers = answers.iter();
    let translation = |line: &String| {
        let answer = if line.is_empty() { "" } else { answers.next().map_or("", |answer| answer.trim()) };
        if line.ends_with(FULL_STOPS) { answer } else { answer.trim_end_matches(['.', '。']).trim_end() }
            .into()
    };
    Ok(lines.iter().map(translation).collect())
}

/// Gives the command some lines, and returns as many.
fn run(command: &[String], lines: Vec<&str>) -> Result<Vec<String>> {
    let failed = |reason: String| Error::Translator { command: command.join(" "), reason };
    let (program, arguments) = command.split_first().ok_or_else(|| failed("is empty".into()))?;
    let child = Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = child.map_err(|error| failed(format!("cannot start: {error}")))?;
    let mut input = child.stdin.take().expect("it was piped");
    let text = lines.concat();
    // A command that stops reading early gives too few lines, which is the better error.
    thread::spawn(move || input.write_all(text.as_bytes()).ok());
    let finished = child.wait_with_output().map_err(|error| failed(format!("failed: {error}")))?;
    if !finished.status.success() {
        return Err(failed(format!("failed: {}", finished.status)));
    }
    let answer = String::from_utf8(finished.stdout).map_err(|_| failed("did not write UTF-8".into()))?;
    let mut answers = Vec::from_iter(answer.lines().map(String::from));
    // Some translators put an empty line after each answer, or at the end.
    if answers.len() > lines.len() {
        answers.retain(|answer| !answer.trim().is_empty());
    }
    if answers.len() != lines.len() {
        let written = answers.len();
        let read = lines.len();
        return Err(failed(format!(
            "wrote {written} lines for {read}: it must write one for each that it reads"
        )));
    }
    Ok(answers)
}
