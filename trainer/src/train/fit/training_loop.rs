//! The training loop, the same for the parser, the teacher and the student.
//!
//! Every random choice is drawn from the seed and the step's number, and all other state is in the
//! checkpoint. So a resumed run on the CPU repeats an unbroken one bit for bit.

use std::{fs::File, ops::Range, path::Path};

use burn::module::Module;
use fastrand::Rng;
use polyaspect_model::storage::{Weights, weights_of};

use super::{
    checkpoint::Checkpoint,
    progress::Reporter,
    shards::Shards,
    stage::{Plan, Stage, StepContext},
};
use crate::{
    error::{Error, InFile, Result},
    train::run::{Run, checkpoint_path},
};

/// The share of the steps over which the learning rate rises. It then falls linearly to 0.
const RATE_WARM_UP: f64 = 0.1;
/// Examples are sorted by length within pools of this many batches. Larger pools would need less
/// padding, but would put the same examples together in every epoch.
const POOL_BATCHES: usize = 8;

/// Trains, from the last checkpoint if there is one, and returns the weights that scored best.
pub fn fit<S: Stage>(run: &Run, stage: &S, network: S::Network) -> Result<S::Network> {
    let plan = stage.plan();
    let steps = plan_steps(&plan);
    let identity = stage.identity();
    let shared = if S::IS_SHARED { run.shared_folder(S::NAME, &identity)? } else { None };
    let _lock = shared.as_deref().map(wait_for_other_processes).transpose()?;
    let out = shared.as_ref().unwrap_or(&run.out);

    // Burn draws a fresh parameter's values when it is first read, so they are all read now.
    run.device.seed(plan.seed);
    weights_of(&network, Weights::Trained);

    let path = checkpoint_path(out, S::NAME);
    let (mut saved, mut network) = Checkpoint::<S::State>::open(&path, identity, network)?;
    // An earlier release may have planned a few steps fewer for a stage that it finished.
    let steps_taken = if saved.is_finished { steps.len() } else { saved.progress.step };
    if steps_taken < steps.len() {
        stage.prepare()?;
    }
    let mut reporter = Reporter::new(S::NAME, out, steps_taken, steps.len());
    reporter.write(&saved.progress.log)?;
    let shards = Shards::new(plan.shards);

    for (step, PlannedStep { examples, ends_with_check }) in (1..).zip(&steps).skip(steps_taken) {
        let diverged = || Error::Diverged { stage: S::NAME, step };
        let mut random = seeded(plan.seed, Purpose::Step, step);
        run.device.seed(random.u64(..));
        let context = StepContext {
            examples,
            random,
            shards: &shards,
            optimiser: &mut saved.optimiser,
            rates: &plan.rates,
            rate_factor: rate_factor(step, steps.len()),
            if_diverged: diverged(),
        };
        let (updated, metrics) = stage.step(network, &saved.progress.state, context)?;
        if !metrics["loss"].is_finite() {
            return Err(diverged());
        }
        network = updated;
        saved.progress.step = step;
        reporter.step(&mut saved.progress.log, step, metrics, *ends_with_check)?;

        if *ends_with_check {
            let progress = step as f64 / steps.len() as f64;
            let check = stage.check(&network.valid(), &mut saved.progress.state, progress)?;
            if check.score > saved.progress.best_score {
                saved.progress.best_score = check.score;
                saved.best = weights_of(&network, Weights::Trained);
            }
            reporter.check(&mut saved.progress.log, step, &check)?;
            let unfinished = (step < steps.len()).then_some(&network);
            saved.write(&path, unfinished, run.has_earlier_defaults)?;
        }
    }
    Ok(saved.into_best(&path, network)?.valid())
}

/// Another process of a grid may be training the same shared stage. The folder stays locked until the
/// returned file is dropped.
fn wait_for_other_processes(folder: &Path) -> Result<File> {
    let lock = File::create(folder.join(".lock")).in_file(folder)?;
    lock.lock().in_file(folder)?;
    Ok(lock)
}

