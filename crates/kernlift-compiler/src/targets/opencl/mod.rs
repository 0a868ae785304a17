//! OpenCL C 1.2. The steps here take from the optimised module what that language lacks, and `write` spells the rest.
//! `docs/opencl.md` gives the design.

mod builtins;
mod flattening;
mod funnels;
mod graph;
mod inlining;
mod legalise;
mod meetings;
mod recursion;
mod slots;
mod stack;
mod stopping;
mod uniformity;
mod untangling;
mod write;

use kernlift_llvm::{Function, Module, TargetMachine};

use super::{Launch, Platform};
use crate::{Options, Result};

/// The attribute of an entry's function. Its value is [`MAP`], or empty.
pub const ENTRY: &str = "kernlift-entry";
pub const MAP: &str = "map";

/// A third of LLVM's own. The runtime's compiler inlines again, and the reader wants to see the source's functions.
const INLINING: i32 = 75;

pub struct OpenCl;

impl Platform for OpenCl {
    /// Only for a GPU's data layout, with 64-bit pointers, and for its lack of a C library.
    fn machine(&self) -> Result<TargetMachine> {
        Ok(TargetMachine::new("nvptx64-nvidia-cuda", "sm_75", "")?)
    }

    /// OpenCL's own functions differ between runtimes, so every mode takes the software.
    fn bind_math(&self, _: &Module, _: &Options) -> Result<()> {
        Ok(())
    }

    fn lower(&self, module: &Module, entries: &mut [Launch]) -> Result<()> {
        module.strip_debug_info();
        builtins::lower(module, entries);
        Ok(())
    }

    fn optimise(&self, module: &mut Module, _: &TargetMachine, _: &mut [Launch], _: &Options) -> Result<()> {
        module.run_passes_inlining("default<O2>", None, Some(INLINING))?;
        legalise::remove_hints(module);
        stopping::run(module)?;
        stack::run(module)?;
        meetings::run(module)?;
        funnels::run(module)?;
        untangling::run(module)?;
        legalise::run(module)
    }

    fn emit(&self, module: Module, _: &TargetMachine) -> Result<Vec<u8>> {
        Ok(write::source(&module)?.into_bytes())
    }
}

fn is_entry(function: Function) -> bool {
    function.attributes().string(ENTRY).is_some()
}

fn entries(module: &Module) -> Vec<Function> {
    module.definitions().into_iter().filter(|&function| is_entry(function)).collect()
}
