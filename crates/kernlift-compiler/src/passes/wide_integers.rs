//! Gives 128-bit division and float conversion to the support's routines. Back ends would call compiler-rt.

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Inst, IntPredicate, Module, Type, TypeKind, Value};

use super::library_call::{Access, by_lanes, call_routine};
use crate::call_graph::instructions;

#[derive(Clone, Copy)]
enum Operation {
    /// With the end of the routine's name.
    Divide(&'static str),
    ToFloat,
    FromFloat,
}

pub fn run(module: &Module) {
    for inst in instructions(module) {
        if let Some((operation, is_signed)) = operation(inst) {
            let builder = Builder::before(inst);
            let args = if inst.is_call() { inst.args() } else { inst.operands() };
            let lower = |args: &[Value]| vec![lower(module, &builder, operation, is_signed, args, inst.ty().scalar())];
            inst.replace_with(by_lanes(&builder, inst.ty(), &args, lower));
        }
    }
}

/// Also whether the integers are signed.
fn operation(inst: Inst) -> Option<(Operation, bool)> {
    let is_wide = |value: Value| matches!(value.ty().scalar().int_bits(), Some(65..=128));
    let is_float = |value: Value| {
        matches!(value.ty().scalar().kind(), TypeKind::Half | TypeKind::BFloat | TypeKind::Float | TypeKind::Double)
    };
    match inst.opcode() {
        LLVMUDiv | LLVMURem | LLVMSDiv | LLVMSRem if is_wide(*inst) && !divides_by_shifting(inst) => {
            let name = if matches!(inst.opcode(), LLVMUDiv | LLVMSDiv) { "div128" } else { "rem128" };
            Some((Operation::Divide(name), matches!(inst.opcode(), LLVMSDiv | LLVMSRem)))
        }
        LLVMUIToFP | LLVMSIToFP if is_wide(inst.operand(0)) && is_float(*inst) => {
            Some((Operation::ToFloat, inst.is(LLVMSIToFP)))
        }
        LLVMFPToUI | LLVMFPToSI if is_wide(*inst) && is_float(inst.operand(0)) => {
            Some((Operation::FromFloat, inst.is(LLVMFPToSI)))
        }
        LLVMCall if inst.ty().scalar().int_bits() == Some(128) => match &*inst.called_function()?.intrinsic_name()? {
            "llvm.fptoui.sat" if is_float(inst.operand(0)) => Some((Operation::FromFloat, false)),
            "llvm.fptosi.sat" if is_float(inst.operand(0)) => Some((Operation::FromFloat, true)),
            _ => None,
        },
        _ => None,
    }
}

fn divides_by_shifting(division: Inst) -> bool {
    let (builder, divisor) = (Builder::before(division), division.operand(1));
    // On plain constants the builder only folds.
    divisor.is_constant() && divisor.operands().is_empty() && {
        let lower_bits = builder.and(divisor, builder.sub(divisor, divisor.ty().const_int(1)));
        builder.compare(IntPredicate::LLVMIntNE, lower_bits, divisor.ty().zero()).is_zero()
    }
}

fn lower(module: &Module, builder: &Builder, operation: Operation, is_signed: bool, args: &[Value], ty: Type) -> Value {
    let context = builder.context();
    let widen = |value| builder.resize(value, context.int(128), is_signed);
    let call = |name: String, result, args: &[Value]| call_routine(module, builder, &name, result, args, Access::None);
    let integer = if is_signed { "i128" } else { "u128" };
    match operation {
        Operation::Divide(name) => {
            let name = format!("{}{name}", if is_signed { 's' } else { 'u' });
            builder.resize(call(name, context.int(128), &[widen(args[0]), widen(args[1])]), ty, is_signed)
        }
        Operation::ToFloat if ty == context.double() => call(format!("{integer}_to_f64"), ty, &[widen(args[0])]),
        Operation::ToFloat => {
            builder.cast(LLVMFPTrunc, call(format!("{integer}_to_f32"), context.float(), &[widen(args[0])]), ty)
        }
        Operation::FromFloat => {
            let double = builder.cast(LLVMFPExt, args[0], context.double());
            builder.resize(call(format!("f64_to_{integer}"), context.int(128), &[double]), ty, is_signed)
        }
    }
}
