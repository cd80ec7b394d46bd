//! What the training loop needs to know of a stage, and what it gives to each step.

use std::ops::Range;

use burn::module::Module;
use fastrand::Rng;
use polyaspect_model::{
    loss::{Loss, Metrics},
    optimiser::Optimiser,
};
use serde::{Serialize, de::DeserializeOwned};

use super::{identity::Identity, shards::Shards};
use crate::{
    error::{Error, Result},
    recipe::Training,
};

/// What differs between the training of the parser, the teacher and the student.
pub trait Stage {
    const NAME: &'static str;
    /// Whether the runs of a grid that agree on the stage's identity train it only once.
    const IS_SHARED: bool = true;
    type Network: Module;
    /// What the stage remembers from one check to the next.
    type State: Default + Serialize + DeserializeOwned;

    fn plan(&self) -> Plan;

    /// The settings and data that a resumed run must share with the one that it continues.
    fn identity(&self) -> Identity;

    /// Fills the stage's caches. It is called before the first step, unless there is none left to take.
    fn prepare(&self) -> Result<()>;

    /// One training step. Returns the updated network and the figures for the log, `loss` among them.
    fn step(
        &self,
        network: Self::Network,
        state: &Self::State,
        context: StepContext,
    ) -> Result<(Self::Network, Metrics)>;

    /// Scores the development data. `progress` is the share of the steps taken so far.
    fn check(&self, network: &Self::Network, state: &mut Self::State, progress: f64) -> Result<Check>;
}

/// The examples and the rates of a stage.
pub struct Plan {
    pub seed: u64,
    /// The examples of each epoch.
    pub epochs: Vec<Range<usize>>,
    pub batch_size: usize,
    /// The number of parts of a batch that are computed at once.
    pub shards: usize,
    pub checks_per_epoch: usize,
    /// The number of pieces of each example.
    pub lengths: Vec<usize>,
    /// The peak learning rate of each group of parameters, by the prefix of their names. The first
    /// match counts.
    pub rates: Vec<(&'static str, f64)>,
}

impl Plan {
    /// The plan for an encoder with some layers above it.
    pub fn new(training: &Training, seed: u64, epochs: Vec<Range<usize>>, lengths: Vec<usize>) -> Self {
        let &Training { batch_size, checks_per_epoch, encoder_rate, head_rate, .. } = training;
        let rates = vec![("encoder.", encoder_rate), ("", head_rate)];
        Self {
            seed,
            epochs,
            batch_size,
            shards: training.shards.unwrap_or(1),
            checks_per_epoch,
            lengths,
            rates,
        }
    }
}

/// What the loop gives to one step.
pub struct StepContext<'a> {
    /// The indices of the batch's examples.
    pub(super) examples: &'a [usize],
    /// The source of all the step's random choices.
    pub(super) random: Rng,
    pub(super) shards: &'a Shards,
    pub(super) optimiser: &'a mut Optimiser,
    pub(super) rates: &'a [(&'static str, f64)],
    /// The share of the peak learning rates that this step uses.
    pub(super) rate_factor: f64,
    /// The error to give if a gradient is not finite.
    pub(super) if_diverged: Error,
}

impl StepContext<'_> {
    /// Follows the gradients of a loss with AdamW. `loss_of` gives that loss for each shard of the batch.
    /// Returns the updated network, and the loss's figures for the log.
    pub fn descend<M: Module + Sync>(
        mut self,
        network: M,
        loss_of: impl Fn(&M, &[usize], &mut Rng) -> Result<Loss> + Sync,
    ) -> Result<(M, Metrics)> {
        let (gradients, metrics) =
            self.shards.gradients(&network, self.examples, &mut self.random, loss_of)?;
        let updated = self.optimiser.step(network, gradients, self.rates, self.rate_factor);
        Ok((updated.ok_or(self.if_diverged)?, metrics))
    }
}

/// The outcome of scoring the development data.
pub struct Check {
    /// The weights with the highest score are kept. `None` rules these weights out.
    pub score: Option<f64>,
    pub metrics: Metrics,
}
