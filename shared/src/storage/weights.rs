//! Moves weights between a Burn module and named arrays.
//!
//! Burn holds a linear layer's matrix as `[inputs, outputs]`. In a file it is `[outputs, inputs]`, as
//! in PyTorch, so that one output's weights are one row, with one int8 scale.

use std::collections::BTreeMap;

use burn::{
    module::{Module, ModuleMapper, Param, Reparameterizer},
    tensor::{Device, Tensor, TensorData},
};

use super::{
    archive::Archive,
    array::{Array, Values},
};
use crate::{
    error::{Error, Result},
    ops::{Inputs, Int8Weights},
    packed::values,
};

/// A function of a parameter of any rank, and of its dotted name.
pub trait ParamFunction {
    /// Returns the parameter that takes this one's place.
    fn call<const D: usize>(&mut self, name: &str, param: Param<Tensor<D>>) -> Param<Tensor<D>>;
}

/// Calls a function on each parameter of a module, always in the same order.
pub fn map_params<M: Module>(module: M, function: &mut impl ParamFunction) -> M {
    struct Walk<'a, F> {
        path: Vec<String>,
        function: &'a mut F,
    }
    impl<F: ParamFunction> ModuleMapper for Walk<'_, F> {
        fn enter_module(&mut self, name: &str, _container: &str) {
            self.path.push(name.into());
        }
        fn exit_module(&mut self, _name: &str, _container: &str) {
            self.path.pop();
        }
        fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
            self.function.call(&self.path.join("."), param)
        }
    }
    module.map(&mut Walk { path: Vec::new(), function })
}

fn is_linear_matrix(name: &str, rank: usize) -> bool {
    rank == 2 && name.ends_with("weight")
}

/// Which of a module's weights are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weights {
    /// Every one.
    All,
    /// Those that are not frozen.
    Trained,
}

impl Weights {
    fn include<const D: usize>(self, param: &Param<Tensor<D>>) -> bool {
        self == Self::All || param.val().is_require_grad()
    }
}

/// Weights of a module, by name.
pub fn weights_of<M: Module>(module: &M, which: Weights) -> BTreeMap<String, Array> {
    struct Collect {
        arrays: BTreeMap<String, Array>,
        which: Weights,
    }
    impl ParamFunction for Collect {
        fn call<const D: usize>(&mut self, name: &str, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
            if self.which.include(&param) {
                let array = Array::new(param.dims().to_vec(), values(param.val()));
                self.arrays
                    .insert(name.into(), if is_linear_matrix(name, D) { array.transposed() } else { array });
            }
            param
        }
    }
    let mut weights = Collect { arrays: BTreeMap::new(), which };
    // A low-rank correction trains apart from its frozen matrix, and is otherwise merged into it.
    let module = if which == Weights::All { module.clone().materialize() } else { module.clone() };
    map_params(module, &mut weights);
    weights.arrays
}

/// Replaces weights of a module with the arrays that `source` has for their names. On the CPU a
/// linear layer's int8 matrix stays int8.
pub fn load_weights<M: Module>(
    module: M,
    which: Weights,
    source: impl FnMut(&str) -> Result<Array>,
) -> Result<M> {
    load_weights_for(Inputs::Even, module, which, source)
}

/// The same, for a module whose layers get this kind of inputs.
pub(crate) fn load_weights_for<M: Module>(
    inputs: Inputs,
    module: M,
    which: Weights,
    source: impl FnMut(&str) -> Result<Array>,
) -> Result<M> {
    let mut outcome = Ok(());
    let module = module.apply_reparameterization(Load { inputs, which, source, outcome: &mut outcome });
    outcome.map(|()| module)
}

/// A module as it would be after its weights went to a model file and back.
pub(crate) fn in_int8<M: Module>(inputs: Inputs, module: M) -> Result<M> {
    let module = module.materialize();
    let mut archive = Archive { arrays: weights_of(&module, Weights::All), ..Archive::default() };
    load_weights_for(inputs, module, Weights::All, |name| Ok(archive.take_array(name)?.quantised()))
}

struct Load<'a, S> {
    inputs: Inputs,
    which: Weights,
    source: S,
    outcome: &'a mut Result<()>,
}

impl<S: FnMut(&str) -> Result<Array>> Load<'_, S> {
    fn fetch<const D: usize>(
        &mut self,
        name: &str,
        shape: [usize; D],
        device: &Device,
    ) -> Result<(Tensor<D>, Option<Int8Weights>)> {
        let array = (self.source)(name)?;
        let is_transposed = is_linear_matrix(name, D);
        let expected = if is_transposed { vec![shape[1], shape[0]] } else { shape.to_vec() };
        if array.shape() != expected {
            return Err(Error::WrongShape { name: name.into(), found: array.shape, expected });
        }
        if let Values::Int8 { integers, scales } = &array.values
            && is_transposed
            && let Some(int8) = Int8Weights::new(integers, scales, self.inputs, device)
        {
            // Burn still wants a tensor of the right shape. An expanded scalar takes no memory.
            return Ok((Tensor::<D>::zeros([1; D], device).expand(shape), Some(int8)));
        }
        let floats = if is_transposed { array.transposed() } else { array }.into_floats();
        Ok((Tensor::from_data(TensorData::new(floats, shape), device), None))
    }
}

impl<S: FnMut(&str) -> Result<Array>> Reparameterizer for Load<'_, S> {
    type Reparam = Int8Weights;

    fn reparameterize<const D: usize>(
        &mut self,
        name: &str,
        param: Param<Tensor<D>>,
    ) -> (Param<Tensor<D>>, Option<Int8Weights>) {
        if self.outcome.is_ok() && self.which.include(&param) {
            match self.fetch(name, param.lazy_shape().dims(), &param.lazy_device()) {
                Ok((tensor, int8)) => {
                    let id = param.id;
                    return (param.transform_for_load(tensor, id), int8);
                }
                Err(error) => *self.outcome = Err(error),
            }
        }
        (param, None)
    }
}
