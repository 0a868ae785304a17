//! Tells which addresses differ only by a constant.

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Inst, Layout, Value};

/// An address without its constant part.
#[derive(PartialEq, Eq, Hash)]
pub struct Origin {
    pub root: Value,
    /// Each is a value, whether it is extended with its sign, and its factor.
    terms: Vec<(Value, bool, i64)>,
}

pub fn split(address: Value, layout: Layout) -> (Origin, i64) {
    let (mut origin, mut offset) = (Origin { root: address, terms: Vec::new() }, 0i64);
    while let Some(step) = origin.root.as_inst().filter(|inst| inst.is(LLVMGetElementPtr) && inst.ty().is_pointer()) {
        let (constant, terms) = step.offset_terms(layout);
        offset = offset.wrapping_add(constant);
        for (index, factor) in terms {
            let (index, is_signed, added) = split_index(index);
            origin.terms.push((index, is_signed, factor));
            offset = offset.wrapping_add(added.wrapping_mul(factor));
        }
        origin.root = step.operand(0);
    }
    (origin, offset)
}

fn split_index(index: Value) -> (Value, bool, i64) {
    let extension = index.as_inst().filter(|inst| matches!(inst.opcode(), LLVMSExt | LLVMZExt));
    let (inner, is_signed) = extension.map_or((index, true), |inst| (inst.operand(0), inst.extends_sign()));
    let is_exact = |sum: &Inst| sum.ty().int_bits() == Some(64) || sum.never_wraps(is_signed);
    let sum = inner.as_inst().filter(|sum| (sum.is(LLVMAdd) || sum.is_disjoint_or()) && is_exact(sum));
    match sum.zip(sum.and_then(|sum| sum.operand(1).as_int())) {
        Some((sum, added @ 0..)) => (sum.operand(0), is_signed, added),
        _ => (inner, is_signed, 0),
    }
}
