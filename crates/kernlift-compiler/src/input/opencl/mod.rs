//! OpenCL C, through clang. It is compiled for the host like C, so all its address spaces are one.

mod builtins;
mod portable;
mod printing;

use std::path::Path;

use kernlift_llvm::{Module, Session};

use super::c::{self, Language};
use super::{Extent, ir};
use crate::link::{Role, Unit};
use crate::{Error, Result, Sources};

pub use portable::SHARED_BYTES;

/// What a runtime's compiler would be given. A bare `inline` function gets a body only under GNU's old rules.
pub const FLAGS: [&str; 12] = [
    "-cl-std=CL1.2",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-fgnu89-inline",
    "-Wno-psabi",
    "-Xclang",
    "-finclude-default-header",
    "-Xclang",
    "-cl-ext=-all,+cl_khr_fp64,+cl_khr_byte_addressable_store,+cl_khr_global_int32_base_atomics,\
     +cl_khr_global_int32_extended_atomics,+cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_atomics,\
     +cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics",
    "-D__OPENCL_VERSION__=120",
    "-U__x86_64__",
    "-U__SSE__",
    "-U__SSE2__",
];

/// The file, then the built-ins that it calls.
pub fn compile(session: &Session, path: &Path, sources: &Sources, extent: Extent) -> Result<Vec<Unit>> {
    let origin = path.display().to_string();
    let module = ir::parse(session, &origin, &c::compile(path, Language::OpenCl, sources, extent)?)?;
    printing::restate(&module)
        .map_err(|problem| Error::Input(format!("{origin} cannot run on a device: {problem}")))?;
    portable::restate(&module)?;
    let mut units = builtins::called_by(session, &module)?;
    units.insert(0, Unit::of(&module, origin, Role::File));
    Ok(units)
}

/// clang takes every function of OpenCL C for one at which threads meet. The passes find out which are.
fn forget_convergence(module: &Module) {
    let calls = crate::call_graph::instructions(module).into_iter().filter(|inst| inst.is_call());
    let functions = module.functions().into_iter().filter(|function| !function.is_intrinsic());
    for attributes in calls.map(|call| call.attributes()).chain(functions.map(|function| function.attributes())) {
        attributes.remove(kernlift_llvm::Place::Function, &["convergent"]);
    }
}
