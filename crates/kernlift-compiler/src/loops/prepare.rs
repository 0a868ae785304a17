//! Brings an entry's loops and addresses into plain view: iterators and accessors are inlined, locals become values.

use kernlift_llvm::{Function, Inst, Module};

use super::flow;
use crate::call_graph::CallGraph;
use crate::link::Library;
use crate::passes::inlining_requests;
use crate::{Result, support};

/// None of these moves an access out of a loop, or changes how often one runs.
const SIMPLIFY: &str = "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,jump-threading,sroa,early-cse,\
    instcombine<no-verify-fixpoint>,simplifycfg";

/// How many levels of helpers are inlined, and how many instructions one may have, and the entry.
const DEPTH: usize = 12;
const HELPER_SIZE: usize = 300;
const ENTRY_SIZE: usize = 20_000;

pub fn run(module: &Module, entry: Function, library: &Library) -> Result<()> {
    let graph = CallGraph::of(module);
    let is_code = |it: &Function| !it.is_declaration() && !is_runtime(*it, library);
    for function in graph.reached_from(entry).into_iter().filter(is_code) {
        module.run_passes_on(function, SIMPLIFY)?;
    }
    for _ in 0..DEPTH {
        // A wrapper's loop is in what it calls.
        let is_wrapper = flow::outer_loops(entry).is_empty();
        let is_wanted = |call: &Inst| {
            let callee = call.called_function().filter(|it| is_code(it) && it.returns() && !graph.is_recursive(*it));
            callee.is_some_and(|it| is_wrapper || !it.attributes().has("noinline") && it.insts().len() <= HELPER_SIZE)
        };
        let calls: Vec<_> = entry.insts().into_iter().filter(is_wanted).collect();
        if calls.is_empty() || entry.insts().len() > ENTRY_SIZE {
            break;
        }
        calls.into_iter().for_each(inlining_requests::add);
        module.run_passes("always-inline", None)?;
    }
    Ok(module.run_passes_on(entry, &format!("{SIMPLIFY},{SIMPLIFY},loop-simplify"))?)
}

/// Whether it is kernlift's own, as the heap and printing are. Any number of threads may call those at once.
pub fn is_runtime(function: Function, library: &Library) -> bool {
    let name = function.name();
    let is_entry = name.starts_with("kernlift.entry.");
    !is_entry && (name.starts_with("kernlift.") || name.starts_with(support::PREFIX) || library.is_made_up(function))
}
