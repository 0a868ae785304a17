//! `--math vendor`, which is libdevice, and `--math approx`. What they lack stays with the software.

use std::env;
use std::path::PathBuf;

use kernlift_llvm::Module;

use crate::explain::MathSource;
use crate::targets::gpu::math::{take_approximations, take_vendors};
use crate::{Error, MathModes, Result};

const LIBDEVICE: &str = "nvvm/libdevice/libdevice.10.bc";

pub fn bind(module: &Module, modes: &MathModes) -> Result<()> {
    take_approximations(module, modes, include_str!("approx.ll"))?;
    take_vendors(module, modes, MathSource::Libdevice, find_libdevice, |name, _| format!("__nv_{name}"))
}

pub fn find_libdevice() -> Result<PathBuf> {
    let programs = ["nvcc", "ptxas"].into_iter().flat_map(which::which_all).flatten();
    let beside = programs.filter_map(|program| Some(program.canonicalize().ok()?.parent()?.parent()?.to_owned()));
    let toolkits = env::var_os("CUDA_HOME").map(PathBuf::from).into_iter().chain(beside);
    toolkits.map(|toolkit| toolkit.join(LIBDEVICE)).find(|library| library.is_file()).ok_or_else(|| {
        Error::Input(format!(
            "`--math vendor` needs NVIDIA's libdevice, and none was found\n  = help: set CUDA_HOME to the folder that \
             holds {LIBDEVICE}, or put its nvcc or ptxas on PATH"
        ))
    })
}
