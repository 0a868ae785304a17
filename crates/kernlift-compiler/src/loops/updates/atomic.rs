//! Turns an update into one atomic operation, or else into a loop that compares and exchanges.

use std::collections::{HashMap, HashSet};

use kernlift_llvm::AtomicOp::{self, *};
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Module, Ordering, Value};

use super::Update;
use crate::loops::shape::sum_of;

const RELAXED: Ordering = Ordering::LLVMAtomicOrderingMonotonic;

pub fn make_atomic(module: &Module, updates: &[&Update]) {
    for update in updates {
        let builder = Builder::before(update.store);
        match update.as_operation() {
            // GPUs only add.
            Some((LLVMAtomicRMWBinOpFSub, value)) => {
                builder.atomic(LLVMAtomicRMWBinOpFAdd, update.store.operand(1), builder.float_neg(value), RELAXED);
            }
            Some((operation, value)) => drop(builder.atomic(operation, update.store.operand(1), value, RELAXED)),
            None => update.compare_and_exchange(module),
        }
    }
    updates.iter().for_each(|update| update.store.erase());
    // What a check or a guard still reads, other threads may be writing.
    let mut dead: Vec<_> = updates.iter().flat_map(|it| it.old.as_inst().into_iter().chain(it.steps())).collect();
    let mut erased = HashSet::new();
    while let Some(at) = dead.iter().position(|inst| erased.contains(inst) || !inst.is_used()) {
        let inst = dead.swap_remove(at);
        erased.insert(inst).then(|| inst.erase());
    }
    dead.into_iter().filter(|inst| inst.is(LLVMLoad)).for_each(|load| load.set_ordering(RELAXED));
}

impl Update {
    /// The one operation that does it, if there is one, and its operand.
    fn as_operation(&self) -> Option<(AtomicOp, Value)> {
        let last = *self
            .chain
            .last()
            .filter(|it| self.chain.len() == 1 || it.is(LLVMExtractValue) && self.chain.len() == 2)?;
        let operation = match (last.opcode(), sum_of(*last)) {
            (LLVMAnd, _) => LLVMAtomicRMWBinOpAnd,
            (LLVMOr, _) => LLVMAtomicRMWBinOpOr,
            (LLVMXor, _) => LLVMAtomicRMWBinOpXor,
            (LLVMFAdd, _) => LLVMAtomicRMWBinOpFAdd,
            (LLVMFSub, _) => LLVMAtomicRMWBinOpFSub,
            (_, Some((.., subtracts))) => [LLVMAtomicRMWBinOpAdd, LLVMAtomicRMWBinOpSub][usize::from(subtracts)],
            _ => return None,
        };
        Some((operation, self.chain[0].operand(usize::from(self.chain[0].operand(0) == self.old))))
    }

    fn compare_and_exchange(&self, module: &Module) {
        let (address, ty, before) = (self.store.operand(1), self.store.operand(0).ty(), self.store.block());
        let (builder, bits) = (Builder::before(self.store), module.context().int(module.layout().bits(ty) as u32));
        let first = builder.load(bits, address);
        first.set_ordering(RELAXED);
        let (after, again) = (self.store.split_block_before(), before.function().add_block("update"));
        builder.move_to_end(before);
        builder.jump(again);
        builder.move_to_end(again);
        let seen = builder.phi(bits, &[(*first, before)]);
        let old = builder.bitcast(*seen, ty);
        let mut copies = HashMap::from([(self.old, old)]);
        for step in self.steps() {
            let copy = builder.copy(step);
            for (at, operand) in step.operands().iter().enumerate() {
                copy.set_operand(at, *copies.get(operand).unwrap_or(operand));
            }
            copies.insert(*step, *copy);
        }
        let stored = self.store.operand(0);
        let new = match self.guard {
            Some((compare, true)) => builder.select(copies[&*compare], stored, old),
            Some((compare, false)) => builder.select(copies[&*compare], old, stored),
            None => copies[&stored],
        };
        let outcome = builder.compare_exchange(address, *seen, builder.bitcast(new, bits), RELAXED);
        seen.add_incoming(builder.extract_value(*outcome, 0), again);
        builder.branch(builder.extract_value(*outcome, 1), after, again);
    }
}
