//! Finding and opening devices.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Arc;
use std::{env, fmt};

use kernlift_bundle::Target;

use crate::drivers::{Driver, cpu, cuda, ptx_sim};
use crate::{Error, Result};

/// kernlift compiles for no older GPU, so none is the default.
const OLDEST_GPU: Target = Target::Nvidia(75);

/// Something that runs kernels. Clones are cheap and name the same device.
#[derive(Clone)]
pub struct Device {
    pub(crate) driver: Arc<dyn Driver>,
}

/// What is known of a device without opening it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What [`Device::open`] takes.
    pub name: String,
    /// For people to read.
    pub description: String,
    /// What to compile for, to get the most from the device.
    pub target: Target,
}

impl Device {
    /// Opens `cpu`, `ptx-sim`, `cuda` or `cuda:N`.
    ///
    /// Each opening of `ptx-sim` is a new device with its own memory. Each opening of a GPU has its own stream,
    /// and shares buffers with the others.
    pub fn open(name: &str) -> Result<Self> {
        let driver: Arc<dyn Driver> = match name {
            cpu::NAME => Arc::new(cpu::Cpu::new()),
            ptx_sim::NAME => Arc::new(ptx_sim::Simulator::new()),
            "cuda" => Arc::new(cuda::Gpu::open(0)?),
            _ => {
                let ordinal = name.strip_prefix("cuda:").and_then(|ordinal| ordinal.parse().ok());
                Arc::new(cuda::Gpu::open(ordinal.ok_or_else(|| Error::UnknownDevice(name.into()))?)?)
            }
        };
        Ok(Self { driver })
    }

    /// Opens the device that [`Device::default_name`] names.
    pub fn open_default() -> Result<Self> {
        Self::open(&Self::default_name())
    }

    /// The value of `KERNLIFT_DEVICE`, else the first GPU that kernlift supports, else `cpu`.
    pub fn default_name() -> String {
        match env::var_os("KERNLIFT_DEVICE").filter(|name| !name.is_empty()) {
            Some(name) => name.to_string_lossy().trim().into(),
            None => {
                cuda::list().into_iter().find(|gpu| gpu.target >= OLDEST_GPU).map_or(cpu::NAME.into(), |gpu| gpu.name)
            }
        }
    }

    /// This machine's devices, GPUs first. Opening a GPU that is missing here tells why.
    pub fn list() -> Vec<DeviceInfo> {
        cuda::list().into_iter().chain([cpu::info(), ptx_sim::info()]).collect()
    }

    /// The device's name, description and target.
    pub fn info(&self) -> &DeviceInfo {
        self.driver.info()
    }

    /// The same GPU, working on another library's `CUstream` or `cudaStream_t`. Null is the default stream.
    ///
    /// # Safety
    /// The stream belongs to this GPU's primary context, and outlives the result and all that is made from it.
    pub unsafe fn on_cuda_stream(&self, stream: *mut c_void) -> Result<Self> {
        let driver = self.driver.on_cuda_stream(stream);
        let driver = driver.ok_or_else(|| Error::Usage(format!("{} has no CUDA streams", self.info().name)))?;
        Ok(Self { driver })
    }

    /// How many threads ran each PTX opcode since the last call. Only `ptx-sim` counts.
    pub fn take_opcode_counts(&self) -> Option<BTreeMap<String, u64>> {
        self.driver.take_opcode_counts()
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.info().name).finish()
    }
}
