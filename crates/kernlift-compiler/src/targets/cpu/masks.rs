//! Without AVX-512, a mask's bits must be spread over the lanes of a register. LLVM does that through a vector of
//! bytes, often one bit at a time, where a broadcast and a shift serve. Runs last, since the optimiser may undo it.

use kernlift_bundle::CpuLevel;
use kernlift_llvm::IntPredicate::{LLVMIntEQ, LLVMIntSLT};
use kernlift_llvm::Opcode::{LLVMBitCast, LLVMPHI, LLVMShl};
use kernlift_llvm::{Builder, Inst, Module, TypeKind, Value};

use crate::call_graph::instructions;

pub fn run(module: &Module, level: CpuLevel) {
    for user in instructions(module).into_iter().filter(|inst| !inst.is(LLVMPHI)) {
        for (at, operand) in user.operands().into_iter().enumerate() {
            if let Some((mask, lanes)) = as_mask(operand)
                && let bits @ (32 | 64) = lane_bits(module, user)
                && lanes <= bits
            {
                // Each user gets its own, since the back end keeps to full lanes only within a block.
                user.set_operand(at, spread(&Builder::before(user), mask, lanes, bits, level));
            }
        }
    }
}

/// The integer of which `flags` are the bits, and their number.
fn as_mask(flags: Value) -> Option<(Value, u32)> {
    let mask = flags.as_inst().filter(|inst| inst.is(LLVMBitCast))?.operand(0);
    let TypeKind::Vector(_, lanes) = flags.ty().kind() else { return None };
    (mask.ty().int_bits() == Some(lanes)).then_some((mask, lanes))
}

/// Of the values between which `user` chooses. Where it only combines flags, they are most likely for floats.
fn lane_bits(module: &Module, user: Inst) -> u32 {
    let types = user.operands().into_iter().map(Value::ty).chain([user.ty()]);
    let vectors = types.filter(|ty| matches!(ty.kind(), TypeKind::Vector(..)));
    vectors.map(|ty| module.layout().bits(ty.scalar()) as u32).filter(|&bits| bits > 1).min().unwrap_or(32)
}

fn spread(builder: &Builder, mask: Value, lanes: u32, bits: u32, level: CpuLevel) -> Value {
    let word = builder.context().int(bits);
    let copies = builder.splat(builder.resize(mask, word, false), lanes);
    let for_each_lane = |number: &dyn Fn(u32) -> i64| {
        Value::const_vector(&Vec::from_iter((0..lanes).map(|lane| word.const_int(number(lane)))))
    };
    if level == CpuLevel::Sse {
        let own = for_each_lane(&|lane| 1 << lane);
        return builder.compare(LLVMIntEQ, builder.and(copies, own), own);
    }
    let in_sign = builder.binary(LLVMShl, copies, for_each_lane(&|lane| (bits - 1 - lane).into()));
    builder.compare(LLVMIntSLT, in_sign, in_sign.ty().zero())
}
