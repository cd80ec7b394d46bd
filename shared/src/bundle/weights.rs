//! Moves weights between a Burn module and named arrays.
//!
//! Burn holds a linear layer's matrix as `[inputs, outputs]`. At rest it is `[outputs, inputs]`, as
//! in PyTorch, so that one output's weights are one row, with one int8 scale.

use std::collections::BTreeMap;

use burn::{
    module::{Module, ModuleMapper, Param},
    tensor::{Tensor, TensorData},
};

use super::Array;
use crate::{Error, Result, packed::values};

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
    struct Collect(BTreeMap<String, Array>, Weights);
    impl ParamFunction for Collect {
        fn call<const D: usize>(&mut self, name: &str, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
            if self.1.include(&param) {
                let array = Array::new(param.dims().to_vec(), values(param.val()));
                self.0
                    .insert(name.into(), if is_linear_matrix(name, D) { array.transposed() } else { array });
            }
            param
        }
    }
    let mut weights = Collect(BTreeMap::new(), which);
    map_params(module.clone(), &mut weights);
    weights.0
}

/// Replaces weights of a module with the arrays that `source` has for their names.
pub fn load_weights<M: Module>(
    module: M,
    which: Weights,
    source: impl FnMut(&str) -> Result<Array>,
) -> Result<M> {
    struct Load<S> {
        which: Weights,
        source: S,
        outcome: Result<()>,
    }
    impl<S: FnMut(&str) -> Result<Array>> Load<S> {
        fn fetch(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
            let array = (self.source)(name)?;
            let is_transposed = is_linear_matrix(name, shape.len());
            let expected = if is_transposed { vec![shape[1], shape[0]] } else { shape.to_vec() };
            if array.shape() != expected {
                return Err(Error::WrongShape { name: name.into(), found: array.shape, expected });
            }
            Ok(if is_transposed { array.transposed() } else { array }.into_floats())
        }
    }
    impl<S: FnMut(&str) -> Result<Array>> ParamFunction for Load<S> {
        fn call<const D: usize>(&mut self, name: &str, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
            if self.outcome.is_err() || !self.which.include(&param) {
                return param;
            }
            let shape = param.lazy_shape();
            match self.fetch(name, &shape.dims::<D>()) {
                Ok(floats) => {
                    let (id, tensor) =
                        (param.id, Tensor::from_data(TensorData::new(floats, shape), &param.lazy_device()));
                    param.transform_for_load(tensor, id)
                }
                Err(error) => {
                    self.outcome = Err(error);
                    param
                }
            }
        }
    }
    let mut load = Load { which, source, outcome: Ok(()) };
    let module = map_params(module, &mut load);
    load.outcome.map(|()| module)
}
