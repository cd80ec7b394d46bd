//! The second stage: RTCLD's teacher learns polarity from English, and is then frozen.

use std::collections::{BTreeMap, BTreeSet};

use burn::tensor::Tensor;
use polyaspect_model::{
    analysis::{Logits, Polarity},
    encoder::{Pieces, in_batches},
    loss::{Loss, Metrics},
    packed::cross_entropy,
    recording::{ExamplePair, TeacherRecord},
    rtcld::{Teacher, read_logits},
};
use serde::Deserialize;
use serde_json::json;

use super::{
    dataset::{Epochs, Subject, TrainingSentence},
    fit::{Check, Identity, Plan, Stage, StepContext, fit},
    frozen::FrozenEncoder,
    run::Run,
};
use crate::{error::Result, files, recipe::Training};

/// For each training sentence that the teacher learned from, by its index, the logits for each of its questions.
pub type TeacherLogits = BTreeMap<usize, Vec<Logits>>;

/// What the frozen teacher passes on.
pub struct TeacherOutput {
    /// The soft labels for the student.
    pub logits: TeacherLogits,
    /// The teacher's answers to the recipe's examples, for the model file.
    pub records: Vec<TeacherRecord>,
}

/// The pairs for which the model file is to record the teacher's logits.
pub fn read_examples(run: &Run) -> Result<Vec<ExamplePair>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Examples {
        pair: Vec<ExamplePair>,
    }
    let Some(path) = run.recipe.about.as_ref().and_then(|about| about.examples.as_ref()) else {
        return Ok(vec![]);
    };
    Ok(files::read_toml::<Examples>(&run.locations.resolve(path))?.pair)
}

/// The settings and the data that decide a run's teacher.
pub fn teacher_identity(Run { recipe, dataset, .. }: &Run) -> Identity {
    Identity::from([
        ("seed".into(), json!(recipe.seed)),
        ("data".into(), json!([dataset.checksums, recipe.data.hold_out_every])),
        ("teacher".into(), json!(recipe.teacher)),
        ("task".into(), json!(recipe.task_identity())),
    ])
}

/// Trains the teacher, if the recipe distils, and asks it about the training sentences and the examples.
pub fn train_teacher(run: &Run, examples: Vec<ExamplePair>) -> Result<Option<TeacherOutput>> {
    let Run { recipe, dataset, device, .. } = run;
    let Some(training) = recipe.teacher.as_ref().filter(|_| recipe.distils()) else { return Ok(None) };
    let frozen = &FrozenEncoder::load(run, training, Ok)?;
    let pairs_of = |sentence: &TrainingSentence| sentence_pairs(run, frozen, sentence);

    let drawn = dataset.draw(training, recipe.seed, |at, _| vec![at]);
    let train = drawn.try_flat_map(|&at| pairs_of(&dataset.train[at]))?;
    let mut development = Vec::new();
    for sentence in training.checked(dataset.development_for(training).collect()) {
        development.extend(pairs_of(sentence)?);
    }
    let stage = TeacherStage { run, training, frozen, train, development };
    let teacher = fit(run, &stage, Teacher::new(frozen.encoder.clone(), &frozen.config, device))?;

    let learned_from = BTreeSet::from_iter(drawn.examples);
    let mut questions = Vec::new();
    for &at in &learned_from {
        questions.extend(pairs_of(&dataset.train[at])?);
    }
    eprintln!("recording the teacher's answers to {} questions", questions.len());
    let mut answers = stage.answer(&teacher, questions.iter().map(|pair| &pair.pieces)).into_iter();
    let answers_for = |at: usize| (at, answers.by_ref().take(dataset.train[at].questions.len()).collect());
    let logits = learned_from.into_iter().map(answers_for).collect();

    let example_pieces = (examples.iter())
        .map(|example| {
            pair_pieces(frozen, &example.english, &dataset.inventory.english_name(&example.aspect))
        })
        .collect::<Result<Vec<_>>>()?;
    let records = (examples.into_iter().zip(stage.answer(&teacher, &example_pieces)))
        .map(|(pair, teacher_logits)| TeacherRecord { pair, teacher_logits });
    Ok(Some(TeacherOutput { logits, records: records.collect() }))
}

