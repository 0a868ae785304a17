//! `--math vendor`, which is ocml, and `--math approx`.

use std::env;
use std::path::PathBuf;

use kernlift_llvm::{Module, Type};

use crate::explain::MathSource;
use crate::passes::link_text;
use crate::targets::gpu::math::{take_approximations, take_vendors};
use crate::{Error, MathModes, Result};

/// ocml leaves these for its user to define.
const SETTINGS: [(&str, bool); 4] =
    [("correctly_rounded_sqrt32", true), ("daz_opt", false), ("finite_only_opt", false), ("unsafe_math_opt", false)];

pub fn bind(module: &Module, modes: &MathModes, isa_version: u32) -> Result<()> {
    take_approximations(module, modes, include_str!("approx.ll"))?;
    take_vendors(module, modes, MathSource::Ocml, find_ocml, symbol)?;
    let settings =
        SETTINGS.map(|(name, is_on)| format!("@__oclc_{name} = addrspace(4) constant i8 {}\n", u8::from(is_on)));
    link_text(module, &format!("{}@__oclc_ISA_version = addrspace(4) constant i32 {isa_version}", settings.concat()))
}

/// The name alone does not tell the type: `erf` takes a double.
fn symbol(name: &str, signature: Type) -> String {
    match name.strip_suffix('f').filter(|_| signature.params().contains(&signature.context().float())) {
        Some(stem) => format!("__ocml_{stem}_f32"),
        None => format!("__ocml_{name}_f64"),
    }
}

pub fn find_ocml() -> Result<PathBuf> {
    let named = ["ROCM_PATH", "CONDA_PREFIX"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let roots = named.chain(["/opt/rocm", "/usr/lib/x86_64-linux-gnu"].map(PathBuf::from));
    let folders = roots.flat_map(|root| ["amdgcn/bitcode", "lib/amdgcn/bitcode"].map(|inside| root.join(inside)));
    let folders = env::var_os("HIP_DEVICE_LIB_PATH").map(PathBuf::from).into_iter().chain(folders);
    folders.map(|folder| folder.join("ocml.bc")).find(|library| library.is_file()).ok_or_else(|| {
        Error::Input(
            "`--math vendor` needs AMD's ocml, and none was found\n  = help: install rocm-device-libs, and set \
             HIP_DEVICE_LIB_PATH to the folder that holds ocml.bc"
                .into(),
        )
    })
}
