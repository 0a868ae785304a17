//! The steps that differ by target. A target is one implementation of [`Platform`].

mod amdgpu;
mod blocks;
mod bulk;
mod by_value;
mod cpu;
mod gpu;
mod indices;
mod link;
mod nvptx;
mod opencl;
mod shared_addresses;
mod shared_memory;
mod shares;
mod spaces;
mod waiting;

use std::cell::Cell;

use kernlift_bundle::{Code, CpuLevel, Entry, EntryKind, LaunchNeeds, Target};
use kernlift_llvm::{Builder, Function, Inst, Linkage, Module, Opcode, Place, TargetMachine, Value};

use crate::annotator::{self, Annotator, KernelFunction};
use crate::builtins::Builtin;
use crate::call_graph::{CallGraph, with_callers};
use crate::passes::hidden_params;
use crate::{Error, Options, Program, Result, support};
pub use amdgpu::{KERNEL_CONVENTION as AMD_KERNEL_CONVENTION, find_ocml};
pub use cpu::find_libmvec;
pub use nvptx::find_libdevice;
pub use opencl::{ENTRY as OPENCL_ENTRY, MAP as OPENCL_MAP};
use shares::Sharing;

/// The hooks, in the order in which they are called.
trait Platform {
    fn machine(&self) -> Result<TargetMachine>;

    /// Gives `module` the triple and the data layout that it has until it is lowered.
    fn adopt(&self, module: &Module, machine: &TargetMachine) {
        machine.adopt(module);
    }

    /// Defines those math functions that the options take from elsewhere than [`support`].
    fn bind_math(&self, module: &Module, options: &Options) -> Result<()>;

    fn sharing(&self) -> Sharing {
        Sharing::GridStride
    }

    /// Makes the entries launchable, and implements the built-ins.
    fn lower(&self, module: &Module, entries: &mut [Launch]) -> Result<()>;

    fn optimise(
        &self,
        module: &mut Module,
        machine: &TargetMachine,
        entries: &mut [Launch],
        options: &Options,
    ) -> Result<()>;

    fn emit(&self, module: Module, machine: &TargetMachine) -> Result<Vec<u8>>;
}

/// An entry, and what is known so far of launching it.
struct Launch<'a> {
    entry: &'a Entry,
    needs: LaunchNeeds,
    target: Target,
    annotator: &'a dyn Annotator,
    /// Whether the annotator failed to make its function a kernel.
    is_unmarked: Cell<bool>,
}

impl Launch<'_> {
    /// `function` is what a launch calls.
    fn annotate(&self, function: Function) {
        let mut kernel = KernelFunction { function, entry: self.entry, target: self.target };
        self.annotator.annotate(&mut kernel);
        if !kernel.is_launchable() {
            self.is_unmarked.set(true);
            // The target's remaining steps rely on its marks.
            annotator::built_in(self.target).annotate(&mut kernel);
        }
    }
}

pub fn all() -> impl Iterator<Item = Target> {
    let gpus = nvptx::capabilities().map(Target::Nvidia).chain(amdgpu::targets());
    gpus.chain([Target::OpenCl]).chain(CpuLevel::ALL.map(Target::Cpu))
}

pub fn code(program: &Program, target: Target) -> Result<Code> {
    let platform = platform(target)?;
    let machine = platform.machine()?;
    let (module, needs) = optimised(program, target, &*platform, &machine)?;
    Ok(Code { target, needs, bytes: platform.emit(module, &machine)? })
}

pub fn ir(program: &Program, target: Target) -> Result<String> {
    let platform = platform(target)?;
    Ok(optimised(program, target, &*platform, &platform.machine()?)?.0.to_string())
}

/// Only for the remarks that it makes, like [`bind_math`].
pub fn optimise(program: &Program, target: Target) -> Result<()> {
    let platform = platform(target)?;
    optimised(program, target, &*platform, &platform.machine()?).map(drop)
}

/// `module` need not have passed the check.
pub fn bind_math(module: Module, options: &Options, target: Target) -> Result<()> {
    let platform = platform(target)?;
    platform.adopt(&module, &platform.machine()?);
    platform.bind_math(&module, options)
}

fn platform(target: Target) -> Result<Box<dyn Platform>> {
    Ok(match target {
        Target::Nvidia(capability) => Box::new(nvptx::Nvptx::new(capability)?),
        Target::Amd { gfx, wave } => Box::new(amdgpu::Amdgpu::new(gfx, wave)?),
        Target::Cpu(level) => Box::new(cpu::Cpu { level }),
        Target::OpenCl => Box::new(opencl::OpenCl),
        _ => unreachable!("{target} has no platform"),
    })
}

