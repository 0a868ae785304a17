//! Keeps in memory what a lane needs after a pause, if that is much. In registers, each such value is live all round the
//! loop, and the back end's time grows with the square of their number.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Builder, Function, Inst, Value};

const MOST_IN_REGISTERS: usize = 16;

pub struct Pauses(Vec<Kept>);

struct Kept {
    slot: Inst,
    /// Unlike the slot, this stays in memory.
    copy: Inst,
    needed_at: HashSet<Block>,
}

impl Pauses {
    /// `slots` hold all values that pass between blocks, and lanes pause before the blocks `resumed`.
    pub fn new(function: Function, slots: Vec<Inst>, resumed: &[Block]) -> Self {
        // For each slot and block, whether its first access there is a load.
        let mut accesses: IndexMap<_, _> = slots.into_iter().map(|slot| (*slot, (slot, HashMap::new()))).collect();
        for inst in function.insts().into_iter().filter(|inst| inst.is(LLVMLoad) || inst.is(LLVMStore)) {
            if let Some((_, first)) = accesses.get_mut(&inst.operand(inst.is(LLVMStore).into())) {
                first.entry(inst.block()).or_insert(inst.is(LLVMLoad));
            }
        }
        // The first block runs once, so what only it stores needs no keeping.
        let stores_later =
            |user: Value| user.as_inst().is_some_and(|it| it.is(LLVMStore) && it.block() != function.entry_block());
        accesses.retain(|slot, _| slot.users().into_iter().any(stores_later));
        let mut needed: Vec<_> = accesses.into_values().map(|(slot, first)| (slot, needed_at(&first))).collect();
        needed.retain(|(_, blocks)| resumed.iter().any(|block| blocks.contains(block)));
        if needed.len() <= MOST_IN_REGISTERS {
            needed.clear();
        }
        let builder = Builder::at_start(function.entry_block());
        let keep = |(slot, needed_at): (Inst, _)| Kept { slot, copy: builder.alloca(slot.allocated_type()), needed_at };
        Self(needed.into_iter().map(keep).collect())
    }

    pub fn save(&self, builder: &Builder, resumed: Block) {
        for Kept { slot, copy, .. } in self.0.iter().filter(|kept| kept.needed_at.contains(&resumed)) {
            builder.store(*builder.load(slot.allocated_type(), **slot), **copy).set_volatile(true);
        }
    }

    pub fn restore(&self, builder: &Builder, resumed: Block) {
        for Kept { slot, copy, .. } in self.0.iter().filter(|kept| kept.needed_at.contains(&resumed)) {
            let value = builder.load(slot.allocated_type(), **copy);
            value.set_volatile(true);
            builder.store(*value, **slot);
        }
    }
}

/// Moves to the first block what never changes and is harmless to compute, such as addresses in the frame.
pub fn hoist_constants(function: Function, staying: &[Inst]) {
    let entry = function.entry_block();
    let is_ready = |operand: Value| operand.as_inst().is_none_or(|inst| inst.block() == entry);
    for inst in function.insts().into_iter().filter(|inst| inst.block() != entry && !staying.contains(inst)) {
        if is_harmless(inst) && inst.operands().into_iter().all(is_ready) {
            inst.replace_with(*Builder::before(entry.terminator()).copy(inst));
        }
    }
}

fn is_harmless(inst: Inst) -> bool {
    match inst.opcode() {
        LLVMGetElementPtr | LLVMAddrSpaceCast | LLVMPtrToInt | LLVMZExt | LLVMSExt | LLVMTrunc => true,
        LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMAnd | LLVMOr | LLVMICmp => true,
        LLVMCall => {
            inst.args().is_empty() && inst.called_function().is_some_and(|it| it.attributes().has("speculatable"))
        }
        _ => false,
    }
}

/// The blocks from whose start a load can be reached before any store.
fn needed_at(starts_with_load: &HashMap<Block, bool>) -> HashSet<Block> {
    let mut work: Vec<_> = starts_with_load.iter().filter(|&(_, &loads)| loads).map(|(&block, _)| block).collect();
    let mut needed: HashSet<_> = work.iter().copied().collect();
    while let Some(block) = work.pop() {
        let earlier = block.predecessors().into_iter().filter(|before| !starts_with_load.contains_key(before));
        work.extend(earlier.filter(|&before| needed.insert(before)));
    }
    needed
}
