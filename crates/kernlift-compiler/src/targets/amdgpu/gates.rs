//! Lets the lanes of a wave wait for each other. A wave leaves a loop only when all its lanes do, so a lane that has won a
//! lock would never get to release it.
//!
//! This finds the *gates* at which a lane must let the others run, and `rounds` builds them. Runs after `stopping`, so
//! that a lane that ends is seen to, and after all that would thread jumps.

use std::collections::HashMap;

use indexmap::IndexSet;
use kernlift_bundle::Entry;
use kernlift_llvm::{Builder, Function, Inst, Module, Opcode, Place};

use super::builtins::ONLY_HIDDEN_MEMORY;
use super::rounds::{self, Gate};
use crate::builtins::Builtin;
use crate::call_graph::{CallGraph, with_callers};
use crate::passes::FAULT_PREFIX;
use crate::remarks::{self, Remark};
use crate::targets::waiting::{self, NEXT_ITEM};
use crate::targets::{Launch, entry_function};
use crate::{Error, Result};

/// Inlining makes a kernel no larger than this, in instructions, if its lanes can take turns instead.
const MOST_INLINED: usize = 50_000;

/// `call` runs one item of a map.
pub fn mark_item(module: &Module, call: Inst) {
    let marker = module.declare(NEXT_ITEM, module.context().void().function(&[]));
    marker.attributes().set(&["noduplicate", "nounwind", "willreturn"]);
    marker.attributes().add(Place::Function, module.context().attribute("memory", ONLY_HIDDEN_MEMORY));
    Builder::before(call.next().expect("a call ends no block")).call(marker, &[]);
}

pub fn run(module: &Module, entries: &[Launch]) -> Result<()> {
    for Launch { entry, .. } in entries {
        let gates = gates_of(module, entry)?;
        rounds::run(module, entry_function(module, entry), &gates)?;
    }
    for recorder in module.definitions().into_iter().filter(|&function| records_fault(function)) {
        rounds::run(
            module,
            recorder,
            &polls(recorder).filter(|(at, _)| at.function() == recorder).collect::<Vec<_>>(),
        )?;
    }
    module.function(NEXT_ITEM).into_iter().flat_map(Function::calls).for_each(Inst::erase);
    Ok(())
}

/// Such a function releases its lock before it returns, so it has rounds of its own, and its callers need none.
fn records_fault(function: Function) -> bool {
    function.name().starts_with(FAULT_PREFIX)
}

fn polls(function: Function) -> impl Iterator<Item = (Inst, Gate)> {
    waiting::waits(function, records_fault).into_iter().map(|inst| (inst, Gate::Poll))
}

fn meeting(inst: Inst) -> Option<(Inst, Gate)> {
    let builtin = inst.called_function().and_then(Builtin::of).filter(|builtin| builtin.is_convergent())?;
    Some((inst, if builtin == Builtin::Barrier { Gate::Barrier } else { Gate::Warp }))
}

/// Inlines whatever holds one.
fn gates_of(module: &Module, entry: &Entry) -> Result<Vec<(Inst, Gate)>> {
    let kernel = entry_function(module, entry);
    let waits: Vec<_> = polls(kernel).collect();
    if waits.is_empty() {
        return Ok(waits);
    }
    let graph = CallGraph::of(module);
    let reached = graph.reached_from(kernel);
    let meetings: Vec<_> = reached.iter().flat_map(|function| function.insts()).filter_map(meeting).collect();
    let mut holders = with_callers(waits.iter().chain(&meetings).map(|(inst, _)| inst.function()));
    holders.retain(|function| reached.contains(function));
    let is_recursive = holders.iter().any(|&function| graph.is_recursive(function));
    if is_recursive && !meetings.is_empty() {
        return Err(Error::Refused(format!(
            "error: `{}` cannot run on an AMD GPU: its threads meet and may also wait for each other, and one of the two \
             happens inside recursion\n  = help: move the barrier, lock or first use of a static out of the recursion\n",
            entry.name
        )));
    }
    if is_recursive || meetings.is_empty() && inlined_size(kernel, &holders, &mut HashMap::new()) > MOST_INLINED {
        let obstacle = Some("a loop that waits for another thread, in code that cannot be inlined");
        remarks::record(None, || Remark::Lanes { entry: entry.name.clone(), lanes: 1, obstacle });
        let first = kernel.insts().into_iter().find(|inst| !inst.is(Opcode::LLVMAlloca));
        return Ok(Vec::from_iter(first.map(|first| (first, Gate::Turn))));
    }
    for function in holders.into_iter().filter(|&function| function != kernel) {
        function.remove_attributes(Place::Function, &["noinline", "optnone"]);
        function.attributes().set(&["alwaysinline"]);
    }
    module.run_passes("always-inline", None)?;
    let mut gates: Vec<_> = polls(kernel).collect();
    gates.extend(kernel.insts().into_iter().filter_map(meeting));
    Ok(gates)
}

fn inlined_size(function: Function, inlined: &IndexSet<Function>, known: &mut HashMap<Function, usize>) -> usize {
    if let Some(&size) = known.get(&function) {
        return size;
    }
    let callees = function.insts().into_iter().map(|inst| inst.called_function().filter(|it| inlined.contains(it)));
    let size =
        callees.map(|it| it.map_or(1, |callee| inlined_size(callee, inlined, known))).fold(0, usize::saturating_add);
    known.insert(function, size);
    size
}
