//! The training loop, the same for the parser, the teacher and the student.
//!
//! Every random choice is drawn from the seed and the step's number, and all other state is in the
//! checkpoint. So a resumed run on the CPU repeats an unbroken one bit for bit.

use std::{collections::BTreeMap, fs::File, path::PathBuf};

use burn::{module::Module, tensor::Tensor};
use fastrand::Rng;
use polyaspect_model::{
    bundle::{Weights, weights_of},
    encoder::Pieces,
    packed::values,
};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    Run,
    checkpoint::{self, Checkpoint, Identity},
    report::Reporter,
};
use crate::{Error, Result, error::InFile, recipe::Training};

/// The share of the steps over which the learning rate rises. It then falls linearly to 0.
const RATE_WARM_UP: f64 = 0.1;
/// Examples are sorted by length within pools of this many batches. Larger pools would pad less,
/// and put the same examples together in every epoch.
const POOL_BATCHES: usize = 8;

/// Named figures for the log.
pub type Metrics = BTreeMap<&'static str, f64>;

/// The outcome of scoring the development data.
pub struct Check {
    /// Higher is better. `None` rules these weights out.
    pub score: Option<f64>,
    pub metrics: Metrics,
}

/// The steps of a stage.
pub struct Plan {
    pub seed: u64,
    pub epochs: usize,
    pub batch_size: usize,
    pub checks_per_epoch: usize,
    /// The number of pieces of each training example.
    pub lengths: Vec<usize>,
    /// The peak learning rate of each group of parameters, by the prefix of their names. The first
    /// match counts.
    pub rates: Vec<(&'static str, f64)>,
}

impl Plan {
    /// For an encoder with some layers above it.
    pub fn of(training: &Training, seed: u64, examples: &[Pieces]) -> Self {
        let &Training { epochs, batch_size, checks_per_epoch, encoder_rate, head_rate, .. } = training;
        let (lengths, rates) =
            (examples.iter().map(Pieces::len).collect(), vec![("encoder.", encoder_rate), ("", head_rate)]);
        Self { seed, epochs, batch_size, checks_per_epoch, lengths, rates }
    }
}

/// What differs from one stage's training to another's.
pub trait Stage {
    const NAME: &'static str;
    /// Whether the runs of a grid that agree on its identity train it only once.
    const IS_SHARED: bool = true;
    type Network: Module;
    /// What the stage remembers from one check to the next.
    type State: Default + Serialize + DeserializeOwned;

