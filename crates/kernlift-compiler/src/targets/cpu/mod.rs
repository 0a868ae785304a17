//! A shared object for x86-64, whose entries run several items at once in vector lanes.

mod builtins;
mod context;
mod entries;
mod fma;
mod libmvec;
mod prepare;
mod stopping;
mod widen;
mod width;

use kernlift_bundle::CpuLevel;
use kernlift_llvm::{FileKind, Linkage, Module, TargetMachine};

use super::{Launch, Platform, link};
use crate::call_graph::CallGraph;
use crate::explain::MathSource;
use crate::link::HOST_TRIPLE;
use crate::remarks::{self, Remark};
use crate::{Options, Result};
use widen::Widener;

const AFTER_WIDENING: &str = "globaldce,function(mem2reg,early-cse,adce,simplifycfg),always-inline,globaldce,\
    function(sroa,sccp,instcombine<no-verify-fixpoint>,simplifycfg,early-cse<memssa>,jump-threading,\
    correlated-propagation,loop-mssa(licm),gvn,instcombine<no-verify-fixpoint>,adce,simplifycfg)";

/// The back end may call these, and every process has them.
const FROM_THE_C_LIBRARY: [&str; 3] = ["memcpy", "memmove", "memset"];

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
        Ok(TargetMachine::new(HOST_TRIPLE, cpu, "")?)
    }

    /// x86 has no approximate instruction for these functions.
    fn bind_math(&self, module: &Module, options: &Options) -> Result<()> {
        for name in ["fma", "fmaf"].into_iter().filter(|_| self.level == CpuLevel::Sse) {
            remarks::record(None, || Remark::Math { name: name.into(), source: MathSource::Software });
        }
        libmvec::bind(module, &options.math)
    }

    fn sharing(&self) -> super::Sharing {
        super::Sharing::RangePerBlock
    }

    fn lower(&self, module: &Module, entries: &mut [Launch]) -> Result<()> {
        if self.level == CpuLevel::Sse {
            fma::emulate(module)?;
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
        prepare::run(module, machine)?;
        let graph = CallGraph::of(module);
        let may_stop = stopping::functions_that_may_stop(module);
        let widener = Widener::new(module, self.level, &graph, &may_stop, options.vector_width.is_some());
        let mut wide = Vec::new();
        for launch in entries.iter_mut() {
            let item = entries::item_function(module, launch.entry);
            let lanes = width::choose(module, launch.entry, &graph, &widener, self.level, options.vector_width)?;
            launch.needs.lanes = lanes;
            wide.push((lanes > 1).then(|| widener.widen_entry(item, lanes)));
        }
        stopping::return_instead(module, &may_stop);
        builtins::lower_barriers(module);
        libmvec::define_singles(module, self.level);
        for (launch, wide) in entries.iter().zip(wide) {
            entries::item_function(module, launch.entry).set_linkage(Linkage::LLVMInternalLinkage);
            entries::add_exports(module, launch, wide);
        }
        module.verify()?;
        Ok(module.run_passes(AFTER_WIDENING, Some(machine))?)
    }

    fn emit(&self, module: Module, machine: &TargetMachine) -> Result<Vec<u8>> {
        let used = module.functions().into_iter().filter(|function| function.is_used()).map(|function| function.name());
        let vendors: Vec<_> = used.filter(|name| name.starts_with(libmvec::SYMBOLS)).collect();
        let library = (!vendors.is_empty()).then(libmvec::path).transpose()?;
        let provided: Vec<_> = vendors.iter().map(String::as_str).chain(FROM_THE_C_LIBRARY).collect();
        link::shared_object_with(&machine.emit(module, FileKind::Object)?, &provided, library.as_deref())
    }
}
