//! `polyaspect evaluate`: scores a model on a labelled file or a treebank, or lists its mistakes.

mod behaviour;
mod tables;

use std::{
    collections::HashMap,
    io::Write,
    path::{Path, PathBuf},
};

use polyaspect_model::{
    Model,
    domain::TextSample,
    encoder::in_batches,
    labels::plain_spelling,
    metrics::{Answer, Attachments, Kind, Labelled, MaskScores, Mistake, Scores, answers},
};
use serde::Serialize;
use serde_json::json;
pub use tables::table;

use self::tables::{mask_table, mistake_table, named_shares};
use crate::{Error, Result, corpus, terminal::printable};

/// The options of `polyaspect evaluate`.
#[derive(Clone, Debug, clap::Args)]
pub struct EvaluateOptions {
    /// A file of labels, a .conllu treebank for the parser, or a .toml behavioural suite
    pub file: PathBuf,
    /// The kind of reviews, or `each` to find it for each sentence [default: the one on which the sentences agree, or else each]
    #[arg(long, value_name = "NAME")]
    pub domain: Option<String>,
    /// Writes JSON
    #[arg(long)]
    pub json: bool,
    /// Lists each sentence's mistakes in place of the scores
    #[arg(long)]
    pub errors: bool,
    /// Measures RATS's masks in place of the scores
    #[arg(long, conflicts_with_all = ["errors", "domain"])]
    pub masks: bool,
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
    let &EvaluateOptions { ref file, json, errors, masks, ref domain } = options;
    let is_suite = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    let text = match (corpus::is_treebank(file), is_suite) {
        (false, false) if errors => return list_mistakes(model, options, output),
        (false, false) if masks => shown(MaskScores::of(model, &read(model, file)?)?, json, mask_table),
        (false, false) => shown(evaluate_in(model, file, domain.as_deref())?, json, table),
        _ if errors || masks => {
            return Err(Error::Usage("--errors and --masks need a file of opinions".into()));
        }
        (true, _) => shown(evaluate_parser(model, file)?, json, |Attachments { words, uas, las }| {
            format!("{words} words: UAS {uas:.1}, LAS {las:.1}")
        }),
        (_, true) => shown(behaviour::run(model, file, domain.as_deref())?, json, named_shares),
    };
    Ok(writeln!(output, "{text}")?)
}

/// The labels of a file, with each category spelt as the model spells it.
fn read(model: &Model, path: &Path) -> Result<Vec<Labelled>> {
    let spellings: HashMap<_, _> =
        model.labels.categories.iter().map(|name| (plain_spelling(name), name)).collect();
    let mut sentences: Vec<_> =
        corpus::read_labels(path)?.into_iter().map(|sentence| sentence.labelled).collect();
    let opinions = sentences.iter_mut().flat_map(|sentence| &mut sentence.opinions);
    for label in opinions.filter_map(|opinion| opinion.category.as_mut()) {
        *label = spellings.get(&plain_spelling(label)).map_or(label.clone(), |&name| name.clone());
    }
    Ok(sentences)
}

/// Scores every sentence of a file of labels.
pub fn evaluate(model: &Model, path: &Path) -> Result<Scores> {
    evaluate_in(model, path, None)
}

/// Scores every sentence of a file of labels, in a given domain or else in the one that the model finds.
pub fn evaluate_in(model: &Model, path: &Path, domain: Option<&str>) -> Result<Scores> {
    let sentences = read(model, path)?;
    Ok(Scores::of(&sentences, &answers_of_file(model, &sentences, domain)?))
}

/// Unless a domain is named, the sentences are read in the one on which they agree, as `analyze` reads a file.
fn answers_of_file(model: &Model, sentences: &[Labelled], domain: Option<&str>) -> Result<Vec<Answer>> {
    let mut sample = TextSample::default();
    if domain.is_none() {
        sentences.iter().for_each(|sentence| sample.add(&sentence.text));
    }
    let common_domain = model.common_domain(sample)?;
    Ok(answers(model, sentences, domain.or(common_domain.as_deref()))?)
}

/// Scores the model's parser on a treebank, as our segmenter divides its sentences.
pub fn evaluate_parser(model: &Model, path: &Path) -> Result<Attachments> {
    if model.network.parser.is_none() {
        return Err(Error::NoParser);
    }
    let sentences = corpus::read_treebank(path)?;
    let pieces = sentences.iter().map(|sentence| Ok(model.vocabulary.pieces(&sentence.words)?));
    let texts = pieces.collect::<Result<Vec<_>>>()?;
    let found = in_batches(&model.network.encoder.device(), &Vec::from_iter(&texts), |_, batch| {
        match pollster::block_on(model.encode(batch)) {
            Ok((_, trees)) => trees.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        }
    });
    let found = found.into_iter().collect::<polyaspect_model::Result<Vec<_>>>()?;
    Ok(Attachments::of(Vec::from_iter(sentences.iter().map(|sentence| &sentence.tree)), &found))
}

/// Writes each sentence that has mistakes. Sentences are numbered from 1, as the file divides them.
fn list_mistakes(model: &Model, options: &EvaluateOptions, output: &mut dyn Write) -> Result<()> {
    let sentences = read(model, &options.file)?;
    let answers = answers_of_file(model, &sentences, options.domain.as_deref())?;
    // Where a corpus marks no terms, or no categories, those that the model finds are not mistakes.
    let has_terms = sentences.iter().any(|sentence| !sentence.terms().is_empty());
    let has_categories = sentences.iter().any(|sentence| sentence.judgements().next().is_some());
    for (number, (sentence, answer)) in (1..).zip(sentences.iter().zip(answers)) {
        let mut mistakes = Mistake::all(sentence, &answer);
        mistakes.retain(|mistake| match mistake.kind {
            Kind::ExtraTerm => has_terms,
            Kind::ExtraCategory => has_categories,
            _ => true,
        });
        if mistakes.is_empty() {
            continue;
        }
        if options.json {
            writeln!(output, "{}", json!({"sentence": number, "text": sentence.text, "mistakes": mistakes}))?;
        } else {
            writeln!(output, "{number}: {}\n{}\n", printable(&sentence.text), mistake_table(&mistakes))?;
        }
    }
    Ok(())
}