    fn plan(&self) -> Plan;
    /// The settings and data that a resumed run must share.
    fn identity(&self) -> Identity;
    /// Called before the first step, unless there is none left to take.
    fn prepare(&self) -> Result<()>;
    fn loss(
        &self,
        network: &Self::Network,
        batch: &[usize],
        state: &Self::State,
        random: &mut Rng,
    ) -> Result<(Tensor<1>, Metrics)>;
    /// `done` is the share of the steps taken so far.
    fn check(&self, network: &Self::Network, state: &mut Self::State, done: f64) -> Result<Check>;
}

/// Trains, from the last checkpoint if there is one, and returns the weights that scored best.
pub fn fit<S: Stage>(run: &Run, stage: &S, network: S::Network) -> Result<S::Network> {
    let Plan { seed, epochs, batch_size, checks_per_epoch, lengths, rates } = stage.plan();
    let steps_per_epoch = lengths.len().div_ceil(batch_size);
    let total_steps = steps_per_epoch * epochs;
    let checks_before = |step: usize| step * checks_per_epoch / steps_per_epoch;

    let identity = stage.identity();
    let shared = if S::IS_SHARED { run.shared_folder(S::NAME, &identity)? } else { None };
    // Another process may be training the same shared stage.
    let wait = |folder: &PathBuf| {
        File::create(folder.join(".lock")).and_then(|lock| lock.lock().map(|()| lock)).in_file(folder)
    };
    let _lock = shared.as_ref().map(wait).transpose()?;
    let out = shared.as_ref().unwrap_or(&run.out);

    // Burn draws a fresh parameter's values when it is first read.
    run.device.seed(seed);
    weights_of(&network, Weights::Trained);

    let path = checkpoint::path(out, S::NAME);
    let (mut saved, mut network) = Checkpoint::<S::State>::open(&path, identity, network)?;
    // Under other rules for splitting text, a finished stage may have had a few examples fewer.
    if saved.is_finished {
        saved.progress.step = total_steps;
    }
    if saved.progress.step < total_steps {
        stage.prepare()?;
    }
    let mut reporter = Reporter::new(S::NAME, out, saved.progress.step, total_steps);
    reporter.write(&saved.progress.log)?;

    for epoch in saved.progress.step / steps_per_epoch..epochs {
        let batches = batches(&lengths, batch_size, &mut stream(seed, 0, epoch));
        for batch in &batches[saved.progress.step % steps_per_epoch..] {
            saved.progress.step += 1;
            let step = saved.progress.step;
            let mut random = stream(seed, 1, step);
            run.device.seed(random.u64(..));

            let (loss, mut metrics) = stage.loss(&network, batch, &saved.progress.state, &mut random)?;
            metrics.insert("loss", scalar(&loss));
            let stepped =
                saved.optimiser.step(network, loss.backward(), &rates, rate_factor(step, total_steps));
            network = stepped
                .filter(|_| metrics["loss"].is_finite())
                .ok_or(Error::Diverged { stage: S::NAME, step })?;

            let is_check = checks_before(step) > checks_before(step - 1);
            reporter.step(&mut saved.progress.log, step, metrics, is_check)?;
            if is_check {
                let check = stage.check(
                    &network.valid(),
                    &mut saved.progress.state,
                    step as f64 / total_steps as f64,
                )?;
                if check.score > saved.progress.best_score {
                    (saved.progress.best_score, saved.best) =
                        (check.score, weights_of(&network, Weights::Trained));
                }
                reporter.check(&mut saved.progress.log, step, &check)?;
                saved.write(&path, (step < total_steps).then_some(&network))?;
            }
        }
    }
    Ok(saved.into_best(&path, network)?.valid())
}

/// The value of a loss.
pub fn scalar(loss: &Tensor<1>) -> f64 {
    values(loss.clone())[0].into()
}

/// A generator that depends on nothing but its arguments.
fn stream(seed: u64, purpose: u64, number: usize) -> Rng {
    let mix = |state: u64, value: u64| Rng::with_seed(state ^ value).u64(..);
    Rng::with_seed([seed, purpose, number as u64].into_iter().fold(0, mix))
}

/// One epoch's batches, in random order, each of examples of about one length.
fn batches(lengths: &[usize], batch_size: usize, random: &mut Rng) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..lengths.len()).collect();
    random.shuffle(&mut order);
    for pool in order.chunks_mut(batch_size.saturating_mul(POOL_BATCHES)) {
        pool.sort_by_key(|&example| lengths[example]);
    }
    let mut batches: Vec<_> = order.chunks(batch_size).map(<[usize]>::to_vec).collect();
    random.shuffle(&mut batches);
    batches
}

/// The share of the peak learning rate at a step, counted from 1.
fn rate_factor(step: usize, total_steps: usize) -> f64 {
    let (step, total) = (step as f64, total_steps as f64);
    let peak = (RATE_WARM_UP * total).ceil();
    (step / peak).min((total + 1.0 - step) / (total + 1.0 - peak))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_epoch_holds_each_example_once_beside_others_of_its_length() {
        let lengths: Vec<usize> = (0..30).map(|example| example * 7 % 30).collect();
        let epoch = batches(&lengths, 4, &mut stream(1, 0, 0));
        assert!(epoch.iter().all(|batch| lengths[batch[batch.len() - 1]] - lengths[batch[0]] < 4));
        let mut seen = epoch.concat();
        seen.sort_unstable();
        assert_eq!(seen, Vec::from_iter(0..30));
        assert_ne!(epoch, batches(&lengths, 4, &mut stream(1, 0, 1)));
    }

    #[test]
    fn the_rate_rises_then_falls_and_no_step_is_wasted() {
        assert_eq!([1, 10, 100].map(|step| rate_factor(step, 100)), [0.1, 1.0, 1.0 / 91.0]);
        assert_eq!(rate_factor(1, 1), 1.0);
    }
}