struct PlannedStep {
    examples: Vec<usize>,
    ends_with_check: bool,
}

/// Every step of a stage. The checks are spread evenly over each epoch, with the last at its end.
fn plan_steps(plan: &Plan) -> Vec<PlannedStep> {
    let mut steps = Vec::new();
    for (epoch, examples) in plan.epochs.iter().enumerate() {
        let mut random = seeded(plan.seed, Purpose::Shuffle, epoch);
        let batches = batches(examples.clone(), &plan.lengths, plan.batch_size, &mut random);
        let count = batches.len();
        let checks_after = |batches_done: usize| batches_done * plan.checks_per_epoch / count;
        for (at, examples) in batches.into_iter().enumerate() {
            steps.push(PlannedStep { examples, ends_with_check: checks_after(at + 1) > checks_after(at) });
        }
    }
    steps
}

/// One epoch's batches, in random order, each of examples of about one length.
fn batches(
    examples: Range<usize>,
    lengths: &[usize],
    batch_size: usize,
    random: &mut Rng,
) -> Vec<Vec<usize>> {
    let mut order = Vec::from_iter(examples);
    random.shuffle(&mut order);
    for pool in order.chunks_mut(batch_size.saturating_mul(POOL_BATCHES)) {
        pool.sort_by_key(|&example| lengths[example]);
    }
    let mut batches: Vec<_> = order.chunks(batch_size).map(<[usize]>::to_vec).collect();
    random.shuffle(&mut batches);
    batches
}

enum Purpose {
    Shuffle,
    Step,
}

/// The generator for one epoch's shuffle or for one step. It depends on nothing but its arguments.
fn seeded(seed: u64, purpose: Purpose, number: usize) -> Rng {
    let mix = |state: u64, value: u64| Rng::with_seed(state ^ value).u64(..);
    Rng::with_seed([seed, purpose as u64, number as u64].into_iter().fold(0, mix))
}

/// The share of the peak learning rate at a step, counted from 1.
fn rate_factor(step: usize, total_steps: usize) -> f64 {
    let step = step as f64;
    let total = total_steps as f64;
    let peak = (RATE_WARM_UP * total).ceil();
    (step / peak).min((total + 1.0 - step) / (total + 1.0 - peak))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_epoch_holds_each_of_its_examples_once_beside_others_of_its_length_and_ends_with_a_check() {
        let lengths: Vec<usize> = (0..40).map(|example| example * 7 % 30).collect();
        let epochs = vec![0..30, 0..30, 30..40];
        let plan =
            Plan { seed: 1, epochs, batch_size: 4, shards: 1, checks_per_epoch: 2, lengths, rates: vec![] };
        let steps = plan_steps(&plan);
        let examples_of =
            |steps: &[PlannedStep]| Vec::from_iter(steps.iter().flat_map(|step| step.examples.clone()));

        for (range, expected) in [(0..8, 0..30), (8..16, 0..30), (16..19, 30..40)] {
            let mut seen = examples_of(&steps[range]);
            seen.sort_unstable();
            assert_eq!(seen, Vec::from_iter(expected));
        }
        assert_ne!(examples_of(&steps[..8]), examples_of(&steps[8..16]));
        for PlannedStep { examples, .. } in &steps[..8] {
            assert!(plan.lengths[examples[examples.len() - 1]] - plan.lengths[examples[0]] < 4);
        }
        let checked = (1..=steps.len()).filter(|step| steps[step - 1].ends_with_check);
        assert_eq!(Vec::from_iter(checked), [4, 8, 12, 16, 18, 19]);
    }

    #[test]
    fn the_rate_rises_then_falls_and_no_step_is_wasted() {
        assert_eq!([1, 10, 100].map(|step| rate_factor(step, 100)), [0.1, 1.0, 1.0 / 91.0]);
        assert_eq!(rate_factor(1, 1), 1.0);
    }
}
