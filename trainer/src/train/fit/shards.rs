//! Data parallelism: a batch is divided into shards, which go through copies of the network at once.
//!
//! Only the large products of a step can be shared among threads, and those are half of its time. Shards
//! keep every core busy from the first layer to the last gradient.

use std::thread;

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

    /// The gradients of a batch's loss, and its figures for the log. A shard's gradients count by its
    /// share of the examples.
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
            Ok((NamedGradients::of(network, (loss.total() * share).backward()), metrics))
        };
        if self.pools.is_empty() {
            return backward(network, examples, random);
        }

        let device = &network.devices()[0];
        let mut outcomes = Vec::new();
        for round in Vec::from_iter(0..self.count.min(examples.len())).chunks(self.pools.len()) {
            thread::scope(|scope| {
                let mut threads = Vec::new();
                for (&first, pool) in round.iter().zip(&self.pools) {
                    // A batch is sorted by length, so taking turns gives each shard about the same work.
                    let shard = Vec::from_iter(examples.iter().copied().skip(first).step_by(self.count));
                    let mut random = random.fork();
                    // The copy shares the network's values, and has a graph of its own for its gradients.
                    let copy = network.clone().fork(device);
                    let work =
                        move || with_dropout_seed(random.u64(..), || backward(&copy, &shard, &mut random));
                    threads.push(scope.spawn(|| pool.install(work)));
                }
                outcomes
                    .extend(threads.into_iter().map(|thread| thread.join().expect("a shard does not panic")));
            });
        }
        let (gradients, metrics): (Vec<_>, Vec<_>) = outcomes.into_iter().collect::<Result<_>>()?;
        Ok((NamedGradients::sum(gradients), mean(&metrics)))
    }
}

/// Each figure's mean over the shards that have it.
fn mean(by_shard: &[Metrics]) -> Metrics {
    let mean_of = |name| {
        let figures = Vec::from_iter(by_shard.iter().filter_map(|metrics| metrics.get(name)));
        (name, figures.iter().copied().sum::<f64>() / figures.len() as f64)
    };
    by_shard.iter().flat_map(Metrics::keys).copied().map(mean_of).collect()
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
            // The log's figure is a plain mean over the shards, and three of them differ in size.
            assert_eq!(metrics["loss"], if count == 3 { 64.5 } else { 67.5 });
        }
    }
}
