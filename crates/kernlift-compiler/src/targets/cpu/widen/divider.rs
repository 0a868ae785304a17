//! With AVX-512, Intel's divider is far slower than the multipliers, and works beside them. Where it would hold a loop up,
//! some of its work goes to them instead.

use std::collections::HashSet;

use kernlift_bundle::CpuLevel;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Inst, TypeKind};

use super::emit::is_elementwise;
use super::flow::Flow;
use super::shape::{Shape, Shapes};

pub const REGISTER_BITS: u32 = 512;

/// All costs are in half cycles for 16 lanes, on Intel's cores. An ordinary operation on floats takes 1.
const CALL: u32 = 40;

struct Choice {
    inst: Inst,
    on_divider: u32,
    iterated: u32,
}

/// Returns those to do without it.
pub fn relieve(flow: &Flow, shapes: &Shapes, level: CpuLevel, lanes: u32) -> HashSet<Inst> {
    let mut relieved = HashSet::new();
    let blocks: Vec<_> = flow.order.iter().zip(flow.loop_depths()).filter(|_| level == CpuLevel::Avx512).collect();
    for stretch in blocks.chunk_by(|a, b| a.1 == b.1) {
        let (mut choices, mut arithmetic) = (Vec::new(), 0);
        for inst in stretch.iter().flat_map(|(block, _)| block.insts()).filter(|it| shapes.of(**it) == Shape::Varying) {
            match choice(inst, shapes, lanes) {
                Some(choice) => choices.push(choice),
                None => arithmetic += cost(inst),
            }
        }
        let mut divider: u32 = choices.iter().map(|choice| choice.on_divider).sum();
        choices.sort_by_key(|choice| 100 * choice.iterated / choice.on_divider);
        for Choice { inst, on_divider, iterated } in choices {
            if 8 * (arithmetic + iterated).max(divider - on_divider) < 7 * divider {
                (arithmetic, divider) = (arithmetic + iterated, divider - on_divider);
                relieved.insert(inst);
            }
        }
    }
    relieved
}

fn cost(inst: Inst) -> u32 {
    let is_wide = inst.ty().kind() == TypeKind::Double || inst.ty().int_bits() > Some(32);
    match inst.opcode() {
        LLVMPHI | LLVMBitCast | LLVMFreeze | LLVMFNeg | LLVMLoad => 0,
        LLVMCall if !is_elementwise(inst) => CALL,
        _ => 1 + u32::from(is_wide),
    }
}

fn choice(inst: Inst, shapes: &Shapes, lanes: u32) -> Option<Choice> {
    let is_double = inst.ty().kind() == TypeKind::Double;
    let fills_a_register = is_double && 64 * lanes >= REGISTER_BITS || 32 * lanes >= REGISTER_BITS;
    // With these, LLVM has quicker ways.
    let is_exact = inst.fast_math().is_some_and(|flags| !flags.has("arcp") && !flags.has("afn"));
    if !(is_exact && fills_a_register && (is_double || inst.ty().kind() == TypeKind::Float)) {
        return None;
    }
    let (for_floats, for_doubles) = match inst.opcode() {
        LLVMFDiv if shapes.of(inst.operand(1)) == Shape::UNIFORM => ((22, 9), (64, 18)),
        LLVMFDiv => ((22, 17), (64, 38)),
        _ if inst.called_function()?.intrinsic_name()? == "llvm.sqrt" => ((38, 14), (124, 36)),
        _ => return None,
    };
    let (on_divider, iterated) = if is_double { for_doubles } else { for_floats };
    Some(Choice { inst, on_divider, iterated })
}
