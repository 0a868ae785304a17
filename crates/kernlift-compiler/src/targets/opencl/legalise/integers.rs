//! The integer intrinsics at any width, from plain operations and the few that OpenCL has for 32 and 64 bits.

use kernlift_llvm::IntPredicate::*;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Inst, Opcode, Type, Value};

use super::apply;

pub fn expand(builder: &Builder, name: &str, args: &[Value], bits: u32, result: Type) -> Option<Value> {
    let (a, b, ty) = (args[0], args[args.len().min(2) - 1], args[0].ty());
    let is_native = bits == 32 || bits == 64;
    let choose = |predicate| builder.select(builder.compare(predicate, a, b), a, b);
    let order = |greater, less| {
        let [greater, less] = [greater, less].map(|it| builder.resize(builder.compare(it, a, b), result, false));
        builder.sub(greater, less)
    };
    Some(match name {
        "smin" | "smax" | "umin" | "umax" | "ctpop" | "ctlz" if is_native => return None,
        "fshl" if is_native && a == b => return None,
        "fshr" if is_native && a == b => apply(builder, "fshl", &[a, a, negate(builder, args[2])], ty),
        "smin" => choose(LLVMIntSLT),
        "smax" => choose(LLVMIntSGT),
        "umin" => choose(LLVMIntULT),
        "umax" => choose(LLVMIntUGT),
        "scmp" => order(LLVMIntSGT, LLVMIntSLT),
        "ucmp" => order(LLVMIntUGT, LLVMIntULT),
        "abs" => negate_if(builder, is_negative(builder, a), a),
        "bswap" => reverse(builder, a, bits, 8),
        "bitreverse" => reverse(builder, a, bits, 1),
        "ctpop" | "ctlz" => count(builder, name, a, bits),
        "cttz" => apply(builder, "ctpop", &[builder.and(builder.not(a), builder.sub(a, ty.const_int(1)))], ty),
        "fshl" | "fshr" if bits == 1 => args[usize::from(name == "fshr")],
        "fshl" | "fshr" => {
            let width = ty.const_int(bits.into());
            let by = builder.binary(LLVMURem, args[2], width);
            let rest = builder.sub(width, by);
            let (left, right, unmoved) = if name == "fshl" { (by, rest, a) } else { (rest, by, b) };
            let joined = builder.or(builder.binary(LLVMShl, a, left), builder.binary(LLVMLShr, b, right));
            builder.select(builder.is_nonzero(by), joined, unmoved)
        }
        _ => {
            let (operation, kind) = name.split_once('.')?;
            let (value, overflows) = checked(builder, operation, a, b, bits)?;
            match kind {
                "with.overflow" => builder.insert_value(builder.insert_value(result.poison(), value, 0), overflows, 1),
                "sat" => builder.select(overflows, limit(builder, operation, a, bits), value),
                _ => return None,
            }
        }
    })
}

/// The writer divides only unsigned integers of more than 64 bits.
pub fn lower_division(builder: &Builder, inst: Inst) -> Option<Value> {
    if !matches!(inst.opcode(), LLVMSDiv | LLVMSRem) || inst.ty().int_bits()? <= 64 {
        return None;
    }
    let (a, b) = (inst.operand(0), inst.operand(1));
    let (opcode, sign) = if inst.is(LLVMSDiv) { (LLVMUDiv, builder.binary(LLVMXor, a, b)) } else { (LLVMURem, a) };
    let [a, b] = [a, b].map(|value| negate_if(builder, is_negative(builder, value), value));
    Some(negate_if(builder, is_negative(builder, sign), builder.binary(opcode, a, b)))
}

pub fn is_negative(builder: &Builder, value: Value) -> Value {
    builder.compare(LLVMIntSLT, value, value.ty().zero())
}

fn negate(builder: &Builder, value: Value) -> Value {
    builder.sub(value.ty().zero(), value)
}

pub fn negate_if(builder: &Builder, condition: Value, value: Value) -> Value {
    builder.select(condition, negate(builder, value), value)
}

