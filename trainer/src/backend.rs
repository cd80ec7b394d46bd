//! Where tensors are computed.

use burn::tensor::Device;

use crate::error::{Error, Result};

/// A Burn back end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Backend {
    /// The processor, through burn-flex
    #[default]
    Cpu,
    /// A GPU, through Vulkan, Metal or DirectX 12
    Wgpu,
    /// An NVIDIA GPU; needs a build with `--features cuda`
    Cuda,
}

impl Backend {
    /// Opens the back end's default device.
    pub fn device(self) -> Result<Device> {
        let unavailable = |backend, reason: &str| Error::Backend { backend, reason: reason.into() };
        match self {
            Self::Cpu => Ok(Device::flex()),
            #[cfg(feature = "gpu")]
            Self::Wgpu => {
                Device::wgpu_options().init().map_err(|error| unavailable("wgpu", &error.to_string()))
            }
            #[cfg(not(feature = "gpu"))]
            Self::Wgpu => Err(unavailable("wgpu", "build with `--features gpu`")),
            #[cfg(feature = "cuda")]
            Self::Cuda => Ok(Device::cuda(0)),
            #[cfg(not(feature = "cuda"))]
            Self::Cuda => Err(unavailable("cuda", "build with `--features cuda`, or use `--backend wgpu`")),
        }
    }
}
