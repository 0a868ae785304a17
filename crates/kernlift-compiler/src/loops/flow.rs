//! A function's outer loops, and the ways into and out of them.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use kernlift_llvm::Opcode::LLVMRet;
use kernlift_llvm::{Block, Function, Inst};
use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::call_graph::cycles;

pub type Blocks = IndexSet<Block>;

/// In the order in which they run.
pub fn outer_loops(function: Function) -> Vec<Blocks> {
    let (blocks, graph) = graph_of(function);
    let in_order = |part: Vec<NodeIndex>| BTreeSet::from_iter(part).into_iter().map(|at| blocks[at.index()]).collect();
    let mut loops: Vec<Blocks> = cycles(&graph).map(in_order).collect();
    loops.retain(|blocks| !leads_only_to_faults(blocks[0]));
    loops.reverse();
    loops
}

pub fn has_constant_bound(blocks: &Blocks) -> bool {
    let bound = |(test, _): &(Inst, Block)| test.condition()?.as_inst()?.operands().last()?.as_int();
    exits(blocks).iter().any(|exit| bound(exit).is_some())
}

pub fn leads_only_to_faults(block: Block) -> bool {
    let (mut reached, mut next) = (Blocks::from([block]), 0);
    while let Some(&block) = reached.get_index(next) {
        if block.terminator().is(LLVMRet) {
            return false;
        }
        reached.extend(block.successors());
        next += 1;
    }
    true
}

/// Each branch that leaves `blocks` other than for a fault, and where it goes.
pub fn exits(blocks: &Blocks) -> Vec<(Inst, Block)> {
    let edges = blocks.iter().flat_map(|from| from.successors().into_iter().map(|to| (from.terminator(), to)));
    edges.filter(|(_, to)| !blocks.contains(to) && !leads_only_to_faults(*to)).collect()
}

/// The blocks that every path to `block` runs, with `block` itself.
pub fn dominators_of(block: Block) -> Blocks {
    let (blocks, graph) = graph_of(block.function());
    let dominators = dominators::simple_fast(&graph, NodeIndex::new(0));
    let found = blocks.get_index_of(&block).and_then(|at| dominators.dominators(NodeIndex::new(at)));
    found.into_iter().flatten().map(|at| blocks[at.index()]).collect()
}

/// The blocks, and the edges between their positions.
fn graph_of(function: Function) -> (Blocks, DiGraph<(), ()>) {
    let (blocks, mut graph) = (Blocks::from_iter(function.blocks()), DiGraph::new());
    blocks.iter().for_each(|_| _ = graph.add_node(()));
    for (from, block) in blocks.iter().enumerate() {
        let successors = block.successors().into_iter().filter_map(|to| blocks.get_index_of(&to));
        graph.extend_with_edges(successors.map(|to| (from as u32, to as u32)));
    }
    (blocks, graph)
}
