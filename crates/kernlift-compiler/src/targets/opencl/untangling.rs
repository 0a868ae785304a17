//! Gives each loop one entrance, and turns slots back into values. Runs after every step that makes slots.

use indexmap::IndexSet;
use kernlift_llvm::{Block, Builder, Function, Module};
use petgraph::graph::DiGraph;

use super::graph::Graph;
use super::slots::{self, Slot};
use crate::Result;
use crate::call_graph::cycles;
use crate::targets::spaces::is_variable;

/// So many ways into a block make it crowded.
const CROWD: usize = 4;
/// A value that lives across a crowded block is copied on each way into it, which grows with the square of a function's
/// size. Past so many copies, such values stay in volatile variables, for which a runtime makes no copies either.
const MAX_COPIES: usize = 3000;

pub fn run(module: &Module) -> Result<()> {
    module.run_passes("function(unreachableblockelim)", None)?;
    for function in module.definitions() {
        if !Graph::of(function, |_| true).is_reducible() {
            slots::hoist_locals(function);
            slots::demote(function);
            give_loops_one_entrance(function);
        }
        pin_crowded_slots(function);
    }
    Ok(module.run_passes("function(mem2reg)", None)?)
}

/// The function has no phis.
fn give_loops_one_entrance(function: Function) {
    let mut regions = vec![IndexSet::<Block>::from_iter(function.blocks())];
    while let Some(region) = regions.pop() {
        let mut graph = DiGraph::<(), ()>::new();
        for (from, block) in (0..).zip(&region) {
            let within = block.successors().into_iter().filter_map(|next| region.get_index_of(&next));
            graph.extend_with_edges(within.map(|to| (from, to as u32)));
        }
        for cycle in cycles(&graph) {
            let members: IndexSet<_> = cycle.into_iter().map(|node| region[node.index()]).collect();
            let is_entrance = |block: &Block| block.predecessors().iter().any(|from| !members.contains(from));
            let (entrances, inner): (Vec<_>, Vec<_>) = members.iter().copied().partition(is_entrance);
            if entrances.len() > 1 {
                add_gate(function, &entrances);
            }
            regions.push(inner.into_iter().collect());
        }
    }
}

/// Leads every jump to one of `entrances` through one new block.
fn add_gate(function: Function, entrances: &[Block]) {
    let int = function.signature().context().int(32);
    let (place, gate) = (Slot::new(function, int, "entrance.var"), function.add_block(""));
    for (number, &entrance) in (0..).zip(entrances) {
        for from in IndexSet::<Block>::from_iter(entrance.predecessors()) {
            let (end, builder) = (from.terminator(), Builder::at_end(function.add_block("")));
            for (at, _) in end.operands().into_iter().enumerate().filter(|&(_, to)| to == entrance.value()) {
                end.set_operand(at, builder.block().value());
            }
            place.set(&builder, int.const_int(number));
            builder.jump(gate);
        }
    }
    let (builder, (&last, others)) = (Builder::at_end(gate), entrances.split_last().expect("there are several"));
    builder.switch(place.get(&builder), others, last);
}

fn pin_crowded_slots(function: Function) {
    let slots: Vec<_> =
        function.entry_block().insts().into_iter().filter(|&inst| is_variable(inst)).map(Slot).collect();
    if slots.is_empty() {
        return;
    }
    let graph = Graph::of(function, |_| true);
    let copies_of = |slot: &Slot| -> usize {
        let ways_in = slot.blocks_that_need(&graph).into_iter().map(|block| graph.predecessors[block].len());
        ways_in.filter(|&ways| ways >= CROWD).sum()
    };
    let copies: Vec<_> = slots.iter().map(copies_of).collect();
    if copies.iter().sum::<usize>() > MAX_COPIES {
        for (slot, _) in slots.iter().zip(copies).filter(|&(_, copies)| copies > 0) {
            slot.accesses().into_iter().for_each(|access| access.set_volatile(true));
        }
    }
}
