//! Gives 128-bit division, and float conversion of any wide integer, to the support's routines. Back ends would call
//! compiler-rt.

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Inst, IntPredicate, Module, Type, TypeKind, Value};

use super::ir::inputs;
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
            let args = inputs(inst);
            let lower = |args: &[Value]| vec![lower(module, &builder, operation, is_signed, args, inst.ty().scalar())];
            inst.replace_with(by_lanes(&builder, inst.ty(), &args, lower));
        }
    }
}

/// Also whether the integers are signed.
fn operation(inst: Inst) -> Option<(Operation, bool)> {
    let is_wide = |value: Value| matches!(value.ty().scalar().int_bits(), Some(65..=128));
    let is_any_wide = |value: Value| value.ty().scalar().int_bits() > Some(64);
    let is_float = |value: Value| {
        matches!(value.ty().scalar().kind(), TypeKind::Half | TypeKind::BFloat | TypeKind::Float | TypeKind::Double)
    };
    match inst.opcode() {
        LLVMUDiv | LLVMURem | LLVMSDiv | LLVMSRem if is_wide(*inst) && !divides_by_shifting(inst) => {
            let name = if matches!(inst.opcode(), LLVMUDiv | LLVMSDiv) { "div128" } else { "rem128" };
            Some((Operation::Divide(name), matches!(inst.opcode(), LLVMSDiv | LLVMSRem)))
        }
        LLVMUIToFP | LLVMSIToFP if is_any_wide(inst.operand(0)) && is_float(*inst) => {
            Some((Operation::ToFloat, inst.is(LLVMSIToFP)))
        }
        LLVMFPToUI | LLVMFPToSI if is_any_wide(*inst) && is_float(inst.operand(0)) => {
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
        Operation::ToFloat if args[0].ty().int_bits() > Some(128) => {
            widest_to_float(module, builder, is_signed, args[0], ty)
        }
        Operation::FromFloat if ty.int_bits() > Some(128) => widest_from_float(builder, args[0], ty),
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

/// Converts the top 128 bits, with any bit below them kept as the last one, and scales the result.
fn widest_to_float(module: &Module, builder: &Builder, is_signed: bool, value: Value, to: Type) -> Value {
    let (context, ty) = (builder.context(), value.ty());
    let below_zero = if is_signed { IntPredicate::LLVMIntSLT } else { IntPredicate::LLVMIntULT };
    let is_negative = builder.compare(below_zero, value, ty.zero());
    let size = builder.select(is_negative, builder.sub(ty.zero(), value), value);
    let zeros = *builder.intrinsic("llvm.ctlz", &[ty], &[size, context.int(1).zero()]);
    let spare = ty.const_int(i64::from(ty.int_bits().expect("it is an integer")) - 128);
    let shift =
        builder.select(builder.compare(IntPredicate::LLVMIntULT, zeros, spare), builder.sub(spare, zeros), ty.zero());
    let top = builder.binary(LLVMLShr, size, shift);
    let is_inexact = builder.compare(IntPredicate::LLVMIntNE, builder.binary(LLVMShl, top, shift), size);
    let [top, sticky] = [top, is_inexact].map(|part| builder.resize(part, context.int(128), false));

    let (float, scale) = if to == context.double() { (to, "ldexp") } else { (context.float(), "ldexpf") };
    let unscaled = lower(module, builder, Operation::ToFloat, false, &[builder.or(top, sticky)], float);
    let args = [unscaled, builder.resize(shift, context.int(32), false)];
    let scaled = call_routine(module, builder, scale, float, &args, Access::None);
    builder.cast(LLVMFPTrunc, builder.select(is_negative, builder.float_neg(scaled), scaled), to)
}

/// Shifts a `double`'s mantissa into place.
fn widest_from_float(builder: &Builder, value: Value, to: Type) -> Value {
    let long = builder.context().int(64);
    let bits = builder.bitcast(builder.cast(LLVMFPExt, value, builder.context().double()), long);
    let biased = builder.and(builder.binary(LLVMLShr, bits, long.const_int(52)), long.const_int(0x7ff));
    let mantissa = builder.or(builder.and(bits, long.const_int((1 << 52) - 1)), long.const_int(1 << 52));
    let of_two = |name, left, right| *builder.intrinsic(name, &[long], &[left, right]);
    let whole = long.const_int(1075);
    let down = of_two("llvm.umin", of_two("llvm.usub.sat", whole, biased), long.const_int(63));
    let up = builder.resize(of_two("llvm.usub.sat", biased, whole), to, false);
    let size = builder.binary(LLVMShl, builder.resize(builder.binary(LLVMLShr, mantissa, down), to, false), up);
    builder.select(builder.compare(IntPredicate::LLVMIntSLT, bits, long.zero()), builder.sub(to.zero(), size), size)
}
