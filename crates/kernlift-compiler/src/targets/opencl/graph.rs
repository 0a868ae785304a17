//! A function's blocks in reverse post-order, by number, and which of them every path must pass.

use std::collections::HashMap;

use kernlift_llvm::{Block, Function};
use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Reversed, Walker};

pub struct Graph {
    pub blocks: Vec<Block>,
    pub numbers: HashMap<Block, usize>,
    /// Without repeats, like the predecessors.
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
    /// The nearest block that lies on every path to each. The first block has itself.
    pub dominators: Vec<usize>,
}

fn edges(successors: &[Vec<usize>]) -> DiGraph<(), ()> {
    let mut graph = DiGraph::new();
    successors.iter().for_each(|_| _ = graph.add_node(()));
    for (from, all) in successors.iter().enumerate() {
        graph.extend_with_edges(all.iter().map(|&to| (from as u32, to as u32)));
    }
    graph
}

fn numbered(blocks: &[Block]) -> (HashMap<Block, usize>, Vec<Vec<usize>>) {
    let numbers: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
    let successors = |block: &Block| {
        let mut all: Vec<_> = block.successors().iter().filter_map(|next| numbers.get(next).copied()).collect();
        all.sort_unstable();
        all.dedup();
        all
    };
    let successors = blocks.iter().map(successors).collect();
    (numbers, successors)
}

impl Graph {
    /// Of the entry block and those that `is_wanted`.
    pub fn of(function: Function, is_wanted: impl Fn(Block) -> bool) -> Self {
        let mut listed = function.blocks();
        listed.retain(|&block| block == function.entry_block() || is_wanted(block));
        let (unordered, first) = (edges(&numbered(&listed).1), NodeIndex::new(0));
        let post_order = DfsPostOrder::new(&unordered, first).iter(&unordered);
        let mut blocks: Vec<_> = post_order.map(|node| listed[node.index()]).collect();
        blocks.reverse();

        let (numbers, successors) = numbered(&blocks);
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (from, all) in successors.iter().enumerate() {
            all.iter().for_each(|&to| predecessors[to].push(from));
        }
        let graph = edges(&successors);
        let tree = dominators::simple_fast(&graph, first);
        let dominators = graph.node_indices().map(|it| tree.immediate_dominator(it).unwrap_or(it).index()).collect();
        Self { blocks, numbers, successors, predecessors, dominators }
    }

    pub fn dominates(&self, early: usize, mut late: usize) -> bool {
        while late > early {
            late = self.dominators[late];
        }
        late == early
    }

    /// Whether each loop is entered at one block.
    pub fn is_reducible(&self) -> bool {
        self.successors
            .iter()
            .enumerate()
            .all(|(from, all)| all.iter().all(|&to| to > from || self.dominates(to, from)))
    }

    /// The nearest block that lies on every path from each to the function's end.
    pub fn post_dominators(&self) -> Vec<Option<usize>> {
        let end = self.blocks.len();
        let to_end = |all: &Vec<usize>| if all.is_empty() { vec![end] } else { all.clone() };
        let graph = edges(&self.successors.iter().map(to_end).chain([Vec::new()]).collect::<Vec<_>>());
        let tree = dominators::simple_fast(Reversed(&graph), NodeIndex::new(end));
        let nearest = |block| tree.immediate_dominator(NodeIndex::new(block)).map(NodeIndex::index);
        (0..end).map(|block| nearest(block).filter(|&found| found != end)).collect()
    }
}
