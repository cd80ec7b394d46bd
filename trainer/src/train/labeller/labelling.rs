//! Trains the labeller, has it answer the questions about the student's samples, and applies the answers.

use std::{collections::BTreeMap, fs};

use polyaspect_model::{
    Model,
    recording::{ExamplePair, TeacherRecord},
};

use super::{
    answers::Answers,
    gaps::{fill_gaps, pair_sole_terms},
    pseudo_labels::PseudoLabels,
    question::Question,
    teaching::add_teacher_logits,
};
use crate::{
    error::{InFile, Result},
    files,
    recipe::Recipe,
    train::{
        dataset::Dataset,
        run::{LABELLER_FOLDER, MODEL_FILE, Run},
        sample::{Sample, TextOrigin},
    },
};

/// The answers are stored after this many questions, so that an interrupt loses little.
const CHUNK_QUESTIONS: usize = 4096;

/// Fills the gaps in the samples' labels, if the recipe has a labeller. If that is also the teacher, the
/// samples get its logits, and its answers to the `examples` are returned.
///
/// `train` trains a whole model, which the labeller is. It is not needed if the recipe names a file that
/// has all the answers.
pub fn label(
    run: &Run,
    samples: &mut [Sample],
    examples: &[ExamplePair],
    train: fn(&Run) -> Result<Model>,
) -> Result<Vec<TeacherRecord>> {
    let Some(recipe) = run.recipe.of_labeller() else { return Ok(vec![]) };
    let labels = &run.dataset.inventory.labels;
    let examples = if run.recipe.labelling.is_teacher { examples } else { &[] };

    let of_samples = samples
        .iter()
        .flat_map(|sample| [Question::for_teacher(run, sample), Question::for_gaps(run, sample)]);
    let questions = of_samples.flatten().chain(examples.iter().map(Question::for_example));
    let mut open: BTreeMap<_, _> = questions.map(|question| (question.key(), question)).collect();
    let mut answers = match &run.recipe.labelling.answers {
        Some(path) => Answers::read(&run.locations.resolve(path), labels)?,
        None => Answers::new(labels),
    };
    open.retain(|key, _| !answers.by_key.contains_key(key));
    if run.recipe.labelling.answers.is_none() || !open.is_empty() {
        let labeller_run = run_of(recipe, run)?;
        let model_file = train(&labeller_run)?.to_bytes();
        files::write_bytes(&labeller_run.out.join(MODEL_FILE), &model_file)?;
        answer(run, model_file, open, &mut answers)?;
    }

    let answer_to = |question: Question| &answers.by_key[&question.key()];
    for sample in samples {
        let original = &run.dataset.train[sample.sentence];
        if let Some(question) = Question::for_teacher(run, sample) {
            add_teacher_logits(sample, original, answer_to(question));
        }
        fill_gaps(sample, Question::for_gaps(run, sample).map(answer_to));
        if sample.origin != TextOrigin::Original {
            pair_sole_terms(sample, original);
        }
    }
    let record = |pair: &ExamplePair| TeacherRecord {
        pair: pair.clone(),
        teacher_logits: answer_to(Question::for_example(pair)).named[0].logits(),
    };
    Ok(examples.iter().map(record).collect())
}

/// The run of the labeller's recipe, inside the student's run.
fn run_of(recipe: Recipe, run: &Run) -> Result<Run> {
    let out = run.out.join(LABELLER_FOLDER);
    fs::create_dir_all(&out).in_file(&out)?;
    eprintln!("the labeller trains as a separate student, in {}", out.display());
    Ok(Run {
        dataset: Dataset::read(&recipe, &run.locations)?,
        recipe,
        locations: run.locations.clone(),
        device: run.device.clone(),
        out,
        shared: None,
        ..*run
    })
}

/// Adds the answers to the `open` questions. `model_file` holds the bytes of the trained labeller.
fn answer(
    run: &Run,
    model_file: Vec<u8>,
    mut open: BTreeMap<String, Question>,
    answers: &mut Answers,
) -> Result<()> {
    let labels = &run.dataset.inventory.labels;
    let name = format!("answers-{:08x}.json.gz", crc32fast::hash(&model_file));
    let path = run.out.join(LABELLER_FOLDER).join(name);
    if path.exists() {
        answers.by_key.extend(Answers::read(&path, labels)?.by_key);
        open.retain(|key, _| !answers.by_key.contains_key(key));
    }
    if open.is_empty() {
        return Ok(());
    }
    let labeller = Model::from_bytes(model_file, &run.device.clone().inner())?;
    let mut remaining = open.len();
    for chunk in Vec::from_iter(open).chunks(CHUNK_QUESTIONS) {
        eprintln!("the labeller has {remaining} sentences left to read");
        let requests = Vec::from_iter(chunk.iter().map(|(_, question)| question.request()));
        for ((key, question), analysis) in chunk.iter().zip(labeller.analyze(&requests)?) {
            let answer = PseudoLabels::of(
                &analysis,
                question.asks_for_categories,
                labeller.config.calibration,
                labels,
            );
            answers.by_key.insert(key.clone(), answer);
        }
        answers.write(&path)?;
        remaining -= chunk.len();
    }
    Ok(())
}
