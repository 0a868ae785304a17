//! Keeps values in local variables, so that control may enter a function in the middle. `untangling` undoes it.

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Builder, Function, Inst, Type, Value};

use super::graph::Graph;

/// Gathers the entry block's locals at its start, where splitting the block leaves them. Returns what follows them.
pub fn hoist_locals(function: Function) -> Inst {
    let is_local = |inst: &Inst| inst.is(LLVMAlloca) && inst.operand(0).is_constant();
    let insts = function.entry_block().insts();
    let first = insts.iter().position(|inst| !is_local(inst)).expect("a block has a terminator");
    let builder = Builder::before(insts[first]);
    insts[first..].iter().copied().filter(is_local).for_each(|local| builder.adopt(local));
    insts[first]
}

pub struct Slot(pub Inst);

impl Slot {
    pub fn new(function: Function, ty: Type, name: &str) -> Self {
        let local = Builder::at_start(function.entry_block()).alloca(ty);
        local.set_name(name);
        Self(local)
    }

    pub fn get(&self, builder: &Builder) -> Value {
        *builder.load(self.0.allocated_type(), *self.0)
    }

    pub fn set(&self, builder: &Builder, value: Value) {
        builder.store(value, *self.0);
    }

    pub fn accesses(&self) -> Vec<Inst> {
        self.0.users().into_iter().filter_map(Value::as_inst).collect()
    }

    /// Those at whose start it holds a value that is still to be read.
    pub fn blocks_that_need(&self, graph: &Graph) -> Vec<usize> {
        let numbers = |opcode| {
            let accesses = self.accesses().into_iter().filter(move |access| access.is(opcode));
            accesses.filter_map(|access| graph.numbers.get(&access.block()).copied())
        };
        let (mut waiting, mut found) = (Vec::from_iter(numbers(LLVMLoad)), Vec::new());
        let [mut is_found, mut writes] = [(); 2].map(|()| vec![false; graph.blocks.len()]);
        numbers(LLVMStore).for_each(|block| writes[block] = true);
        while let Some(block) = waiting.pop() {
            if !std::mem::replace(&mut is_found[block], true) {
                found.push(block);
                waiting.extend(graph.predecessors[block].iter().filter(|&&earlier| !writes[earlier]));
            }
        }
        found
    }
}

/// Gives a slot to each phi, and to each value that another block uses. No block reads a slot after writing it.
pub fn demote(function: Function) -> Vec<Slot> {
    let mut slots = Vec::new();
    for phi in function.blocks().into_iter().flat_map(Block::phis) {
        let slot = Slot::new(function, phi.ty(), &phi.name());
        for (value, from) in phi.incoming() {
            slot.set(&Builder::before(from.terminator()), value);
        }
        let value = slot.get(&Builder::before(phi));
        value.set_name(&phi.name());
        phi.replace_with(value);
        slots.push(slot);
    }
    for inst in function.insts().into_iter().filter(|inst| !inst.is(LLVMAlloca)) {
        let users = inst.users().into_iter().filter_map(Value::as_inst);
        let distant: Vec<_> = users.filter(|user| user.block() != inst.block()).collect();
        if distant.is_empty() {
            continue;
        }
        let slot = Slot::new(function, inst.ty(), &inst.name());
        slot.set(&Builder::before(inst.next().expect("a terminator has no value")), *inst);
        for user in distant {
            // A user comes once for each use.
            let at = user.operands().iter().position(|&operand| operand == *inst).expect("it is a user");
            user.set_operand(at, slot.get(&Builder::before(user)));
        }
        slots.push(slot);
    }
    slots
}
