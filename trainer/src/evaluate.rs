//! `polyaspect evaluate`: scores a model on a labelled file or a treebank, or lists its mistakes.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use comfy_table::CellAlignment;
use polyaspect_model::{
    Model,
    encoder::batches_by_length,
    metrics::{Attachments, Labelled, Mistake, Scores, answers},
};
use serde::Serialize;
use serde_json::json;

use crate::{
    Error, Result, corpus,
    reviews::{plain_table, printable},
};

/// The options of `polyaspect evaluate`.
#[derive(Clone, Debug, clap::Args)]
pub struct EvaluateOptions {
    /// SemEval-2016 XML, or a .conllu treebank for the parser
    pub file: PathBuf,
    /// Writes JSON
    #[arg(long)]
    pub json: bool,
    /// Lists each sentence's mistakes in place of the scores
    #[arg(long)]
    pub errors: bool,
}

/// Writes what the options ask for.
pub fn report(model: &Model, options: &EvaluateOptions, output: &mut dyn Write) -> Result<()> {
    fn shown<T: Serialize>(value: T, json: bool, for_people: fn(&T) -> String) -> String {
        if json {
            serde_json::to_string(&value).expect("plain data has a JSON form")
        } else {
            for_people(&value)
        }
    }
    let &EvaluateOptions { ref file, json, errors } = options;
    let text = match (corpus::is_treebank(file), errors) {
        (true, true) => return Err(Error::Usage("--errors needs a file of opinions, not a treebank".into())),
        (true, false) => shown(evaluate_parser(model, file)?, json, |Attachments { words, uas, las }| {
            format!("{words} words: UAS {uas:.1}, LAS {las:.1}")
        }),
        (false, true) => return list_mistakes(model, options, output),
        (false, false) => shown(evaluate(model, file)?, json, table),
    };
    Ok(writeln!(output, "{text}")?)
}

fn read(path: &Path) -> Result<Vec<Labelled>> {
    Ok(corpus::read_semeval(path)?.into_iter().map(|sentence| sentence.labelled).collect())
}

/// Scores every sentence of a SemEval-2016 file.
pub fn evaluate(model: &Model, path: &Path) -> Result<Scores> {
    Ok(pollster::block_on(Scores::of(model, &read(path)?))?)
}

/// Scores the model's parser on a treebank, as our segmenter divides its sentences.
pub fn evaluate_parser(model: &Model, path: &Path) -> Result<Attachments> {
    if model.network.parser.is_none() {
        return Err(Error::Usage("this model has no parser".into()));
    }
    let sentences = corpus::read_treebank(path)?;
    let texts: polyaspect_model::Result<Vec<_>> =
        sentences.iter().map(|own| model.vocabulary.pieces(&own.words)).collect();
    let (texts, mut gold, mut found) = (texts?, vec![], vec![]);
    for batch in batches_by_length(&texts) {
        found
            .extend(pollster::block_on(model.encode(&Vec::from_iter(batch.iter().map(|&at| &texts[at]))))?.1);
        gold.extend(batch.iter().map(|&at| &sentences[at].tree));
    }
    Ok(Attachments::of(gold, &found))
}

/// Sentences are numbered from 1, as the file divides them.
fn list_mistakes(model: &Model, options: &EvaluateOptions, output: &mut dyn Write) -> Result<()> {
    let sentences = read(&options.file)?;
    for (number, (sentence, answer)) in
        (1..).zip(sentences.iter().zip(pollster::block_on(answers(model, &sentences))?))
    {
        let mistakes = Mistake::all(sentence, &answer, &model.labels.categories);
        match (mistakes.is_empty(), options.json) {
            (true, _) => {}
            (false, true) => writeln!(
                output,
                "{}",
                json!({"sentence": number, "text": sentence.text, "mistakes": mistakes})
            )?,
            (false, false) => {
                writeln!(output, "{number}: {}\n{}\n", printable(&sentence.text), mistake_table(&mistakes))?
            }
        }
    }
    Ok(())
}

fn mistake_table(mistakes: &[Mistake]) -> String {
    let mut table = plain_table(["", "aspect", "gold", "found", "evidence"]);
    for Mistake { kind, aspect, gold, found, evidence } in mistakes {
        let kind = json!(kind).as_str().unwrap_or_default().replace('_', " ");
        table.add_row(
            [&kind, aspect, gold.unwrap_or(""), found.unwrap_or(""), &evidence.join(" … ")].map(printable),
        );
    }
    table.trim_fmt()
}

/// The scores as a table for people.
pub fn table(scores: &Scores) -> String {
    let mut table = plain_table(["", "gold", "found", "correct", "precision", "recall", "F1", "accuracy"]);
    let percent = |share: f64| format!("{share:.1}");
    for (name, matches) in [
        ("terms", scores.terms),
        ("terms with polarity", scores.terms_with_polarity),
        ("categories", scores.categories),
    ] {
        let counts = [matches.gold, matches.predicted, matches.correct].map(|count| count.to_string());
        table.add_row(
            [
                &[name.into()],
                &counts[..],
                &[matches.precision(), matches.recall(), matches.f1()].map(percent),
            ]
            .concat(),
        );
    }
    let polarity = scores.polarity;
    let (gold, correct) = (polarity.gold.to_string(), polarity.correct.to_string());
    table.add_row([
        "polarity of a given category",
        &gold,
        "",
        &correct,
        "",
        "",
        "",
        &percent(polarity.accuracy),
    ]);
    table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    format!("{} sentences\n{}", scores.sentences, table.trim_fmt())
}
