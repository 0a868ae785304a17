//! OpenCL runtimes that need no GPU.

use std::path::PathBuf;
use std::process::Command;

use crate::{debian_install, install_once, run};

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

    /// Installs it. A process with these variables has it as its only runtime, and caches none of its programs.
    pub fn variables(self) -> Vec<(&'static str, String)> {
        let (library, more): (_, &[_]) = match self {
            Self::Pocl => (debian("pocl-opencl-icd", "/etc/OpenCL/vendors/pocl.icd"), &[]),
            Self::Pocl7 => (conda("pocl-cpu=7.1", "pocl.icd"), &[]),
            Self::Intel => (conda("intel-opencl-rt", "intel-ocl-cpu.icd"), &[]),
            // It cannot run all that its own optimiser writes.
            Self::Oclgrind => (
                debian("oclgrind", "/usr/lib/oclgrind/liboclgrind-rt-icd.so"),
                &[("OCLGRIND_LOCAL_MEM_SIZE", "65536"), ("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable")],
            ),
            Self::Rusticl => {
                (debian("mesa-opencl-icd", "/etc/OpenCL/vendors/rusticl.icd"), &[("RUSTICL_ENABLE", "llvmpipe")])
            }
            Self::Clover => (debian("mesa-opencl-icd", "/etc/OpenCL/vendors/mesa.icd"), &[("LP_CL", "1")]),
        };
        let library = library.to_string_lossy();
        let all =
            [("OCL_ICD_VENDORS", &*library), ("KERNLIFT_OPENCL_CACHE", "")].into_iter().chain(more.iter().copied());
        all.map(|(name, value)| (name, value.to_owned())).collect()
    }
}

fn debian(package: &str, file: &str) -> PathBuf {
    debian_install(&[LOADER, package]);
    file.into()
}

/// conda writes a package's own folder into its files, so what `install_once` renames is only a mark.
fn conda(package: &str, vendor_file: &str) -> PathBuf {
    debian_install(&[LOADER]);
    let name = package.replace('=', "-");
    let prefix = crate::tools_folder().join(&name);
    install_once(&format!("{name}.installed"), |mark| {
        run(Command::new("micromamba")
            .args(["create", "-q", "-y", "-c", "conda-forge", "-p"])
            .arg(&prefix)
            .arg(package));
        std::fs::create_dir(mark).expect("the tools folder is writable");
    });
    prefix.join("etc/OpenCL/vendors").join(vendor_file)
}
