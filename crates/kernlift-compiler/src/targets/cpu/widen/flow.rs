//! The order in which a wide function runs its blocks: each after all that lead to it, and each loop in one piece.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Function};

pub struct Flow {
    /// Without dead ends.
    pub order: IndexSet<Block>,
    dead_ends: HashSet<Block>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub to: Block,
    /// The value of the branch's condition that takes this edge.
    pub when: Option<bool>,
}

impl Flow {
    /// `None` unless every loop has one way in and one way round.
    pub fn of(function: Function) -> Option<Self> {
        let blocks = function.blocks();
        if !blocks.iter().all(|block| matches!(block.terminator().opcode(), LLVMBr | LLVMRet | LLVMUnreachable)) {
            return None;
        }
        let mut flow = Self { order: IndexSet::new(), dead_ends: dead_ends(&blocks) };
        let entry = function.entry_block();
        let (reached, back_edges) = flow.search(entry);
        let latches: HashMap<_, _> = back_edges.iter().map(|&(latch, header)| (header, latch)).collect();
        if latches.len() < back_edges.len() {
            return None;
        }
        let bodies = back_edges.iter().map(|&(latch, header)| Some((header, loop_body(header, latch, &reached)?)));
        let bodies: HashMap<_, _> = bodies.collect::<Option<_>>()?;

        let forward = |from: Block| {
            let edges = flow.live_edges(from).into_iter().rev();
            edges.map(|edge| edge.to).filter(|to| latches.get(to) != Some(&from)).collect::<Vec<_>>()
        };
        let mut waiting_for: HashMap<Block, usize> = HashMap::new();
        reached.iter().flat_map(|&block| forward(block)).for_each(|to| *waiting_for.entry(to).or_default() += 1);

        // Taking the newest ready block keeps an `if`'s side together, so that it can be skipped in one jump.
        let (mut order, mut ready, mut open_loops) = (IndexSet::new(), vec![entry], Vec::new());
        while !ready.is_empty() {
            let is_inside = |block: &Block| open_loops.last().is_none_or(|header| bodies[header].contains(block));
            let block = ready.remove(ready.iter().rposition(is_inside)?);
            order.insert(block);
            open_loops.extend(latches.contains_key(&block).then_some(block));
            open_loops.pop_if(|header| latches[&*header] == block);
            for to in forward(block) {
                let count = waiting_for.get_mut(&to)?;
                *count -= 1;
                ready.extend((*count == 0).then_some(to));
            }
        }
        flow.order = order;
        Some(flow)
    }

    pub fn position(&self, block: Block) -> usize {
        self.order.get_index_of(&block).expect("a block that is no dead end")
    }

    /// How many loops hold each block of the order.
    pub fn loop_depths(&self) -> Vec<usize> {
        let mut depths = vec![0; self.order.len()];
        for (latch, &block) in self.order.iter().enumerate() {
            for header in self.live_edges(block).iter().map(|edge| self.position(edge.to)).filter(|&to| to <= latch) {
                depths[header..=latch].iter_mut().for_each(|depth| *depth += 1);
            }
        }
        depths
    }

    pub fn live_edges(&self, from: Block) -> Vec<Edge> {
        edges(from).into_iter().filter(|edge| !self.dead_ends.contains(&edge.to)).collect()
    }

    /// Lanes that take these never come back, so they do not make the others diverge.
    pub fn dead_edges(&self, from: Block) -> Vec<Edge> {
        edges(from).into_iter().filter(|edge| self.dead_ends.contains(&edge.to)).collect()
    }

    /// The reachable blocks, and the edges that close a loop.
    fn search(&self, entry: Block) -> (IndexSet<Block>, Vec<(Block, Block)>) {
        let (mut reached, mut back_edges) = (IndexSet::from([entry]), Vec::new());
        let (mut path, mut left) = (IndexSet::from([entry]), vec![self.live_edges(entry)]);
        while let (Some(&block), Some(edges)) = (path.last(), left.last_mut()) {
            match edges.pop() {
                Some(Edge { to, .. }) if path.contains(&to) => back_edges.push((block, to)),
                Some(Edge { to, .. }) if reached.insert(to) => {
                    path.insert(to);
                    left.push(self.live_edges(to));
                }
                Some(_) => {}
                None => {
                    path.pop();
                    left.pop();
                }
            }
        }
        (reached, back_edges)
    }
}

fn edges(from: Block) -> Vec<Edge> {
    match from.successors()[..] {
        [then, otherwise] if then != otherwise => {
            vec![Edge { to: then, when: Some(true) }, Edge { to: otherwise, when: Some(false) }]
        }
        [to, ..] => vec![Edge { to, when: None }],
        [] => Vec::new(),
    }
}

/// Blocks that lead to `unreachable` without a choice, and in which lanes need not meet.
fn dead_ends(blocks: &[Block]) -> HashSet<Block> {
    let qualifies = |block: &Block| {
        let mut callees = block.insts().into_iter().filter_map(|inst| inst.called_function());
        *block != blocks[0] && !callees.any(|callee| callee.attributes().has("convergent"))
    };
    let mut work: Vec<_> = blocks.iter().copied().filter(|block| block.terminator().is(LLVMUnreachable)).collect();
    let mut found = HashSet::new();
    while let Some(block) = work.pop() {
        if qualifies(&block) && found.insert(block) {
            work.extend(block.predecessors().into_iter().filter(|from| from.successors().len() == 1));
        }
    }
    found
}

/// `None` if the loop can be entered past its header.
fn loop_body(header: Block, latch: Block, reached: &IndexSet<Block>) -> Option<HashSet<Block>> {
    let (mut body, mut work) = (HashSet::from([header]), vec![latch]);
    while let Some(block) = work.pop() {
        if reached.contains(&block) && body.insert(block) {
            work.extend(block.predecessors());
        }
    }
    (!body.contains(&reached[0])).then_some(body)
}
