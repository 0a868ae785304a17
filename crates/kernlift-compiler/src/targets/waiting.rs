//! Finds code that may wait for another item, as a spin lock does. Lanes advance together, so one that holds a lock
//! would wait for ever for the lanes that want it.

use std::collections::HashSet;

use indexmap::IndexSet;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Function, Inst, Value};

use super::blocks::BlockGraph;
use super::spaces::LOCAL;
use crate::call_graph::with_callers;
use crate::support::is_for_one_item;

/// A call of this stands between one item and the next, so the loop around it waits for nobody.
pub const NEXT_ITEM: &str = "kernlift.next_item";

/// Whether `root` reaches a loop that branches on what another thread may write.
pub fn may_wait(root: Function) -> bool {
    // A function that never returns is run to its end for one lane at a time.
    !waits(root, |callee| callee.attributes().has("noreturn")).is_empty()
}

/// The reads and calls that such loops branch on, apart from those behind a callee that `is_left_out`.
pub fn waits(root: Function, is_left_out: impl Fn(Function) -> bool) -> Vec<Inst> {
    let mut reached = IndexSet::from([root]);
    let mut next = 0;
    while let Some(&function) = reached.get_index(next) {
        let callees = function.insts().into_iter().filter_map(Inst::called_function);
        reached.extend(callees.filter(|&callee| !is_left_out(callee) && !is_for_one_item(callee)));
        next += 1;
    }
    let polling = with_callers(reached.iter().copied().filter(|function| function.insts().into_iter().any(polls)));
    let may_poll = |inst: Inst| polls(inst) || inst.called_function().is_some_and(|callee| polling.contains(&callee));
    let ends_item = |inst: Inst| inst.called_function().is_some_and(|callee| callee.name() == NEXT_ITEM);
    let mut found = Vec::new();
    for function in reached.into_iter().filter(|function| polling.contains(function)) {
        let mut blocks = IndexSet::from_iter(function.blocks());
        blocks.retain(|block| !block.insts().into_iter().any(ends_item));
        for cycle in BlockGraph::among(blocks).cycles() {
            let insts = function.blocks().into_iter().filter(|block| cycle.contains(block)).flat_map(Block::insts);
            found.extend(insts.filter(|&inst| may_poll(inst) && steers(inst, &cycle)));
        }
    }
    found
}

fn polls(inst: Inst) -> bool {
    match inst.opcode() {
        LLVMLoad | LLVMAtomicRMW | LLVMAtomicCmpXchg if is_private(inst.operand(0)) => false,
        LLVMLoad => inst.ordering().is_some() || inst.is_volatile(),
        LLVMAtomicRMW => inst.is_used(),
        // One that tries again with the value that it saw waits for nobody.
        LLVMAtomicCmpXchg => !inst.operand(1).as_inst().is_some_and(|expected| follows_from(expected, inst, 4)),
        _ => false,
    }
}

fn is_private(pointer: Value) -> bool {
    let is_derived = matches!(pointer.operation(), Some(LLVMGetElementPtr | LLVMAddrSpaceCast));
    pointer.ty() == pointer.ty().context().pointer_in(LOCAL) || is_derived && is_private(pointer.operand(0))
}

fn follows_from(value: Inst, source: Inst, steps: u32) -> bool {
    let mut operands = value.operands().into_iter().filter_map(|operand| operand.as_inst());
    value == source || steps > 0 && operands.any(|operand| follows_from(operand, source, steps - 1))
}

fn steers(source: Inst, cycle: &HashSet<Block>) -> bool {
    let (mut seen, mut work) = (HashSet::new(), vec![source]);
    while let Some(inst) = work.pop() {
        if matches!(inst.opcode(), LLVMBr | LLVMSwitch) {
            return true;
        }
        let users = inst.users().into_iter().filter_map(|user| user.as_inst());
        work.extend(users.filter(|user| cycle.contains(&user.block()) && seen.insert(*user)));
    }
    false
}