pub fn shift(builder: &Builder, opcode: Opcode, value: Value, by: u32) -> Value {
    builder.binary(opcode, value, value.ty().const_int(by.into()))
}

/// The lowest signed number.
pub fn sign_bit(builder: &Builder, ty: Type, bits: u32) -> Value {
    shift(builder, LLVMShl, ty.const_int(1), bits - 1)
}

/// The wrapped result of an operation such as `sadd`, and whether it overflowed.
fn checked(builder: &Builder, operation: &str, a: Value, b: Value, bits: u32) -> Option<(Value, Value)> {
    let (is_signed, xor) = (operation.starts_with('s'), |left, right| builder.binary(LLVMXor, left, right));
    Some(match operation {
        "uadd" | "sadd" => {
            let sum = builder.add(a, b);
            let signed = || is_negative(builder, builder.and(xor(a, sum), xor(b, sum)));
            (sum, if is_signed { signed() } else { builder.compare(LLVMIntULT, sum, a) })
        }
        "usub" | "ssub" => {
            let difference = builder.sub(a, b);
            let signed = || is_negative(builder, builder.and(xor(a, b), xor(a, difference)));
            (difference, if is_signed { signed() } else { builder.compare(LLVMIntULT, a, b) })
        }
        "umul" | "smul" => {
            let widen = |value| builder.resize(value, builder.context().int(2 * bits), is_signed);
            let whole = builder.mul(widen(a), widen(b));
            let product = builder.resize(whole, a.ty(), false);
            (product, builder.compare(LLVMIntNE, whole, widen(product)))
        }
        "ushl" | "sshl" => {
            let shifted = builder.binary(LLVMShl, a, b);
            let back = builder.binary(if is_signed { LLVMAShr } else { LLVMLShr }, shifted, b);
            (shifted, builder.compare(LLVMIntNE, back, a))
        }
        _ => return None,
    })
}

/// What an operation saturates to. A signed one overflows only on the side of its first operand.
fn limit(builder: &Builder, operation: &str, a: Value, bits: u32) -> Value {
    let lowest = sign_bit(builder, a.ty(), bits);
    match operation {
        "usub" => a.ty().zero(),
        "uadd" | "ushl" => a.ty().const_int(-1),
        _ => builder.select(is_negative(builder, a), lowest, builder.not(lowest)),
    }
}

/// Reverses the order of the groups of `unit` bits, by swapping ever larger neighbours.
fn reverse(builder: &Builder, value: Value, bits: u32, unit: u32) -> Value {
    let whole = bits.next_power_of_two();
    let ty = builder.context().int(whole);
    let mut swapped = builder.resize(value, ty, false);
    for size in (unit.ilog2()..whole.ilog2()).map(|power| 1 << power) {
        let divisor = builder.add(shift(builder, LLVMShl, ty.const_int(1), size), ty.const_int(1));
        let lower_groups = builder.binary(LLVMUDiv, ty.const_int(-1), divisor);
        let raised = shift(builder, LLVMShl, builder.and(swapped, lower_groups), size);
        swapped = builder.or(raised, builder.and(shift(builder, LLVMLShr, swapped, size), lower_groups));
    }
    builder.resize(shift(builder, LLVMLShr, swapped, whole - bits), value.ty(), false)
}

/// `ctpop` or `ctlz`, word by word.
fn count(builder: &Builder, name: &str, value: Value, bits: u32) -> Value {
    let word_bits = if bits < 32 { 32 } else { 64 };
    let word = builder.context().int(word_bits);
    let mut total = if name == "ctpop" { word.zero() } else { word.const_int(bits.into()) };
    for start in (0..bits).step_by(word_bits as usize) {
        let part = builder.resize(shift(builder, LLVMLShr, value, start), word, false);
        total = if name == "ctpop" {
            builder.add(total, apply(builder, name, &[part], word))
        } else {
            let zeros = apply(builder, name, &[part, builder.context().int(1).zero()], word);
            let above = word.const_int(i64::from(bits) - i64::from(start + word_bits));
            builder.select(builder.is_nonzero(part), builder.add(zeros, above), total)
        };
    }
    builder.resize(total, value.ty(), false)
}
