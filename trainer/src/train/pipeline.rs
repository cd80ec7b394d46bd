//! The stages of a run, in their order: the parser, the teacher, the labeller and the student.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
};

use polyaspect_model::{Model, loss::Metrics, metrics::Labelled};

use super::{
    backbone::Backbone,
    dataset::keep_two_way,
    labeller::label,
    run::Run,
    sample::draw_samples,
    student::{StudentSetup, development_scores, export, score, train_student},
    teacher::{TeacherOutput, read_examples, teacher_identity, train_teacher},
};
use crate::{
    corpus::{is_treebank, read_labels},
    error::{InFile, Result},
    files,
    recipe::Task,
};

/// A stage that comes before the student.
#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum EarlyStage {
    /// The dependency parser
    Parser,
    /// The English teacher
    Teacher,
    /// The labeller, and its labels for the student
    Labeller,
}

/// Trains the whole model.
pub fn train_model(run: &Run) -> Result<Model> {
    // The examples and the student's encoder are read first, so that a mistake in them costs no training.
    let examples = read_examples(run)?;
    let backbone = Backbone::new(run)?;
    let teacher = train_teacher(run, examples.clone())?;
    let mut samples = draw_samples(run, teacher.as_ref().map(|teacher| &teacher.logits));
    let labellers_records = label(run, &mut samples.examples, &examples, train_model)?;
    let setup = StudentSetup::new(run, &backbone)?;
    let model = export(&setup, &train_student(&setup, &samples)?)?;
    Ok(Model { teacher_records: teacher.map_or(labellers_records, |teacher| teacher.records), ..model })
}

/// Trains one of the stages that come before the student. None of them needs another.
pub fn train_early_stage(run: &Run, stage: EarlyStage) -> Result<()> {
    match stage {
        EarlyStage::Parser => Backbone::new(run).map(drop),
        EarlyStage::Teacher => train_teacher(run, vec![]).map(drop),
        EarlyStage::Labeller => {
            label(run, &mut draw_samples(run, None).examples, &read_examples(run)?, train_model).map(drop)
        }
    }
}

/// The scores of a run of one task, by names such as `development.term_f1` and `test.es.term_f1`.
pub type TaskScores = BTreeMap<String, f64>;

/// What the runs of a grid pass to each other in memory.
#[derive(Default)]
pub struct GridCache {
    /// Only the last backbone is kept, with the digest of its settings, since it holds an encoder and its states.
    backbone: Option<(String, Backbone)>,
    teachers: HashMap<String, Option<TeacherOutput>>,
}

/// Trains one task, and only then reads and scores the test files.
pub fn train_task(run: &Run, cache: &mut GridCache) -> Result<TaskScores> {
    let recipe = &run.recipe;
    let tests: Vec<_> = (recipe.test.iter())
        .map(|(name, path)| (format!("test.{name}"), run.locations.resolve(path)))
        .filter(|(_, path)| is_treebank(path) == (recipe.task == Task::Parser))
        .collect();
    for (_, path) in &tests {
        fs::metadata(path).in_file(path)?;
    }

    let student = &recipe.student;
    let key = files::digest((
        recipe.seed,
        &student.encoder,
        student.layers,
        student.frozen_layers,
        student.low_rank,
        &recipe.parser,
    ));
    let backbone = match cache.backbone.take().filter(|(known, _)| *known == key) {
        Some((_, backbone)) => backbone,
        None => Backbone::new(run)?,
    };
    let (_, backbone) = &*cache.backbone.insert((key, backbone));

    let mut scores = TaskScores::new();
    let mut record = |part: &str, metrics: Metrics| {
        scores.extend(metrics.into_iter().map(|(name, value)| (format!("{part}.{name}"), value)));
    };
    if let (Task::Parser, Some(parser)) = (recipe.task, &backbone.parser) {
        for (name, path) in &tests {
            record(name, parser.test(&backbone.frozen, path)?);
        }
        return Ok(scores);
    }

    let key = files::digest((teacher_identity(run), recipe.distils()));
    if !cache.teachers.contains_key(&key) {
        cache.teachers.insert(key.clone(), train_teacher(run, vec![])?);
    }
    let samples = draw_samples(run, cache.teachers[&key].as_ref().map(|teacher| &teacher.logits));
    let setup = StudentSetup::new(run, backbone)?;
    let network = train_student(&setup, &samples)?;
    record("development", development_scores(&setup, &network)?);
    for (name, path) in &tests {
        let mut sentences: Vec<Labelled> =
            read_labels(path)?.into_iter().map(|sentence| sentence.labelled).collect();
        if recipe.task == Task::Polarity {
            keep_two_way(sentences.iter_mut().collect(), recipe.data.min_category_size);
        }
        if sentences.iter().all(|sentence| sentence.opinions.is_empty()) {
            return Err("it has no opinion to score").in_file(path);
        }
        record(name, score(&setup, &network, &sentences)?);
    }
    Ok(scores)
}