/// An English sentence followed by an aspect, with the aspect's label.
struct LabelledPair {
    pieces: Pieces,
    polarity: Polarity,
}

fn pair_pieces(frozen: &FrozenEncoder, sentence: &str, aspect: &str) -> Result<Pieces> {
    Ok(frozen.vocabulary.pair(&frozen.pieces(sentence)?, &frozen.pieces(aspect)?))
}

/// One pair for each question of a sentence.
fn sentence_pairs(
    run: &Run,
    frozen: &FrozenEncoder,
    sentence: &TrainingSentence,
) -> Result<Vec<LabelledPair>> {
    let mut pairs = Vec::new();
    for question in &sentence.questions {
        let aspect = match question.subject {
            Subject::Category(category) => run.dataset.inventory.names[category][0].clone(),
            Subject::Term(term) => sentence.term_text(term),
        };
        let pieces = pair_pieces(frozen, &sentence.english().text, &aspect)?;
        pairs.push(LabelledPair { pieces, polarity: question.polarity });
    }
    Ok(pairs)
}

struct TeacherStage<'a> {
    run: &'a Run,
    training: &'a Training,
    frozen: &'a FrozenEncoder,
    train: Epochs<LabelledPair>,
    development: Vec<LabelledPair>,
}

impl TeacherStage<'_> {
    fn logits(&self, teacher: &Teacher, pairs: &[&Pieces]) -> Tensor<2> {
        teacher.logits(self.frozen.frozen_states(teacher.encoder(), pairs))
    }

    fn answer<'p>(&self, teacher: &Teacher, pairs: impl IntoIterator<Item = &'p Pieces>) -> Vec<Logits> {
        in_batches(&self.run.device, &Vec::from_iter(pairs), |_, batch| {
            read_logits(self.logits(teacher, batch))
        })
    }
}

impl Stage for TeacherStage<'_> {
    const NAME: &'static str = "teacher";
    type Network = Teacher;
    type State = ();

    fn plan(&self) -> Plan {
        let lengths = self.train.examples.iter().map(|pair| pair.pieces.len()).collect();
        Plan::new(self.training, self.run.recipe.seed, self.train.ranges.clone(), lengths)
    }

    fn identity(&self) -> Identity {
        teacher_identity(self.run)
    }

    fn prepare(&self) -> Result<()> {
        self.frozen.cache(self.train.examples.iter().chain(&self.development).map(|pair| &pair.pieces))
    }

    fn step(&self, teacher: Teacher, (): &(), context: StepContext) -> Result<(Teacher, Metrics)> {
        context.descend(teacher, |teacher, examples, _| {
            let batch = Vec::from_iter(examples.iter().map(|&at| &self.train.examples[at]));
            let logits = self.logits(teacher, &Vec::from_iter(batch.iter().map(|pair| &pair.pieces)));
            let mut loss = Loss::default();
            loss.add(
                "task",
                1.0,
                cross_entropy(logits, batch.iter().map(|pair| pair.polarity as usize)).mean(),
            );
            Ok(loss)
        })
    }

    fn check(&self, teacher: &Teacher, (): &mut (), _: f64) -> Result<Check> {
        let answers = self.answer(teacher, self.development.iter().map(|pair| &pair.pieces));
        let correct = (answers.iter().zip(&self.development))
            .filter(|(logits, pair)| logits.softened(1.0).best() == pair.polarity)
            .count();
        let accuracy = 100.0 * correct as f64 / answers.len() as f64;
        Ok(Check { score: Some(accuracy), metrics: [("polarity_accuracy", accuracy)].into() })
    }
}
