//! Turns blocks and branches into `if`, `switch` and loops. A `goto` is left only where control leaves more than one of
//! those at once. It goes forward, and never into a statement.
//!
//! Each block stands within the one that dominates it: in the arm of the only branch to it, or else after the arms.

use std::collections::HashSet;

use indexmap::IndexMap;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Function, Inst, Value};

use crate::targets::opencl::graph::Graph;

/// Past this many levels, a long arm follows its statement rather than lie in it. clang takes only 256.
const MAX_DEPTH: usize = 16;

/// Of the block with this number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Spot {
    Start(usize),
    /// The end of the loop that it starts.
    Repeat(usize),
}

pub enum Step {
    Label(Spot),
    /// A block's instructions, without phis and terminator.
    Code(Block),
    /// Gives the phis of `to` their values.
    Pass {
        from: Block,
        to: Block,
    },
    Return(Option<Value>),
    Break,
    Continue,
    Goto(Spot),
    /// `then` runs if the condition equals `when`.
    If {
        condition: Value,
        when: bool,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
    /// `None` is the default.
    Switch {
        value: Value,
        arms: Vec<(Vec<Option<Value>>, Vec<Step>)>,
    },
    Loop(Vec<Step>),
}

/// Where control goes from the end of some steps, and where C's jumps do.
#[derive(Clone, Copy, Default)]
struct Around {
    next: Option<Spot>,
    on_break: Option<Spot>,
    on_continue: Option<Spot>,
    depth: usize,
}

/// Also returns the labels that are used.
pub fn structure(function: Function) -> (Vec<Step>, HashSet<Spot>) {
    let mut flow = Flow::new(Graph::of(function, |block| !only_returns(block)));
    let mut steps = Vec::new();
    flow.sequence(0, false, Around::default(), &mut steps);
    (steps, flow.labels)
}

/// Such a block is written wherever it is jumped to, so its phis are no variables.
pub fn only_returns(block: Block) -> bool {
    let end = block.terminator();
    matches!(end.opcode(), LLVMRet | LLVMUnreachable) && end.previous().is_none_or(|inst| inst.is(LLVMPHI))
}

/// What `value` is in `to`, after a jump from `from`.
pub fn passed(value: Value, from: Block, to: Block) -> Value {
    let phi = value.as_inst().filter(|inst| inst.is(LLVMPHI) && inst.block() == to);
    phi.and_then(|phi| phi.incoming().into_iter().find(|edge| edge.1 == from)).map_or(value, |edge| edge.0)
}

struct Flow {
    graph: Graph,
    starts_loop: Vec<bool>,
    is_in_arm: Vec<bool>,
    /// For each block, those that follow its arms, and those that follow its loop.
    joins: Vec<Vec<usize>>,
    exits: Vec<Vec<usize>>,
    /// The instructions that each block dominates.
    weights: Vec<usize>,
    labels: HashSet<Spot>,
}

/// For each block, the blocks that start the loops around it, outermost first.
fn loops(graph: &Graph) -> Vec<Vec<usize>> {
    let mut loops = vec![Vec::new(); graph.blocks.len()];
    for (start, predecessors) in graph.predecessors.iter().enumerate() {
        let mut waiting: Vec<_> = predecessors.iter().copied().filter(|&from| from >= start).collect();
        while let Some(block) = waiting.pop() {
            if loops[block].last() != Some(&start) {
                loops[block].push(start);
                waiting.extend(graph.predecessors[block].iter().filter(|_| block != start));
            }
        }
    }
    loops
}

fn falls_through(steps: &[Step]) -> bool {
    match steps.last() {
        Some(Step::Return(_) | Step::Break | Step::Continue | Step::Goto(_)) => false,
        Some(Step::If { then, otherwise, .. }) => falls_through(then) || falls_through(otherwise),
        _ => true,
    }
}

impl Flow {
    fn new(graph: Graph) -> Self {
        let (count, loops) = (graph.blocks.len(), loops(&graph));
        let (mut is_in_arm, mut joins, mut exits) =
            (vec![false; count], vec![Vec::new(); count], vec![Vec::new(); count]);
        let mut weights: Vec<_> = graph.blocks.iter().map(|block| block.insts().len()).collect();
        // Backwards, so that each list has the block that comes first at its end.
        for block in (1..count).rev() {
            let dominator = graph.dominators[block];
            weights[dominator] += weights[block];
            let is_join = graph.predecessors[block].iter().filter(|&&from| from < block).count() > 1;
            let is_cold = |inst: Inst| inst.called_function().is_some_and(|callee| callee.attributes().has("cold"));
            let is_failure =
                !is_join && graph.successors[block].is_empty() && graph.blocks[block].insts().into_iter().any(is_cold);
            match loops[dominator].iter().find(|start| !loops[block].contains(start)) {
                Some(&left) if !is_failure => exits[left].push(block),
                _ if is_join => joins[dominator].push(block),
                _ => is_in_arm[block] = true,
            }
        }
        let starts_loop = (0..count).map(|block| loops[block].last() == Some(&block)).collect();
        Self { graph, starts_loop, is_in_arm, joins, exits, weights, labels: HashSet::new() }
    }

