//! What makes a function launchable on a platform. Each target has its own [`Annotator`], which a program may replace.

use kernlift_bundle::{Entry, EntryKind, Target};
use kernlift_llvm::{Function, Place};

use crate::targets::{AMD_KERNEL_CONVENTION, OPENCL_ENTRY, OPENCL_MAP};

/// Marks the function that a launch calls. See [`crate::Program::set_annotator`].
pub trait Annotator {
    /// Is called once for each entry and each target, as soon as the target has made that function.
    ///
    /// A GPU's and OpenCL's function must get the marks of [`built_in`], or the target cannot launch it.
    fn annotate(&self, kernel: &mut KernelFunction);
}

/// The LLVM function that a launch calls.
pub struct KernelFunction<'a> {
    pub(crate) function: Function,
    pub(crate) entry: &'a Entry,
    pub(crate) target: Target,
}

impl KernelFunction<'_> {
    /// The entry's path in the source.
    pub fn name(&self) -> &str {
        &self.entry.name
    }

    /// What it is being compiled for.
    pub fn target(&self) -> Target {
        self.target
    }

    /// By LLVM's number for it.
    pub fn set_calling_convention(&mut self, convention: u32) {
        self.function.set_calling_convention(convention);
    }

    /// One of those that LLVM writes in quotes, such as `"nvvm.maxntid"="128"`. The back end judges its value.
    pub fn set_attribute(&mut self, key: &str, value: &str) {
        self.function.attributes().set_string(key, value);
    }

    /// Takes back one of those.
    pub fn remove_attribute(&mut self, key: &str) {
        self.function.attributes().remove_string(Place::Function, key);
    }

    pub(crate) fn is_launchable(&self) -> bool {
        match self.target {
            Target::Cpu(_) => true,
            Target::Nvidia(_) => self.function.calling_convention() == crate::link::KERNEL_CONVENTION,
            Target::Amd { .. } => self.function.calling_convention() == AMD_KERNEL_CONVENTION,
            Target::OpenCl => self.function.attributes().string(OPENCL_ENTRY).is_some(),
            _ => false,
        }
    }
}

/// The annotator that `target` has unless it is replaced.
pub fn built_in(target: Target) -> &'static dyn Annotator {
    match target {
        Target::Cpu(_) => &Cpu,
        Target::Nvidia(_) => &Cuda,
        Target::Amd { .. } => &Amd,
        Target::OpenCl => &OpenCl,
        _ => unreachable!("{target} has no annotator"),
    }
}

/// Has a large frame touch each page of the stack, so that it cannot step over the guard.
struct Cpu;

impl Annotator for Cpu {
    fn annotate(&self, kernel: &mut KernelFunction) {
        kernel.set_attribute("probe-stack", "inline-asm");
    }
}

/// Makes it a `.entry` of PTX.
struct Cuda;

impl Annotator for Cuda {
    fn annotate(&self, kernel: &mut KernelFunction) {
        kernel.set_calling_convention(crate::link::KERNEL_CONVENTION);
    }
}

/// Makes it a kernel whose blocks are all whole, as in HIP.
struct Amd;

impl Annotator for Amd {
    fn annotate(&self, kernel: &mut KernelFunction) {
        kernel.set_calling_convention(AMD_KERNEL_CONVENTION);
        kernel.set_attribute("uniform-work-group-size", "true");
    }
}

/// Makes it a `__kernel`. OpenCL C has no place for other attributes.
struct OpenCl;

impl Annotator for OpenCl {
    fn annotate(&self, kernel: &mut KernelFunction) {
        let is_map = matches!(kernel.entry.kind, EntryKind::Map { .. });
        kernel.set_attribute(OPENCL_ENTRY, if is_map { OPENCL_MAP } else { "" });
    }
}
