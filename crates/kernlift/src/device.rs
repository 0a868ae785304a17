//! Finding and opening devices.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Arc;
use std::{env, fmt};

use kernlift_bundle::Target;

use crate::closures::Launcher;
use crate::drivers::{Driver, cpu, cuda, hip, opencl, ordinal, ptx_sim};
use crate::queue::Queue;
use crate::{Error, Result};

/// kernlift compiles for no older GPU, so none is the default.
const OLDEST_GPU: Target = Target::Nvidia(75);

/// Nor for any other of AMD's, such as those built into its CPUs.
const AMD_GPUS: [u32; 5] = [0x90a, 0x942, 0x1030, 0x1100, 0x1200];

/// Where Open MPI, MPICH, MVAPICH and Slurm number the processes on one machine. Slurm is last, since the processes of an
/// `mpirun` inside a job all inherit one number from it.
const LOCAL_RANKS: [&str; 4] =
    ["OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"];

/// Something that runs kernels. Clones are cheap, and name the same device and the same queue of launches.
///
/// When the last clone and the last of its buffers are dropped, it waits for the launches that are still queued.
///
/// ```
/// use kernlift::Device;
///
/// for info in Device::list() {
///     println!("{}: {}", info.name, info.description);
/// }
/// assert_eq!(Device::open("cpu")?.map(0..3, |i| i * i)?.to_vec()?, [0, 1, 4]);
/// # Ok::<(), kernlift::Error>(())
/// ```
pub struct Device {
    pub(crate) driver: Arc<dyn Driver>,
    pub(crate) launcher: Arc<Launcher>,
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
    /// Opens `cpu`, `ptx-sim`, `cuda[:N]`, `hip[:N]` or `opencl[:N]`.
    ///
    /// Each opening of `ptx-sim` is a new device with its own memory. Each opening of a GPU has its own stream,
    /// and shares buffers with the others.
    pub fn open(name: &str) -> Result<Self> {
        let driver: Arc<dyn Driver> = match name {
            cpu::NAME => Arc::new(cpu::Cpu::new()),
            ptx_sim::NAME => Arc::new(ptx_sim::Simulator::new()),
            _ if let Some(ordinal) = ordinal(name, cuda::NAME) => Arc::new(cuda::Gpu::open(ordinal)?),
            _ if let Some(ordinal) = ordinal(name, hip::NAME) => Arc::new(hip::Hip::open(ordinal)?),
            _ if let Some(ordinal) = ordinal(name, opencl::NAME) => opencl::OpenCl::open(ordinal)?,
            _ => return Err(Error::UnknownDevice(name.into())),
        };
        Ok(Self::over(driver))
    }

    pub(crate) fn over(driver: Arc<dyn Driver>) -> Self {
        Self { driver, launcher: Arc::default() }
    }

    pub(crate) fn queue(&self) -> &Arc<Queue> {
        &self.launcher.queue
    }

    /// Opens the device that [`Device::default_name`] names, for bundles. [`Device::default`] is for closures.
    pub fn open_default() -> Result<Self> {
        Self::open(&Self::default_name())
    }

    /// The value of `KERNLIFT_DEVICE`, else a GPU that kernlift supports, else `cpu`. The GPU is the first, unless
    /// a launcher such as `mpirun` started the process: those on one machine then take its GPUs in turn.
    pub fn default_name() -> String {
        let is_supported = |gpu: &DeviceInfo| match gpu.target {
            Target::Amd { gfx, .. } => AMD_GPUS.contains(&gfx),
            target => OLDEST_GPU.runs_on(target),
        };
        let gpu = || own_gpu(is_supported).map(|gpu| gpu.name);
        Self::named_in_environment().or_else(gpu).unwrap_or(cpu::NAME.into())
    }

    pub(crate) fn named_in_environment() -> Option<String> {
        env::var_os("KERNLIFT_DEVICE").filter(|name| !name.is_empty()).map(|name| name.to_string_lossy().trim().into())
    }

    /// This machine's devices, GPUs first and OpenCL's last. Opening a GPU that is missing here tells why.
    pub fn list() -> Vec<DeviceInfo> {
        gpus_by_vendor().flatten().chain([cpu::info(), ptx_sim::info()]).chain(opencl::list()).collect()
    }

    /// The device's name, description and target.
    // A closure may hold a device, and the compiler must see the call to refuse it.
    #[inline(never)]
    pub fn info(&self) -> &DeviceInfo {
        self.driver.info()
    }

    /// The same GPU, working on another library's `CUstream` or `cudaStream_t`. Null is the default stream.
    /// A closure's launch may not be on the stream until [`Device::wait`] returns.
    ///
    /// # Safety
    /// The stream belongs to this GPU's primary context, and outlives the result and all that is made from it.
    pub unsafe fn on_cuda_stream(&self, stream: *mut c_void) -> Result<Self> {
        let driver = self.driver.on_cuda_stream(stream);
        let driver = driver.ok_or_else(|| Error::Usage(format!("{} has no CUDA streams", self.info().name)))?;
        Ok(Self::over(driver))
    }

    /// How many threads ran each PTX opcode since the last call, once queued launches have ended. Only `ptx-sim` counts.
    pub fn take_opcode_counts(&self) -> Option<BTreeMap<String, u64>> {
        self.queue().drain();
        self.driver.take_opcode_counts()
    }
}

impl Clone for Device {
    // As for `info`.
    #[inline(never)]
    fn clone(&self) -> Self {
        Self { driver: Arc::clone(&self.driver), launcher: Arc::clone(&self.launcher) }
    }
}

/// A vendor's library is loaded only when its turn comes.
fn gpus_by_vendor() -> impl Iterator<Item = Vec<DeviceInfo>> {
    [cuda::list, hip::list].into_iter().map(|list| list())
}

/// This process's, of the first vendor that has any which fit.
pub(crate) fn own_gpu(fits: impl Fn(&DeviceInfo) -> bool) -> Option<DeviceInfo> {
    let rank = LOCAL_RANKS.into_iter().find_map(|name| env::var(name).ok()?.trim().parse().ok()).unwrap_or(0usize);
    gpus_by_vendor().find_map(|mut gpus| {
        gpus.retain(&fits);
        rank.checked_rem(gpus.len()).map(|at| gpus.swap_remove(at))
    })
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.info().name).finish()
    }
}
