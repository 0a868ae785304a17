//! Whether all of a group's work-items are certain to take the same way through an entry's barriers.

use std::collections::HashSet;

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Function, Inst, Module, Value};

use super::graph::Graph;
use crate::builtins::Builtin;
use crate::call_graph::CallGraph;
use crate::targets::hidden_params;

/// Whether no branch that depends on the work-item decides if, or how often, one of `blocks` runs.
pub fn all_reach_together(module: &Module, entry: Function, blocks: &[Block]) -> bool {
    let graph = Graph::of(entry, |_| true);
    let joins = graph.post_dominators();
    let mut reached = CallGraph::of(module).reached_from(entry).into_iter().flat_map(Function::insts);
    // Without atomics, a word that two work-items read between the same barriers cannot change.
    let memory_is_still = !reached.any(|inst| inst.ordering().is_some() || inst.is_volatile());
    let differs = |inst: &Inst| match inst.opcode() {
        LLVMAlloca | LLVMAtomicRMW | LLVMAtomicCmpXchg => true,
        LLVMLoad => !memory_is_still,
        LLVMCall => inst.called_function().is_none_or(|callee| {
            let builtin = Builtin::of(callee);
            !callee.is_intrinsic() && matches!(builtin, None | Some(Builtin::ThreadIndex(_)))
        }),
        _ => false,
    };
    let mut waiting: Vec<Value> = entry.insts().into_iter().filter(differs).map(|inst| *inst).collect();
    waiting.extend(hidden_params::of(entry, 1));

    let (mut varying, mut parted) = (HashSet::new(), HashSet::new());
    while let Some(value) = waiting.pop() {
        if !varying.insert(value) {
            continue;
        }
        waiting.extend(value.users());
        let branch = value.as_inst().filter(|inst| inst.is(LLVMBr) || inst.is(LLVMSwitch));
        let Some(&from) = branch.and_then(|branch| graph.numbers.get(&branch.block())) else { continue };
        if joins_others_first(&graph, from, joins[from], blocks) {
            return false;
        }
        let (mut ahead, mut seen) = (graph.successors[from].clone(), HashSet::new());
        while let Some(next) = ahead.pop() {
            let block = graph.blocks[next];
            if Some(next) == joins[from] {
                waiting.extend(block.phis().into_iter().map(|phi| *phi));
            } else if seen.insert(next) {
                ahead.extend(&graph.successors[next]);
                if parted.insert(block) {
                    waiting.extend(block.insts().into_iter().filter(|inst| !inst.ty().is_void()).map(|inst| *inst));
                }
            }
        }
    }
    !blocks.iter().any(|block| parted.contains(block))
}

/// Whether the ways from the branch at `from`, which follows a barrier, meet one that did not pass that barrier no
/// later than they meet each other. PoCL 3.1 then sends all work-items the way of the first.
fn joins_others_first(graph: &Graph, from: usize, join: Option<usize>, barriers: &[Block]) -> bool {
    let ends = || (0..graph.blocks.len()).filter(|&block| graph.successors[block].is_empty()).collect();
    let joins: Vec<_> = join.map_or_else(ends, |join| vec![join]);
    let mut passed =
        barriers.iter().filter_map(|block| graph.numbers.get(block)).filter(|&&it| graph.dominates(it, from));
    passed.any(|&barrier| joins.iter().any(|&join| !graph.dominates(barrier, join)))
}
