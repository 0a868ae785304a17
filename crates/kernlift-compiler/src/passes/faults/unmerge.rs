//! Parts faults that an optimiser has merged into one block, where a phi hides which message is meant.

use std::collections::HashMap;

use indexmap::IndexSet;
use kernlift_llvm::{Builder, Inst, Opcode, Value};

const MOST_INSTRUCTIONS: usize = 64;

/// Gives each predecessor of the marker's block a copy of it. Returns whether that could be done, and may help.
pub fn run(marker: Inst) -> bool {
    let block = marker.block();
    let (phis, rest): (Vec<_>, Vec<_>) = block.insts().into_iter().partition(|inst| inst.is(Opcode::LLVMPHI));
    let predecessors: IndexSet<_> = block.predecessors().into_iter().collect();
    let is_copyable =
        |&inst: &Inst| inst == marker || !inst.is_call() || inst.called_function().is_some_and(|it| it.is_intrinsic());
    let picks_constants = |phi: &Inst| phi.ty().is_pointer() && phi.operands().iter().any(|value| value.is_constant());
    let has_plain_edges =
        predecessors.iter().all(|it| matches!(it.terminator().opcode(), Opcode::LLVMBr | Opcode::LLVMSwitch));
    if !(phis.iter().any(picks_constants)
        && has_plain_edges
        && rest.len() <= MOST_INSTRUCTIONS
        && rest.iter().all(is_copyable))
    {
        return false;
    }
    for from in predecessors {
        let chosen =
            |phi: &Inst| phi.incoming().into_iter().find(|&(_, it)| it == from).map(|(value, _)| (**phi, value));
        let mut copies: HashMap<_, _> = phis.iter().filter_map(chosen).collect();
        let builder = Builder::at_end(block.function().add_block(""));
        for &inst in &rest {
            builder.set_location(inst.location());
            let copy = builder.copy(inst);
            redirect(copy, &copies);
            copies.insert(*inst, *copy);
        }
        redirect(from.terminator(), &HashMap::from([(block.value(), builder.block().value())]));
    }
    phis.into_iter().chain([marker]).for_each(Inst::erase);
    true
}

fn redirect(inst: Inst, replacements: &HashMap<Value, Value>) {
    for (at, operand) in inst.operands().into_iter().enumerate() {
        if let Some(&replacement) = replacements.get(&operand) {
            inst.set_operand(at, replacement);
        }
    }
}
