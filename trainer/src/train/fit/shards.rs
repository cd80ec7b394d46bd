//! Data parallelism: a batch is divided into shards, which go through copies of the network at once.
//!
//! Only the large products of a step can be shared among threads, and those are half of its time. Shards
//! keep every core busy from the first layer to the last gradient.

use std::{collections::BTreeMap, thread};

use burn::module::Module;
use fastrand::Rng;
use polyaspect_model::{
    loss::{Loss, Metrics},
    optimiser::NamedGradients,
    with_dropout_seed,
};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Result;

/// How a batch is divided, and the threads that compute its shards.
pub struct Shards {
    count: usize,
    /// Each pool computes one shard at a time. A batch that is not divided needs none.
    pools: Vec<ThreadPool>,
}

impl Shards {
    /// Divides the current pool's number of threads among the shards. Results do not depend on that number.
    pub fn new(count: usize) -> Self {
        let threads = rayon::current_num_threads();
        let pool_count = if count > 1 { count.min(threads) } else { 0 };
        let pool = |_| {
            ThreadPoolBuilder::new()
                .num_threads(threads / pool_count)
                .build()
                .expect("threads can be started")
        };
        Self { count, pools: (0..pool_count).map(pool).collect() }
    }

    /// The gradients of a batch's loss, and its figures for the log. In both, a shard counts by its share
    /// of the examples.
    pub fn gradients<M: Module + Sync>(
        &self,
        network: &M,
        examples: &[usize],
        random: &mut Rng,
        loss_of: impl Fn(&M, &[usize], &mut Rng) -> Result<Loss> + Sync,
    ) -> Result<(NamedGradients, Metrics)> {
        let backward = |network: &M, shard: &[usize], random: &mut Rng| -> Result<_> {
            let loss = loss_of(network, shard, random)?;
            let metrics = loss.metrics();
            let share = shard.len() as f64 / examples.len() as f64;
            Ok((NamedGradients::of(network, (loss.total() * share).backward()), (share, metrics)))
        };
        if self.pools.is_empty() {
            let (gradients, (_, metrics)) = backward(network, examples, random)?;
            return Ok((gradients, metrics));
        }

        let device = &network.devices()[0];
        let jobs = (0..self.count.min(examples.len())).map(|first| {
            // A batch is sorted by length, so taking turns gives each shard about the same work.
            let shard = Vec::from_iter(examples.iter().copied().skip(first).step_by(self.count));
            let mut random = random.fork();
            // The copy shares the network's values, and has a graph of its own for its gradients.
            let copy = network.clone().fork(device);
            move || with_dropout_seed(random.u64(..), || backward(&copy, &shard, &mut random))
        });
        let (gradients, metrics): (Vec<_>, Vec<_>) = self.run(jobs).into_iter().collect::<Result<_>>()?;
        Ok((NamedGradients::sum(gradients), weighted_mean(&metrics)))
    }

    /// The outcomes of some jobs, in their order. As many run at once as there are pools.
    fn run<T: Send>(&self, mut jobs: impl ExactSizeIterator<Item = impl FnOnce() -> T + Send>) -> Vec<T> {
        let mut outcomes = Vec::new();
        while jobs.len() > 0 {
            thread::scope(|scope| {
                let with_pools = self.pools.iter().zip(&mut jobs);
                let threads = Vec::from_iter(with_pools.map(|(pool, job)| scope.spawn(|| pool.install(job))));
                outcomes
                    .extend(threads.into_iter().map(|thread| thread.join().expect("a shard does not panic")));
            });
        }
        outcomes
    }
}

/// Each figure's mean over the shards that have it. Each shard's figures come after its weight.
fn weighted_mean(by_shard: &[(f64, Metrics)]) -> Metrics {
    let mut sums = BTreeMap::<_, (f64, f64)>::new();
    for (weight, metrics) in by_shard {
        for (&name, figure) in metrics {
            let (total, total_weight) = sums.entry(name).or_default();
            *total += weight * figure;
            *total_weight += weight;
        }
    }
    sums.into_iter().map(|(name, (total, total_weight))| (name, total / total_weight)).collect()
}

#[cfg(test)]
mod tests {
    use burn::{
        module::Param,
        tensor::{Device, Tensor},
    };
    use polyaspect_model::packed::{matrix, values};

    use super::*;

    #[test]
    fn shards_of_any_sizes_give_the_gradient_of_the_whole_batch() {
        let device = Device::flex().autodiff();
        let weight: Param<Tensor<2>> = Param::from_tensor(matrix(vec![3.0], 1, &device));
        let mean_square = |weight: &Param<Tensor<2>>, examples: &[usize], _: &mut Rng| {
            let inputs = matrix(examples.iter().map(|&example| example as f32).collect(), 1, &device);
            let mut loss = Loss::default();
            loss.add("square", 1.0, (inputs * weight.val()).square().mean());
            Ok(loss)
        };
        for count in [1, 2, 3, 4, 9] {
            let shards = Shards::new(count);
            let (gradients, metrics) =
                shards.gradients(&weight, &[1, 2, 3, 4], &mut Rng::new(), mean_square).unwrap();
            assert_eq!(values(gradients.0[""].clone()), [45.0], "{count} shards");
            assert_eq!(metrics["loss"], 67.5, "{count} shards");
        }
    }
}
