//! AMD's compiler, libraries and headers.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{conda_install, debian_install, run};

/// Debian's, of HIP 5.2. It brings HIP's headers, ocml and LLVM 15's tools too.
pub fn hipcc() -> Command {
    debian_install(&["hipcc", "libamdhip64-dev"]);
    let mut hipcc = Command::new("hipcc");
    // Otherwise it asks the machine for its GPUs.
    hipcc.env("HIP_PLATFORM", "amd");
    hipcc
}

/// What LLVM's own reader shows of a code object for these `flags`.
pub fn readelf(flags: &[&str], file: &Path) -> String {
    hipcc();
    run(Command::new("llvm-readelf-15").args(flags).arg(file))
}

/// A prefix with ocml 6.4 and HIP 6.3's `lib/libamdhip64.so.6`, without what that needs to load.
pub fn rocm() -> PathBuf {
    conda_install("rocm-6", &["rocm-device-libs=6.4.3", "hip-runtime-amd=6.3.3"])
}

/// Builds the stand-in for HIP's runtime into `folder`. A child process with that folder as its `LD_LIBRARY_PATH` has
/// a `hip` device. `hip_stand_in.c` says what it pretends.
pub fn hip_stand_in(folder: &Path) {
    hipcc();
    fs::write(folder.join("hip_stand_in.c"), include_str!("hip_stand_in.c")).expect("the folder is writable");
    let flags = "-shared -fPIC -Werror=implicit-function-declaration hip_stand_in.c -o libamdhip64.so.7";
    run(Command::new("cc").current_dir(folder).args(flags.split(' ')));
}
