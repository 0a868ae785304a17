//! Works round LLVM 22's `SeparateConstOffsetFromGEP`, which the GPU back ends run. It moves constants out of array
//! indices, and gets that wrong through an `xor`, and through a `trunc` that is extended again. It cannot see through
//! a `freeze`. Runs last, since the optimiser would remove those.

use std::collections::HashSet;

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Inst, Module};

use crate::call_graph::instructions;

pub fn shield(module: &Module) {
    let mut waiting: Vec<Inst> = instructions(module).into_iter().filter(|it| it.is(LLVMGetElementPtr)).collect();
    let mut seen = HashSet::new();
    while let Some(user) = waiting.pop() {
        for (at, operand) in user.operands().into_iter().enumerate() {
            let Some(part) = operand.as_inst() else { continue };
            match part.opcode() {
                LLVMXor | LLVMTrunc => user.set_operand(at, Builder::before(user).freeze(operand)),
                LLVMAdd | LLVMSub | LLVMOr | LLVMSExt | LLVMZExt if seen.insert(part) => waiting.push(part),
                _ => {}
            }
        }
    }
}
