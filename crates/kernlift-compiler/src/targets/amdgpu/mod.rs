//! Code objects, for AMD's GPUs. `docs/amd.md` gives the design.

mod builtins;
mod gates;
mod layouts;
mod long_blocks;
mod math;
mod pauses;
mod rounds;
mod stack;
mod stopping;

pub use math::find_ocml;

use kernlift_bundle::{EntryKind, Target, Wave};
use kernlift_llvm::{FileKind, Module, TargetMachine};

use super::gpu::{self, entries, variables};
use super::spaces::GLOBAL;
use super::{Launch, Platform, indices, link};
use crate::call_graph::CallGraph;
use crate::{Error, Options, Result};

/// Each processor, with the number by which ocml knows it.
const PROCESSORS: [(u32, u32); 5] = [(0x90a, 9010), (0x942, 9402), (0x1030, 10300), (0x1100, 11000), (0x1200, 12000)];

/// LLVM's `amdgpu_kernel` calling convention.
pub const KERNEL_CONVENTION: u32 = 91;

pub fn targets() -> impl Iterator<Item = Target> {
    PROCESSORS.into_iter().flat_map(|(gfx, _)| {
        let waves = [Wave::Of32, Wave::Of64].into_iter().filter(move |&wave| wave <= Wave::default_of(gfx));
        waves.map(move |wave| Target::Amd { gfx, wave })
    })
}

pub struct Amdgpu {
    gfx: u32,
    wave: Wave,
    isa_version: u32,
}

impl Amdgpu {
    pub fn new(gfx: u32, wave: Wave) -> Result<Self> {
        match PROCESSORS.into_iter().find(|&(known, _)| known == gfx && wave <= Wave::default_of(gfx)) {
            Some((_, isa_version)) => Ok(Self { gfx, wave, isa_version }),
            None => {
                let names: Vec<_> = targets().map(|target| target.to_string()).collect();
                Err(Error::Input(format!("gfx{gfx:x} is not a target; those of AMD are {}", names.join(", "))))
            }
        }
    }
}

impl Platform for Amdgpu {
    fn machine(&self) -> Result<TargetMachine> {
        let wave = if self.wave == Wave::Of32 { "+wavefrontsize32" } else { "+wavefrontsize64" };
        Ok(TargetMachine::new("amdgcn-amd-amdhsa", &format!("gfx{:x}", self.gfx), wave)?)
    }

    /// The host's layout stays until `layouts` has run.
    fn adopt(&self, module: &Module, _: &TargetMachine) {
        module.set_target("amdgcn-amd-amdhsa", &module.layout_text());
    }

    fn bind_math(&self, module: &Module, options: &Options) -> Result<()> {
        math::bind(module, &options.math, self.isa_version)
    }

    fn lower(&self, module: &Module, entries: &mut [Launch]) -> Result<()> {
        let bodies = entries::add(module, entries, GLOBAL);
        gpu::item_loop::add_all(module, entries, gpu::item_loop::Entrances::One);
        for (Launch { entry, .. }, body) in entries.iter().zip(bodies) {
            if entry.kind != EntryKind::Kernel {
                body.calls().into_iter().for_each(|call| gates::mark_item(module, call));
            }
        }
        variables::place_all(module);
        layouts::run(module, &self.machine()?);
        stack::run(module);
        builtins::lower(module)
    }

    fn optimise(
        &self,
        module: &mut Module,
        machine: &TargetMachine,
        entries: &mut [Launch],
        _: &Options,
    ) -> Result<()> {
        gpu::optimise(module, machine)?;
        stopping::run(module)?;
        gates::run(module, entries)?;
        builtins::lower_meetings(module)?;
        // The back end takes any other function for a reason to give the kernel a dynamic stack.
        let graph = CallGraph::of(module);
        for function in module.definitions().into_iter().filter(|&function| !graph.is_recursive(function)) {
            function.attributes().set(&["norecurse"]);
        }
        // Only now that no call is opaque can LLVM see which of the runtime's inputs a kernel does without.
        module.run_passes("always-inline,globaldce,function(early-cse),amdgpu-attributor", Some(machine))?;
        indices::shield(module);
        long_blocks::run(module);
        Ok(())
    }

    fn emit(&self, module: Module, machine: &TargetMachine) -> Result<Vec<u8>> {
        let target = Target::Amd { gfx: self.gfx, wave: self.wave };
        let kernels = module.definitions().into_iter().filter(|it| it.calling_convention() == KERNEL_CONVENTION);
        let kernels: Vec<_> = kernels.map(|kernel| kernel.name()).collect();
        let code = machine
            .emit(module, FileKind::Object)
            .map_err(|error| over_limit(&error.0, target).unwrap_or(error.into()))?;
        // The back end drops a function that it finds unfit for the processor, without a word.
        link::require_definitions(&code, &kernels)?;
        link::shared_object(&code, &[])
    }
}

/// Only the back end knows these sizes. It says `local memory (70000) exceeds limit (65536) in function 'name'`.
fn over_limit(message: &str, target: Target) -> Option<Error> {
    let limits = [
        ("local memory (", "shared memory", "use less in each block"),
        ("stack frame size (", "stack", "keep large arrays in a buffer or on the heap"),
    ];
    limits.into_iter().find_map(|(start, what, help)| {
        let (bytes, rest) = message.split_once(start)?.1.split_once(") exceeds limit (")?;
        let (limit, name) = (rest.split_once(')')?.0, rest.split('\'').nth(1)?);
        Some(Error::Refused(format!(
            "error: `{}` cannot run on {target}: it needs {bytes} bytes of {what}, over the limit of {limit}\n  \
             = help: {help}\n",
            crate::names::SourcePath::of(name).seen_from(None)
        )))
    })
}
