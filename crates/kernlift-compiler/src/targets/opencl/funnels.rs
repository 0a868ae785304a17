//! Bounds the number of chains of calls. PoCL walks each of them and Mesa inlines each, and formatting alone makes
//! millions. So several calls of one function become jumps to a single call, after which a `switch` leads back.
//! Runs after `meetings`, since a barrier must not be shared like that.

use std::collections::HashSet;

use kernlift_llvm::{Builder, Function, Inst, Module, Place};
use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};

use super::flattening::Reached;
use super::slots::{self, Slot};
use super::{entries, legalise};
use crate::Result;

/// In instructions, with all calls inlined.
const MAX_FLAT_SIZE: f64 = 5e6;

/// Leaves `caller` with one call of `callee`.
struct Funnel {
    caller: Function,
    /// Those that it takes in first, each before its own callees.
    between: Vec<Function>,
    callee: Function,
    /// By how much the flat size falls, at least.
    gain: f64,
}

pub fn run(module: &Module) -> Result<()> {
    // Those that were recursive until now must not vanish in the middle of a funnel.
    module.run_passes("always-inline", None)?;
    for entry in entries(module) {
        while let Some(Funnel { caller, between, callee, .. }) = best(&Reached::of(entry)) {
            for function in between {
                let call = join_calls(caller, function);
                call.attributes().remove(Place::Function, &["noinline"]);
                call.attributes().set(&["alwaysinline"]);
                module.run_passes("always-inline", None)?;
            }
            join_calls(caller, callee);
        }
    }
    legalise::remove_hints(module);
    Ok(module.run_passes("globaldce", None)?)
}

/// The one that gains most for the code that it tangles, if the entry needs one.
fn best(reached: &Reached) -> Option<Funnel> {
    if reached.flat_size() <= MAX_FLAT_SIZE {
        return None;
    }
    let (nodes, chains) = (&reached.0, reached.chains());
    let (mut graph, mut funnels) = (DiGraph::<(), ()>::new(), Vec::new());
    for (at, (&caller, node)) in (0..).zip(nodes) {
        for (&callee, &calls) in &node.callees {
            graph.extend_with_edges(nodes.get_index_of(&callee).map(|to| (at, to as u32)));
            let gain = chains[&caller] * (calls - 1) as f64 * nodes[&callee].flat_size;
            funnels.push(Funnel { caller, between: Vec::new(), callee, gain });
        }
    }
    let tree = dominators::simple_fast(&graph, NodeIndex::new(nodes.len() - 1));
    for (at, (&callee, node)) in nodes.iter().enumerate() {
        let Some(top) = tree.immediate_dominator(NodeIndex::new(at)).map(NodeIndex::index) else { continue };
        let (mut leading, mut between) = (HashSet::from([callee]), Vec::new());
        for (&function, node) in &nodes[at + 1..top] {
            if node.callees.keys().any(|called| leading.contains(called)) {
                leading.insert(function);
                between.insert(0, function);
            }
        }
        let caller = *nodes.get_index(top)?.0;
        funnels.push(Funnel { caller, between, callee, gain: (chains[&callee] - chains[&caller]) * node.flat_size });
    }
    let worth = |funnel: &Funnel| {
        let tangled: usize = funnel.between.iter().chain([&funnel.caller]).map(|function| nodes[function].size).sum();
        funnel.gain / tangled as f64
    };
    // Those that gain little would tangle much between them.
    let useful = funnels.into_iter().filter(|funnel| funnel.gain > reached.flat_size() / 20.0);
    useful.max_by(|first, second| worth(first).total_cmp(&worth(second)))
}

/// Returns the call that is left.
fn join_calls(caller: Function, callee: Function) -> Inst {
    let calls: Vec<_> = caller.insts().into_iter().filter(|inst| inst.called_function() == Some(callee)).collect();
    if let [only] = calls[..] {
        return only;
    }
    slots::hoist_locals(caller);
    let int = caller.signature().context().int(32);
    let place = Slot::new(caller, int, "place.var");
    let args: Vec<_> = callee.params().iter().map(|param| Slot::new(caller, param.ty(), &param.name())).collect();
    let shared = Builder::at_end(caller.add_block(""));
    let joined = shared.call(callee, &args.iter().map(|arg| arg.get(&shared)).collect::<Vec<_>>());

    let mut places = Vec::new();
    for call in calls {
        let builder = Builder::at_end(call.block());
        let after = call.split_block_before();
        place.set(&builder, int.const_int(places.len() as i64));
        args.iter().zip(call.args()).for_each(|(slot, arg)| slot.set(&builder, arg));
        places.push(after);
        builder.jump(joined.block());
        if call.is_used() {
            // A copy, since the next call gives `joined` another value.
            call.replace_uses_with(Builder::before(call).freeze(*joined));
        }
        call.erase();
    }
    let last = places.pop().expect("there are calls");
    shared.switch(place.get(&shared), &places, last);
    slots::demote(caller);
    joined
}
