//! Makes `--fast-math` the only source of loose arithmetic: flags that came with the input go.

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Inst, Module, Value};

use super::ir::plain_call;
use crate::FastMath;
use crate::call_graph::instructions;

pub fn run(module: &Module, FastMath(wanted): FastMath) {
    for inst in instructions(module) {
        let Some(flags) = inst.fast_math() else { continue };
        inst.set_metadata("fpmath", None);
        if flags.with(wanted) == wanted {
            inst.set_fast_math(wanted);
        } else if let Some(plain) = without_flags(inst) {
            if let Some(new) = plain.as_inst() {
                new.set_fast_math(wanted);
            }
            inst.replace_with(plain);
        }
    }
}

/// The C API can only add flags, so the instruction is made anew.
fn without_flags(inst: Inst) -> Option<Value> {
    let (builder, operands) = (Builder::before(inst), inst.operands());
    Some(match inst.opcode() {
        LLVMFNeg => builder.float_neg(operands[0]),
        LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMFRem => builder.binary(inst.opcode(), operands[0], operands[1]),
        LLVMFPExt | LLVMFPTrunc => builder.cast(inst.opcode(), operands[0], inst.ty()),
        LLVMFCmp => builder.float_compare(inst.float_predicate(), operands[0], operands[1]),
        LLVMSelect => builder.select(operands[0], operands[1], operands[2]),
        LLVMPHI => *builder.phi(inst.ty(), &inst.incoming()),
        LLVMCall => *plain_call(&builder, inst),
        _ => return None,
    })
}
