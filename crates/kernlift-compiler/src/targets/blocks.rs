//! A function's blocks as a graph.

use std::collections::HashSet;

use indexmap::IndexSet;
use kernlift_llvm::{Block, Function};
use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::call_graph::cycles;

pub struct BlockGraph {
    blocks: IndexSet<Block>,
    graph: DiGraph<(), ()>,
}

impl BlockGraph {
    pub fn of(function: Function) -> Self {
        Self::among(function.blocks().into_iter().collect())
    }

    /// Without the edges to any other block.
    pub fn among(blocks: IndexSet<Block>) -> Self {
        let mut graph = DiGraph::new();
        let nodes: Vec<_> = blocks.iter().map(|_| graph.add_node(())).collect();
        for (from, block) in blocks.iter().enumerate() {
            for to in block.successors().iter().filter_map(|to| blocks.get_index_of(to)) {
                graph.add_edge(nodes[from], nodes[to], ());
            }
        }
        Self { blocks, graph }
    }

    /// The blocks of each outermost loop.
    pub fn cycles(&self) -> Vec<HashSet<Block>> {
        cycles(&self.graph).map(|cycle| cycle.into_iter().map(|node| self.blocks[node.index()]).collect()).collect()
    }

    /// Each loop's header, with the source of each edge that goes back to it, where there are several.
    pub fn loops_with_several_latches(&self) -> Vec<(Block, Vec<Block>)> {
        let tree = dominators::simple_fast(&self.graph, NodeIndex::new(0));
        let preceding = |node| self.graph.neighbors_directed(node, petgraph::Incoming);
        let latches = |header| {
            let is_inside =
                |&node: &NodeIndex| tree.dominators(node).is_some_and(|mut above| above.any(|at| at == header));
            preceding(header).filter(is_inside).map(|node| self.blocks[node.index()]).collect::<Vec<_>>()
        };
        let candidates = self.graph.node_indices().filter(|&node| preceding(node).count() > 2);
        candidates
            .map(|node| (self.blocks[node.index()], latches(node)))
            .filter(|(_, latches)| latches.len() > 1)
            .collect()
    }
}
