//! Lends the memory of CPU tensors to a kernel, and makes the kernel a step of Burn's autodiff.

use std::ops::{Deref, DerefMut};

use burn::{
    backend::{Flex, flex::FlexTensor},
    tensor::{Device, Shape, Tensor, TensorData},
};

/// Whether tensors on this device lie in the CPU's memory.
pub(crate) fn is_cpu(device: &Device) -> bool {
    device.clone().without_autodiff() == Device::flex()
}

/// Whether the device is the CPU and records no gradients.
pub(super) fn is_cpu_inference(device: &Device) -> bool {
    is_cpu(device) && !device.is_autodiff()
}

/// The values of a CPU tensor, in row order. Writing to them copies them first if they are shared.
#[derive(Clone)]
pub(super) struct HostTensor(FlexTensor);

impl HostTensor {
    pub fn new(values: Vec<f32>, shape: impl Into<Shape>) -> Self {
        Self(FlexTensor::from_data(TensorData::new(values, shape)))
    }

    pub fn of<const D: usize>(tensor: Tensor<D>) -> Self {
        Self(tensor.try_into_primitive::<Flex>().expect("the tensor is on the CPU").to_contiguous())
    }

    pub fn into_tensor<const D: usize>(self) -> Tensor<D> {
        Tensor::from_primitive::<Flex>(self.0)
    }
}

impl Deref for HostTensor {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        self.0.as_slice().expect("it is contiguous f32")
    }
}

impl DerefMut for HostTensor {
    fn deref_mut(&mut self) -> &mut [f32] {
        let (start, end) = self.0.layout().contiguous_offsets().expect("it is contiguous");
        &mut self.0.storage_mut()[start..end]
    }
}

/// Runs `forward` on CPU tensors. In training, `backward` gets the same inputs and the gradient of
/// the output, and returns those of the inputs.
#[cfg_attr(not(feature = "training"), expect(unused_variables))]
pub(super) fn run_kernel<const N: usize>(
    inputs: [Tensor<2>; N],
    forward: impl FnOnce([HostTensor; N]) -> HostTensor,
    backward: impl FnOnce([HostTensor; N], HostTensor) -> [HostTensor; N] + Send + 'static,
) -> Tensor<2> {
    #[cfg(feature = "training")]
    if inputs.iter().any(|input| input.device().is_autodiff()) {
        return training::record(inputs, forward, backward);
    }
    forward(inputs.map(HostTensor::of)).into_tensor()
}

#[cfg(feature = "training")]
mod training {
    use std::fmt;

    use burn::backend::{
        Autodiff,
        autodiff::{
            checkpoint::{base::Checkpointer, strategy::NoCheckpointing},
            grads::Gradients,
            ops::{Backward, Ops},
        },
    };

    use super::*;

    struct BackwardStep<const N: usize>(Box<dyn FnOnce(HostTensor) -> [HostTensor; N] + Send>);

    impl<const N: usize> fmt::Debug for BackwardStep<N> {
        fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a kernel")
        }
    }

    impl<const N: usize> Backward<Flex, N> for BackwardStep<N> {
        type State = ();

        fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
            let of_output = HostTensor(gradients.consume::<Flex>(&ops.node).to_contiguous());
            for (parent, gradient) in ops.parents.into_iter().zip(self.0(of_output)) {
                if let Some(parent) = parent {
                    gradients.register::<Flex>(parent.id, gradient.0);
                }
            }
        }
    }

    pub fn record<const N: usize>(
        inputs: [Tensor<2>; N],
        forward: impl FnOnce([HostTensor; N]) -> HostTensor,
        backward: impl FnOnce([HostTensor; N], HostTensor) -> [HostTensor; N] + Send + 'static,
    ) -> Tensor<2> {
        let inputs = inputs.map(|input| {
            input.autodiff().try_into_primitive::<Autodiff<Flex>>().expect("the tensor is on the CPU")
        });
        let values = inputs.each_ref().map(|input| HostTensor(input.primitive().to_contiguous()));
        let output = forward(values.clone());
        let step = BackwardStep(Box::new(move |gradient| backward(values, gradient)));
        let nodes = inputs.each_ref().map(|input| input.node());
        Tensor::from_primitive::<Autodiff<Flex>>(
            step.prepare::<NoCheckpointing>(nodes).compute_bound().stateless(output.0),
        )
    }
}