    /// Adds `first` and all that stands within it. If it starts a loop, `is_in_own_loop` tells whether that is open.
    fn sequence(&mut self, first: usize, is_in_own_loop: bool, around: Around, steps: &mut Vec<Step>) {
        let mut waiting = vec![first];
        while let Some(block) = waiting.pop() {
            let is_open = block == first && is_in_own_loop;
            if !is_open {
                steps.push(Step::Label(Spot::Start(block)));
            }
            let opens_loop = self.starts_loop[block] && !is_open;
            waiting.extend(if opens_loop { &self.exits[block] } else { &self.joins[block] });
            let around = Around { next: waiting.last().copied().map(Spot::Start).or(around.next), ..around };
            if opens_loop {
                let (repeat, mut body) = (Some(Spot::Repeat(block)), Vec::new());
                let inside =
                    Around { next: repeat, on_break: around.next, on_continue: repeat, depth: around.depth + 1 };
                self.sequence(block, true, inside, &mut body);
                body.push(Step::Label(Spot::Repeat(block)));
                steps.push(Step::Loop(body));
            } else {
                steps.push(Step::Code(self.graph.blocks[block]));
                waiting.extend(self.terminator(self.graph.blocks[block], around, steps));
            }
        }
    }

    /// Returns a block that must follow at once.
    fn terminator(&mut self, from: Block, around: Around, steps: &mut Vec<Step>) -> Option<usize> {
        let (end, successors) = (from.terminator(), from.successors());
        if end.is(LLVMSwitch) {
            return self.switch(from, around, steps);
        }
        match (end.condition(), &successors[..]) {
            (Some(condition), &[first, second]) if first != second => {
                let when = self.weight(from, first, around) <= self.weight(from, second, around);
                let (short, long) = if when { (first, second) } else { (second, first) };
                let may_nest = around.depth < MAX_DEPTH;
                let then = self.arm(from, short, Around { next: around.next.filter(|_| may_nest), ..around });
                let has_else = may_nest && falls_through(&then);
                let otherwise = if has_else { self.arm(from, long, around) } else { Vec::new() };
                steps.push(Step::If { condition, when, then, otherwise });
                if has_else { None } else { self.edge(from, long, around, steps) }
            }
            (_, &[to, ..]) => self.edge(from, to, around, steps),
            _ => {
                steps.push(Step::Return(end.operands().pop()));
                None
            }
        }
    }

    fn switch(&mut self, from: Block, around: Around, steps: &mut Vec<Step>) -> Option<usize> {
        let mut cases: IndexMap<Block, Vec<_>> = IndexMap::new();
        let successors = from.successors();
        for at in (1..successors.len()).chain([0]) {
            cases.entry(successors[at]).or_default().push(from.terminator().case_value(at));
        }
        let longest =
            cases.keys().max_by_key(|&&to| self.weight(from, to, around)).and_then(|to| self.graph.numbers.get(to));
        let moved_out = longest.copied().filter(|&block| around.depth >= MAX_DEPTH && self.is_in_arm[block]);
        moved_out.into_iter().for_each(|block| self.is_in_arm[block] = false);
        let inside = Around { next: None, on_break: moved_out.map(Spot::Start).or(around.next), ..around };
        let arms = cases.into_iter().map(|(to, values)| (values, self.arm(from, to, inside))).collect();
        steps.push(Step::Switch { value: from.terminator().operand(0), arms });
        moved_out
    }

    /// How much an arm holds. One that can fall through counts as more, since it is better left for last.
    fn weight(&self, from: Block, to: Block, around: Around) -> usize {
        match self.graph.numbers.get(&to) {
            Some(&block) if self.is_in_arm[block] => 2 + self.weights[block],
            Some(&block) => usize::from(around.next == Some(self.spot(from, block))),
            None => 0,
        }
    }

    fn spot(&self, from: Block, to: usize) -> Spot {
        if to > self.graph.numbers[&from] { Spot::Start(to) } else { Spot::Repeat(to) }
    }

    fn arm(&mut self, from: Block, to: Block, around: Around) -> Vec<Step> {
        let (around, mut steps) = (Around { depth: around.depth + 1, ..around }, Vec::new());
        if let Some(block) = self.edge(from, to, around, &mut steps) {
            self.sequence(block, false, around, &mut steps);
        }
        steps
    }

    /// Returns the block, if it must follow at once.
    fn edge(&mut self, from: Block, to: Block, around: Around, steps: &mut Vec<Step>) -> Option<usize> {
        let Some(&block) = self.graph.numbers.get(&to) else {
            steps.push(Step::Return(to.terminator().operands().pop().map(|value| passed(value, from, to))));
            return None;
        };
        steps.push(Step::Pass { from, to });
        match self.spot(from, block) {
            Spot::Start(_) if self.is_in_arm[block] => return Some(block),
            spot if around.next == Some(spot) => {}
            spot if around.on_break == Some(spot) => steps.push(Step::Break),
            spot if around.on_continue == Some(spot) => steps.push(Step::Continue),
            spot => {
                self.labels.insert(spot);
                steps.push(Step::Goto(spot));
            }
        }
        None
    }
}
