//! OpenCL runtimes that need no GPU.

use std::path::PathBuf;

use crate::{conda_environment, debian_install};

/// When this is set, a sweep has chosen the runtime, and tests of closures keep to that.
pub const SWEEP_VARIABLE: &str = "KERNLIFT_OPENCL_SWEEP";

const LOADER: &str = "ocl-icd-libopencl1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// Debian's, which is 3.1.
    Pocl,
    Pocl7,
    Intel,
    Oclgrind,
    Rusticl,
    Clover,
}

impl Runtime {
    pub const ALL: [Self; 6] = [Self::Pocl, Self::Pocl7, Self::Intel, Self::Oclgrind, Self::Rusticl, Self::Clover];

    pub fn is_mesa(self) -> bool {
        matches!(self, Self::Rusticl | Self::Clover)
    }

    /// Installs it, and returns what the loader finds it by.
    pub fn vendor_file(self) -> PathBuf {
        match self {
            Self::Pocl => debian("pocl-opencl-icd", "/etc/OpenCL/vendors/pocl.icd"),
            Self::Pocl7 => conda("pocl-cpu=7.1", "pocl.icd"),
            Self::Intel => conda("intel-opencl-rt", "intel-ocl-cpu.icd"),
            Self::Oclgrind => debian("oclgrind", "/usr/lib/oclgrind/liboclgrind-rt-icd.so"),
            Self::Rusticl => debian("mesa-opencl-icd", "/etc/OpenCL/vendors/rusticl.icd"),
            Self::Clover => debian("mesa-opencl-icd", "/etc/OpenCL/vendors/mesa.icd"),
        }
    }

    /// Installs it. A process with these variables has it as its only runtime, and caches none of its programs.
    pub fn variables(self) -> Vec<(&'static str, String)> {
        let more: &[_] = match self {
            Self::Pocl | Self::Pocl7 | Self::Intel => &[],
            // It cannot run all that its own optimiser writes.
            Self::Oclgrind => &[("OCLGRIND_LOCAL_MEM_SIZE", "65536"), ("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable")],
            Self::Rusticl => &[("RUSTICL_ENABLE", "llvmpipe")],
            Self::Clover => &[("LP_CL", "1")],
        };
        let file = self.vendor_file().display().to_string();
        let all = [("OCL_ICD_VENDORS", &*file), ("KERNLIFT_OPENCL_CACHE", "")].into_iter().chain(more.iter().copied());
        all.map(|(name, value)| (name, value.to_owned())).collect()
    }
}

fn debian(package: &str, file: &str) -> PathBuf {
    debian_install(&[LOADER, package]);
    file.into()
}

fn conda(package: &str, vendor_file: &str) -> PathBuf {
    debian_install(&[LOADER]);
    conda_environment(package).join("etc/OpenCL/vendors").join(vendor_file)
}
