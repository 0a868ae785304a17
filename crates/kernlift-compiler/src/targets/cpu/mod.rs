//! A shared object for x86-64, whose entries run several items at once in vector lanes.

mod builtins;
mod context;
mod entries;
mod link;
mod stopping;
mod waiting;
mod widen;
mod width;

use kernlift_bundle::CpuLevel;
use kernlift_llvm::{Builder, FileKind, Linkage, Module, TargetMachine};

use super::call_graph::CallGraph;
use super::{Launch, Platform};
use crate::{Options, Result, support};
use widen::Widener;

/// Simplifies without unrolling loops partly or copying them for their conditions, which lanes would pay for twice.
const BEFORE_WIDENING: &str = "thinlto-pre-link<O2>,cgscc(argpromotion),\
    function(sroa,instcombine<no-verify-fixpoint>,simplifycfg<hoist-common-insts;sink-common-insts>),globaldce";

/// A call between wide functions spills every vector register, so far more is inlined than LLVM's usual 225.
const INLINE_THRESHOLD: i32 = 1500;

const AFTER_WIDENING: &str = "globaldce,function(mem2reg,early-cse,adce,simplifycfg),always-inline,globaldce,\
    function(sroa,sccp,instcombine<no-verify-fixpoint>,simplifycfg,early-cse<memssa>,jump-threading,\
    correlated-propagation,loop-mssa(licm),gvn,instcombine<no-verify-fixpoint>,adce,simplifycfg)";

pub struct Cpu {
    pub level: CpuLevel,
}

impl Platform for Cpu {
    fn machine(&self) -> Result<TargetMachine> {
        let cpu = match self.level {
            CpuLevel::Sse => "x86-64-v2",
            CpuLevel::Avx2 => "x86-64-v3",
            CpuLevel::Avx512 => "x86-64-v4",
        };
        Ok(TargetMachine::new("x86_64-unknown-linux-gnu", cpu, "")?)
    }

    /// x86 has no instruction for these functions, and glibc's are slower than ours in lanes, so every mode is
    /// the software.
    fn bind_math(&self, _: &Module, _: &Options) -> Result<()> {
        Ok(())
    }

    fn lower(&self, module: &Module, entries: &mut [Launch], _: &Options) -> Result<()> {
        if self.level == CpuLevel::Sse {
            emulate_fma(module)?;
        }
        builtins::lower(module, entries);
        entries.iter().for_each(|launch| entries::add_item_function(module, launch.entry));
        Ok(())
    }

    fn optimise(
        &self,
        module: &mut Module,
        machine: &TargetMachine,
        entries: &mut [Launch],
        options: &Options,
    ) -> Result<()> {
        module.run_passes_inlining(BEFORE_WIDENING, Some(machine), Some(INLINE_THRESHOLD))?;
        module.run_passes(widen::PREPARATION, Some(machine))?;

        let graph = CallGraph::of(module);
        let may_stop = stopping::functions_that_may_stop(module, &graph);
        let widener = Widener::new(module, self.level, &graph, &may_stop);
        let mut wide = Vec::new();
        for launch in entries.iter_mut() {
            let item = entries::item_function(module, launch.entry);
            let lanes = width::choose(module, launch.entry, &graph, &widener, self.level, options.vector_width)?;
            launch.needs.lanes = lanes;
            wide.push((lanes > 1).then(|| widener.widen_entry(item, lanes)));
        }
        stopping::return_instead(module, &may_stop);
        builtins::lower_barriers(module);
        for (launch, wide) in entries.iter().zip(wide) {
            entries::item_function(module, launch.entry).set_linkage(Linkage::LLVMInternalLinkage);
            entries::add_exports(module, launch, wide);
        }
        module.verify()?;
        Ok(module.run_passes(AFTER_WIDENING, Some(machine))?)
    }

    fn emit(&self, module: Module, machine: &TargetMachine) -> Result<Vec<u8>> {
        link::shared_object(&machine.emit(module, FileKind::Object)?)
    }
}

/// Without the instruction, the back end would call the C library for each lane.
fn emulate_fma(module: &Module) -> Result<()> {
    let context = module.context();
    for intrinsic in module.functions().into_iter().filter(|function| function.name().starts_with("llvm.fma.")) {
        let ty = intrinsic.signature().result().scalar();
        let name = if ty == context.double() { "soft_fma" } else { "soft_fmaf" };
        if ty != context.double() && ty != context.float() {
            continue;
        }
        let routine = module.declare(&format!("{}{name}", support::PREFIX), ty.function(&[ty; 3]));
        for call in intrinsic.calls() {
            let builder = Builder::before(call);
            let result = match call.ty().kind() {
                kernlift_llvm::TypeKind::Vector(_, length) => (0..length).fold(call.ty().poison(), |result, lane| {
                    let lane = context.int(32).const_int(lane.into());
                    let args: Vec<_> = call.args().into_iter().map(|arg| builder.extract_element(arg, lane)).collect();
                    builder.insert_element(result, builder.call(routine, &args).value(), lane)
                }),
                _ => builder.call(routine, &call.args()).value(),
            };
            call.replace_with(result);
        }
    }
    support::link(module)
}