fn optimised(
    program: &Program,
    target: Target,
    platform: &dyn Platform,
    machine: &TargetMachine,
) -> Result<(Module, Vec<LaunchNeeds>)> {
    let (mut module, options) = (program.module.clone(), &program.options);
    platform.adopt(&module, machine);
    platform.bind_math(&module, options)?;
    support::link(&module)?;
    by_value::run(&module);
    shares::define(&module, platform.sharing());
    // With its shares defined, a loop is a kernel like any other.
    let mut entries = program.manifest.entries.clone();
    entries.iter_mut().filter(|entry| entry.kind == EntryKind::Loop).for_each(|entry| entry.kind = EntryKind::Kernel);
    shared_addresses::run(&module, &entries)?;
    let annotator = program.annotator.as_deref().unwrap_or(annotator::built_in(target));
    let mut entries = launches(&module, &entries, target, annotator);
    platform.lower(&module, &mut entries)?;
    if let Some(Launch { entry, .. }) = entries.iter().find(|launch| launch.is_unmarked.get()) {
        let help = "have it call the one that `annotator::built_in` gives";
        return Err(Error::Input(format!(
            "the annotator did not make `{}` a kernel for {target}\n  = help: {help}",
            entry.name
        )));
    }
    module.verify()?;
    platform.optimise(&mut module, machine, &mut entries, options)?;
    module.verify()?;
    Ok((module, entries.into_iter().map(|launch| launch.needs).collect()))
}

fn launches<'a>(
    module: &Module,
    entries: &'a [Entry],
    target: Target,
    annotator: &'a dyn Annotator,
) -> Vec<Launch<'a>> {
    let graph = CallGraph::of(module);
    let meeting_points = Builtin::all().filter(|builtin| builtin.is_convergent());
    with_callers(meeting_points.filter_map(|builtin| builtin.used_in(module))).into_iter().for_each(share_arguments);
    let barrier = Builtin::Barrier.used_in(module);
    let launch = |entry: &'a Entry| {
        let reached = graph.reached_from(entry_function(module, entry));
        let needs = LaunchNeeds {
            lanes: 1,
            barriers: barrier.is_some_and(|barrier| reached.contains(&barrier)),
            shared_bytes: shared_memory::Plan::of(module, &reached).bytes,
            unbounded_stack: reached.iter().any(|&function| graph.is_recursive(function) || grows_its_frame(function)),
        };
        Launch { entry, needs, target, annotator, is_unmarked: Cell::new(false) }
    };
    entries.iter().map(launch).collect()
}

/// Other threads use the same memory between barriers, which `noalias` would let LLVM move accesses across.
fn share_arguments(function: Function) {
    for place in (0..function.params().len()).map(Place::Param) {
        function.attributes().remove(place, &["noalias"]);
        function.calls().into_iter().for_each(|call| call.attributes().remove(place, &["noalias"]));
    }
}

fn grows_its_frame(function: Function) -> bool {
    function.insts().into_iter().any(is_dynamic_local)
}

fn is_dynamic_local(inst: Inst) -> bool {
    inst.is(Opcode::LLVMAlloca) && (inst.block() != inst.function().entry_block() || !inst.operand(0).is_constant())
}

fn entry_function(module: &Module, entry: &Entry) -> Function {
    module.function(&entry.symbol).expect("each entry is in the module")
}

/// A global of the output, such as [`kernlift_bundle::abi::STATE_GLOBAL`], which a launcher points to memory in `space`.
fn load_launchers_pointer(module: &Module, builder: &Builder, name: &str, space: u32) -> Value {
    let ty = module.context().pointer_in(space);
    let global = module.global(name).unwrap_or_else(|| {
        let global = module.add_variable(name, ty, space);
        global.set_initializer(ty.zero());
        global.set_externally_initialized();
        global
    });
    builder.cast(Opcode::LLVMAddrSpaceCast, *builder.load(ty, *global), module.context().pointer())
}

/// Frees an entry's symbol for the launchable function that will call it, and inline it.
fn take_body(module: &Module, entry: &Entry) -> Function {
    let body = entry_function(module, entry);
    body.set_name(&format!("{}.body", entry.symbol));
    body.set_linkage(Linkage::LLVMInternalLinkage);
    body.attributes().remove(Place::Function, &["noinline", "cold", "optsize", "minsize"]);
    body.attributes().set(&["alwaysinline"]);
    body
}

/// A function that the target adds around `body`, with the attributes that must agree for inlining to be right.
fn add_wrapper(module: &Module, name: &str, signature: kernlift_llvm::Type, body: Function) -> (Function, Builder) {
    let wrapper = module.add_function(name, signature);
    wrapper.attributes().set(&["nounwind"]);
    wrapper.attributes().set_string("no-builtins", "");
    if body.attributes().has("convergent") {
        wrapper.attributes().set(&["convergent"]);
    }
    let builder = Builder::at_end(wrapper.add_block("start"));
    builder.set_location(module.describe_like(wrapper, body));
    (wrapper, builder)
}
