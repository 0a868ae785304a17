//! Puts `(m & x) | (!m & y)` together again where the optimiser has made its halves two terms of a sum. Most hashes
//! have that in every round, and a GPU does it in one instruction.

use std::collections::HashMap;

use kernlift_llvm::Opcode::{LLVMAdd, LLVMAnd, LLVMXor};
use kernlift_llvm::{Builder, Inst, Module, Value};

use crate::call_graph::instructions;

pub fn run(module: &Module) {
    // By the whole sum, the mask, and whether that is inverted.
    let mut halves = HashMap::new();
    for half in instructions(module).into_iter().filter(|inst| inst.is(LLVMAnd) && !inst.operand(1).is_constant()) {
        let Some(sum) = std::iter::successors(adder(half), |&partial| adder(partial)).last() else { continue };
        let masks = half.operands().into_iter().map(|mask| inverse_of(mask).map_or((mask, false), |of| (of, true)));
        let masks: Vec<_> = masks.collect();
        let other = masks.iter().filter_map(|&(mask, is_inverted)| halves.remove(&(sum, mask, !is_inverted)));
        // One that has a partner already is no longer added.
        match other.into_iter().find(|&other| adder(other).is_some()) {
            Some(other) => join(half, other),
            None => halves.extend(masks.into_iter().map(|(mask, is_inverted)| ((sum, mask, is_inverted), half))),
        }
    }
}

/// The addition in the same block that alone uses `term`. It promises nothing about overflow, so its terms may move.
fn adder(term: Inst) -> Option<Inst> {
    let [user] = term.users()[..] else { return None };
    user.as_inst().filter(|user| user.is_wrapping_add() && user.block() == term.block())
}

fn inverse_of(value: Value) -> Option<Value> {
    let xor = value.as_inst().filter(|inst| inst.is(LLVMXor))?;
    (value.ty().int_bits().is_some() && xor.operand(1) == value.ty().const_int(-1)).then(|| xor.operand(0))
}

/// The whole takes the place of `later`.
fn join(later: Inst, earlier: Inst) {
    let builder = Builder::before(adder(later).expect("it is a term"));
    let both = builder.or(*earlier, *later);
    for (half, term) in [(earlier, earlier.ty().zero()), (later, both)] {
        let user = half.users().into_iter().filter_map(Value::as_inst).find(|user| user.is(LLVMAdd));
        let user = user.expect("it is a term");
        user.set_operand(usize::from(user.operand(1) == *half), term);
    }
}
