//! AdamW, with a learning rate and a clipped gradient for each group of parameters, and with
//! its state kept by name, so that a checkpoint outlives Burn's parameter ids.

use std::collections::BTreeMap;

use burn::{
    module::{Module, Param},
    optim::{AdamWState, AdaptiveMomentumState},
    tensor::{Device, Gradients, Tensor},
};

use crate::{
    error::Result,
    ops::adamw,
    packed::values,
    storage::{Archive, Array, ParamFunction, map_params},
};

const WEIGHT_DECAY: f32 = 0.01;
/// A group's gradient is scaled down to this norm.
const MAX_GRADIENT_NORM: f32 = 1.0;

/// The gradient of each parameter that has one, flattened, by the parameter's name.
pub struct NamedGradients(pub BTreeMap<String, Tensor<1>>);

impl NamedGradients {
    /// Takes a network's gradients out of the outcome of a backward pass.
    pub fn of<M: Module>(network: &M, gradients: Gradients) -> Self {
        let mut collect = Collect { gradients, by_name: BTreeMap::new() };
        map_params(network.clone(), &mut collect);
        Self(collect.by_name)
    }

    /// The sum of several passes' gradients. A gradient that a pass lacks is zero there.
    pub fn sum(passes: Vec<Self>) -> Self {
        let mut sums = BTreeMap::<String, Tensor<1>>::new();
        for (name, gradient) in passes.into_iter().flat_map(|pass| pass.0) {
            let sum = match sums.remove(&name) {
                Some(sum) => sum + gradient,
                None => gradient,
            };
            sums.insert(name, sum);
        }
        Self(sums)
    }
}

/// The moments of every parameter that has had a gradient, flattened.
#[derive(Default)]
pub struct Optimiser {
    states: BTreeMap<String, AdamWState<1>>,
}

impl Optimiser {
    /// Updates a network once, and returns it, unless a gradient is not finite.
    ///
    /// `rates` has each group's learning rate after the prefix of its parameters' names. The first
    /// prefix that matches counts, and the last must be empty. `factor` multiplies all the rates.
    pub fn step<M: Module>(
        &mut self,
        network: M,
        NamedGradients(gradients): NamedGradients,
        rates: &[(&str, f64)],
        factor: f64,
    ) -> Option<M> {
        let group_of = |name: &str| {
            rates.iter().position(|(prefix, _)| name.starts_with(prefix)).expect("the last prefix is empty")
        };

        let squares = values(Tensor::cat(gradients.values().cloned().map(adamw::squared_norm).collect(), 0));
        let mut squared_norms = vec![0.0; rates.len()];
        for (name, square) in gradients.keys().zip(squares) {
            squared_norms[group_of(name)] += square;
        }
        if !squared_norms.iter().all(|square: &f32| square.is_finite()) {
            return None;
        }
        let updates = gradients.into_iter().map(|(name, gradient)| {
            let group = group_of(&name);
            let update = adamw::Update {
                rate: (rates[group].1 * factor) as f32,
                clip: (MAX_GRADIENT_NORM / squared_norms[group].sqrt()).min(1.0),
                decay: WEIGHT_DECAY,
                betas: [0.9, 0.999],
                epsilon: 1e-8,
            };
            (name, (gradient, update))
        });
        Some(map_params(network, &mut Update { updates: updates.collect(), states: &mut self.states }))
    }

    /// Puts its state into a checkpoint.
    pub fn store(&self, archive: &mut Archive) {
        for (name, AdamWState { momentum }) in &self.states {
            for (key, moment) in [("moment_1", &momentum.moment_1), ("moment_2", &momentum.moment_2)] {
                archive.arrays.insert(
                    format!("{key}.{name}"),
                    Array::new(moment.dims().to_vec(), values(moment.clone())),
                );
            }
        }
        let updates: BTreeMap<_, _> =
            self.states.iter().map(|(name, state)| (name, state.momentum.time)).collect();
        archive.set_json("updates", &updates);
    }

    /// Takes its state out of a checkpoint.
    pub fn restore(archive: &mut Archive, device: &Device) -> Result<Self> {
        let mut states = BTreeMap::new();
        for (name, time) in archive.take_json::<BTreeMap<String, usize>>("updates")? {
            let mut moment = |key| {
                archive
                    .take_array(&format!("{key}.{name}"))
                    .map(|array| Tensor::from_floats(&array.into_floats()[..], device))
            };
            let momentum = AdaptiveMomentumState::new(time, moment("moment_1")?, moment("moment_2")?);
            states.insert(name, AdamWState { momentum });
        }
        Ok(Self { states })
    }
}

struct Collect {
    gradients: Gradients,
    by_name: BTreeMap<String, Tensor<1>>,
}

impl ParamFunction for Collect {
    fn call<const D: usize>(&mut self, name: &str, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let tensor = param.val();
        if tensor.is_require_grad()
            && let Some(gradient) = tensor.grad_remove(&mut self.gradients)
        {
            self.by_name.insert(name.into(), gradient.reshape([-1]));
        }
        param
    }
}

struct Update<'a> {
    /// Each parameter's gradient, and how to follow it.
    updates: BTreeMap<String, (Tensor<1>, adamw::Update)>,
    states: &'a mut BTreeMap<String, AdamWState<1>>,
}

impl ParamFunction for Update<'_> {
    fn call<const D: usize>(&mut self, name: &str, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let Some((gradient, update)) = self.updates.remove(name) else { return param };
        param.map(|tensor| {
            let shape = tensor.dims();
            let (updated, state) =
                adamw::step(update, tensor.inner().reshape([-1]), gradient, self.states.remove(name));
            self.states.insert(name.into(), state);
            Tensor::from_inner(updated.reshape(shape)).require_grad()
        })
    }
}
