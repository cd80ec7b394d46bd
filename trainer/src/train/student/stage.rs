//! The student as a stage of the training loop: its plan, its identity and its checks.

use std::collections::HashMap;

use polyaspect_model::{
    encoder::Pieces,
    loss::Metrics,
    rtcld::{Phase, Schedule, WarmUp},
    storage::FEW_BITS,
};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    batch::TrainingData, network::StudentNetwork, scoring::development_scores, setup::StudentSetup,
    step::training_step,
};
use crate::{
    error::Result,
    files,
    recipe::{Input, Rtcld},
    train::{
        dataset::Epochs,
        fit::{Check, ENCODER_WEIGHTS, Identity, Plan, Stage, StepContext, fit},
        run::Run,
        sample::Sample,
    },
};

/// The student is selected by the mean of those among these scores that its task has.
const DECIDING_SCORES: [&str; 3] = ["term_f1", "category_f1", "polarity_accuracy"];

/// A convention's vector learns this many times as fast as the heads, since it must grow from zero to the
/// size of a word's state.
const CONVENTION_RATE_FACTOR: f64 = 10.0;

/// Trains the student, and returns the weights that scored best on the development data.
pub fn train_student(setup: &StudentSetup, samples: &Epochs<Sample>) -> Result<StudentNetwork> {
    let stage = StudentStage { setup, samples, data: TrainingData::new(setup, &samples.examples)? };
    let has_native_text =
        !setup.unlabelled_train.is_empty() || samples.examples.iter().any(Sample::is_native);
    fit(setup.run, &stage, StudentNetwork::new(setup, has_native_text)?)
}

struct StudentStage<'a> {
    setup: &'a StudentSetup<'a>,
    samples: &'a Epochs<Sample>,
    data: TrainingData<'a>,
}

impl StudentStage<'_> {
    /// The samples' texts whose frozen states are needed more than once, by several steps or by the parser too.
    fn texts_read_twice(&self) -> impl Iterator<Item = &Pieces> {
        let mut readings = HashMap::<_, usize>::new();
        for example in self.samples.ranges.iter().cloned().flatten() {
            *readings.entry(&self.data.pieces[example]).or_default() += 1;
        }
        let has_parser = self.setup.backbone.parser.is_some();
        self.data.pieces.iter().filter(move |text| has_parser || readings[text] > 1)
    }
}

impl Stage for StudentStage<'_> {
    const NAME: &'static str = "student";
    const IS_SHARED: bool = false;
    type Network = StudentNetwork;
    type State = Schedule;

    fn plan(&self) -> Plan {
        let Run { recipe, student_seed, .. } = self.setup.run;
        let lengths = self.data.pieces.iter().map(Pieces::len).collect();
        let mut plan = Plan::new(&recipe.student, *student_seed, self.samples.ranges.clone(), lengths);
        plan.rates.insert(0, ("heads.rats.", recipe.rtcld.policy_rate));
        plan.rates.insert(0, ("conventions.", CONVENTION_RATE_FACTOR * recipe.student.head_rate));
        plan
    }

    fn identity(&self) -> Identity {
        let Run { recipe, dataset, student_seed, .. } = self.setup.run;
        let backbone = self.setup.backbone;
        let rtcld = Rtcld { blind_weight: Some(recipe.rtcld.blind_weight()), ..recipe.rtcld.clone() };
        let unlabelled = recipe
            .unlabelled
            .as_ref()
            .map(|section| (section.batch_size, files::digest(&dataset.unlabelled)));
        // Calibration comes after training, so it matters here only through a labeller's probabilities.
        let has_uncalibrated_labeller = recipe.labeller.is_some() && !recipe.calibrates();
        let settings = [
            ("seed", json!(student_seed)),
            ("data", json!([dataset.checksums, recipe.data.hold_out_every])),
            ("student", json!(recipe.student)),
            ("teacher", json!(recipe.teacher)),
            ("heads", json!(recipe.heads)),
            ("rtcld", json!(rtcld)),
            ("joining", json!(recipe.joining())),
            ("vocabulary", json!(crc32fast::hash(backbone.frozen.vocabulary.definition().as_bytes()))),
            (ENCODER_WEIGHTS, json!(backbone.frozen.checksum())),
            // An older checkpoint lacks the rest, so they are null where a recipe leaves them alone.
            ("task", json!(recipe.task_identity())),
            ("learn_from", null_if_default(&recipe.data.learn_from)),
            ("tan", null_if_default(&recipe.tan)),
            ("parser", json!(backbone.parser.as_ref().map(|parser| &parser.identity))),
            ("unlabelled", json!(unlabelled)),
            ("labeller", json!(recipe.labeller)),
            ("vocabulary.bits", json!(Some(recipe.vocabulary.bits).filter(|bits| FEW_BITS.contains(bits)))),
            ("answer.coherent", null_if_default(&recipe.answer.coherent)),
            ("phrases", null_if_default(&recipe.phrases)),
            ("labelling", null_if_default(&recipe.labelling)),
            ("variation", null_if_default(&recipe.variation)),
            ("calibrate", null_if_default(&has_uncalibrated_labeller)),
        ];
        settings.into_iter().map(|(name, value)| (name.into(), value)).collect()
    }

    fn prepare(&self) -> Result<()> {
        let StudentSetup { run, backbone, names, unlabelled_train, unlabelled_development, .. } = self.setup;
        let labelled = self.samples.ranges[0].len();
        eprintln!("the student has {labelled} labelled and {} unlabelled sentences", unlabelled_train.len());
        backbone.cache(self.texts_read_twice().chain(unlabelled_train).chain(unlabelled_development))?;
        backbone.frozen.cache(names.iter().flatten())?;
        if run.recipe.rtcld.input == Input::Pair {
            let mut pairs = Vec::new();
            for (sample, text) in self.data.samples.iter().zip(&self.data.pieces) {
                for (category, _) in sample.category_targets() {
                    pairs.push(backbone.frozen.vocabulary.pair(text, &names[category][0]));
                }
            }
            backbone.frozen.cache(&pairs)?;
        }
        Ok(())
    }

    fn step(
        &self,
        network: StudentNetwork,
        schedule: &Schedule,
        context: StepContext,
    ) -> Result<(StudentNetwork, Metrics)> {
        training_step(self.setup, &self.data, network, schedule.phase(), context)
    }

    fn check(&self, network: &StudentNetwork, schedule: &mut Schedule, progress: f64) -> Result<Check> {
        let rtcld = &self.setup.run.recipe.rtcld;
        let metrics = development_scores(self.setup, network)?;
        let deciding: Vec<f64> =
            DECIDING_SCORES.iter().filter_map(|name| metrics.get(name).copied()).collect();
        let mut score = Some(deciding.iter().sum::<f64>() / deciding.len() as f64);
        if rtcld.rats
            && let Some(&loss) = metrics.get("polarity_loss")
        {
            // Weights from the warm-up have no trained RATS, so they are kept only if there will be no others.
            if schedule.phase() == Phase::WarmUp && progress < 1.0 {
                score = None;
            }
            let warm_up = WarmUp { tolerance: rtcld.warm_up_tolerance, limit: rtcld.warm_up_limit };
            schedule.advance(loss, progress, warm_up);
        }
        Ok(Check { score, metrics })
    }
}

fn null_if_default<T: Default + PartialEq + Serialize>(setting: &T) -> Value {
    if *setting == T::default() { Value::Null } else { json!(setting) }
}
