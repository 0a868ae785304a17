//! A shared object for x86-64, whose entries run several items at once in vector lanes.

mod addresses;
mod builtins;
mod context;
mod entries;
mod fma;
mod gathers;
mod libmvec;
mod masks;
mod narrowing;
mod phases;
mod prepare;
mod quotients;
mod ranges;
mod registers;
mod stopping;
mod widen;
mod width;

use kernlift_bundle::{CpuLevel, EntryKind};
use kernlift_llvm::{FileKind, Linkage, Module, Scheduling, TargetMachine};

use super::{Launch, Platform, entry_function, link};
use crate::builtins::Builtin;
use crate::call_graph::{CallGraph, with_callers};
use crate::explain::MathSource;
use crate::link::HOST_TRIPLE;
use crate::remarks::{self, Remark};
use crate::{Options, Result};
pub use libmvec::path as find_libmvec;
use widen::Widener;

const AFTER_WIDENING: &str = "globaldce,function(mem2reg,early-cse,adce,simplifycfg),always-inline,globaldce,\
    function(sroa,sccp,instcombine<no-verify-fixpoint>,simplifycfg,early-cse<memssa>,jump-threading,\
    correlated-propagation,loop-mssa(loop-rotate,licm),gvn,instcombine<no-verify-fixpoint>,adce,simplifycfg)";

const CACHE_LINE: u64 = 64;

/// The back end may call these, and every process has them.
const FROM_THE_C_LIBRARY: [&str; 3] = ["memcpy", "memmove", "memset"];

pub struct Cpu {
    pub level: CpuLevel,
}

impl Cpu {
    /// `None` if the entry runs one item at a time.
    fn widen(
        &self,
        module: &Module,
        Launch { entry, needs, .. }: &mut Launch,
        graph: &CallGraph,
        widener: &Widener,
        wanted: Option<u32>,
    ) -> Result<Option<ranges::Wide>> {
        needs.lanes = width::choose(module, entry, graph, widener, self.level, wanted)?;
        if needs.lanes == 1 {
            return Ok(None);
        }
        let item = entries::item_function(module, entry);
        let has_phases = needs.barriers && phases::are_possible(module, item);
        needs.barriers &= !has_phases;
        // A launcher gives each stack a group of `needs.lanes`.
        let is_free = wanted.is_none() && !needs.barriers && !width::uses_warps(item, graph);
        let mut for_rows = Vec::new();
        if let Some(thread) = entries::thread_function(module, entry) {
            let widths = width::for_rows(thread, needs.lanes, is_free).into_iter();
            for_rows.extend(widths.map(|lanes| (lanes, widener.widen_entry(thread, lanes))));
        }
        Ok(Some(ranges::Wide { general: widener.widen_entry(item, needs.lanes), for_rows, has_phases }))
    }
}

impl Platform for Cpu {
    fn machine(&self) -> Result<TargetMachine> {
        let cpu = match self.level {
            CpuLevel::Sse => "x86-64-v2",
            CpuLevel::Avx2 => "x86-64-v3",
            _ => "x86-64-v4",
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
        let readers = with_callers((0..3).filter_map(|axis| Builtin::ThreadIndex(axis).used_in(module)));
        let has_coordinates = |launch: &Launch| {
            launch.entry.kind == EntryKind::Kernel && readers.contains(&entry_function(module, launch.entry))
        };
        let coordinates: Vec<_> = entries.iter().map(has_coordinates).collect();
        builtins::lower(module, entries);
        entries.iter().zip(coordinates).for_each(|(launch, has)| entries::add_item_function(module, launch.entry, has));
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
        let maps = entries.iter().filter(|launch| matches!(launch.entry.kind, EntryKind::Map { .. }));
        let maps = maps.map(|launch| entries::item_function(module, launch.entry)).collect();
        let widener = Widener::new(module, self.level, &graph, &may_stop, maps, options.vector_width.is_some());
        let widen = |launch: &mut Launch| self.widen(module, launch, &graph, &widener, options.vector_width);
        let wide = entries.iter_mut().map(widen).collect::<Result<Vec<_>>>()?;
        stopping::return_instead(module, &may_stop);
        libmvec::define_singles(module, self.level);
        let mut pending = Vec::new();
        for (launch, wide) in entries.iter().zip(wide) {
            pending.extend(ranges::define(module, launch, wide.as_ref()));
            let scalars = entries::thread_function(module, launch.entry).into_iter();
            for function in scalars.chain([entries::item_function(module, launch.entry)]) {
                function.set_linkage(Linkage::LLVMInternalLinkage);
            }
        }
        phases::gather_barriers(module, &pending);
        module.verify()?;
        module.run_passes(AFTER_WIDENING, Some(machine))?;
        pending.iter().for_each(|pending| phases::define(module, pending));
        builtins::lower_barriers(module);
        if !pending.is_empty() {
            module.verify()?;
            module.run_passes(AFTER_WIDENING, Some(machine))?;
        }
        match self.level {
            CpuLevel::Avx512 => narrowing::run(module),
            level => masks::run(module, level),
        }
        gathers::define(module);
        quotients::define(module);
        Ok(module.run_passes("always-inline,globaldce", Some(machine))?)
    }

    fn emit(&self, module: Module, machine: &TargetMachine) -> Result<Vec<u8>> {
        let used = module.functions().into_iter().filter(|function| function.is_used()).map(|function| function.name());
        let vendors: Vec<_> = used.filter(|name| name.starts_with(libmvec::SYMBOLS)).collect();
        let library = (!vendors.is_empty()).then(libmvec::path).transpose()?;
        let provided: Vec<_> = vendors.iter().map(String::as_str).chain(FROM_THE_C_LIBRARY).collect();
        // With 16 registers, LLVM would put a group's two halves one after the other, and neither would hide a latency.
        let scheduling = if self.level == CpuLevel::Avx512 { Scheduling::ForRegisters } else { Scheduling::ForLatency };
        link::shared_object_with(
            &machine.emit_scheduled(module, FileKind::Object, scheduling)?,
            &provided,
            library.as_deref(),
        )
    }
}
