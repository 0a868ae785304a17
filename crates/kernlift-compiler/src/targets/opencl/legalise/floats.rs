//! Tests of a float's class, and the conversions for which OpenCL has no integer type.

use kernlift_llvm::IntPredicate::*;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Inst, Type, TypeKind, Value};

use super::apply;
use super::integers::{is_negative, negate_if, shift, sign_bit};

#[derive(Clone, Copy)]
struct Format {
    bits: u32,
    /// The bits of the fraction.
    precision: u32,
    bias: i64,
}

impl Format {
    fn of(ty: Type) -> Self {
        match ty.kind() {
            TypeKind::Float => Self { bits: 32, precision: 23, bias: 127 },
            _ => Self { bits: 64, precision: 52, bias: 1023 },
        }
    }

    fn infinity(self) -> i64 {
        (2 * self.bias + 1) << self.precision
    }
}

pub fn expand(builder: &Builder, name: &str, args: &[Value], result: Type) -> Option<Value> {
    match name {
        "is.fpclass" => Some(is_in_classes(builder, args[0], args[1].as_uint()?)),
        "fptosi.sat" | "fptoui.sat" if !matches!(result.int_bits()?, 32 | 64) => {
            Some(saturate(builder, args[0], result, name == "fptosi.sat"))
        }
        _ => None,
    }
}

pub fn lower_conversion(builder: &Builder, inst: Inst) -> Option<Value> {
    let is_wide = |ty: Type| ty.int_bits() > Some(64);
    match inst.opcode() {
        LLVMFPToSI | LLVMFPToUI if is_wide(inst.ty()) => {
            Some(saturate(builder, inst.operand(0), inst.ty(), inst.is(LLVMFPToSI)))
        }
        LLVMUIToFP if is_wide(inst.operand(0).ty()) => Some(from_wide(builder, inst.operand(0), inst.ty())),
        LLVMSIToFP if is_wide(inst.operand(0).ty()) => {
            let is_negative = is_negative(builder, inst.operand(0));
            let size = from_wide(builder, negate_if(builder, is_negative, inst.operand(0)), inst.ty());
            Some(builder.select(is_negative, builder.float_neg(size), size))
        }
        _ => None,
    }
}

/// `classes` has a bit for each kind of NaN, and then one for each range from minus to plus infinity.
fn is_in_classes(builder: &Builder, value: Value, classes: u64) -> Value {
    let format = Format::of(value.ty());
    let (ty, infinity, normal) = (builder.context().int(format.bits), format.infinity(), 1 << format.precision);
    let (bits, sign) = (builder.bitcast(value, ty), sign_bit(builder, ty, format.bits));
    let nans = [(infinity + 1, normal / 2 - 1), (infinity + normal / 2, normal / 2)];
    let numbers = [(0, 1), (1, normal - 1), (normal, infinity - normal), (infinity, 1)];
    let (size, negated) = (builder.and(bits, builder.not(sign)), builder.binary(LLVMXor, bits, sign));
    let negative = numbers.into_iter().rev().map(|range| (negated, range));
    let all = nans.map(|range| (size, range)).into_iter().chain(negative).chain(numbers.map(|range| (bits, range)));
    let wanted = all.enumerate().filter(|(class, _)| classes >> class & 1 != 0);
    wanted.fold(builder.context().int(1).zero(), |any, (_, (bits, (start, length)))| {
        builder.or(any, builder.compare(LLVMIntULT, builder.sub(bits, ty.const_int(start)), ty.const_int(length)))
    })
}

/// Takes the float's bits apart, which serves integers of any width.
fn saturate(builder: &Builder, value: Value, to: Type, is_signed: bool) -> Value {
    let (format, long) = (Format::of(value.ty()), builder.context().int(64));
    let to_bits = to.int_bits().expect("the result is an integer");
    let bits = builder.bitcast(value, builder.context().int(format.bits));
    let size = builder.resize(builder.and(bits, builder.not(sign_bit(builder, bits.ty(), format.bits))), long, false);
    let exponent = builder.sub(shift(builder, LLVMLShr, size, format.precision), long.const_int(format.bias));
    let at_least = |least: i64| builder.compare(LLVMIntSGE, exponent, long.const_int(least));

    let (one, precision) = (1i64 << format.precision, long.const_int(format.precision.into()));
    let digits = builder.or(builder.and(size, long.const_int(one - 1)), long.const_int(one));
    let lowered = builder.resize(builder.binary(LLVMLShr, digits, builder.sub(precision, exponent)), to, false);
    let [digits, by] = [digits, builder.sub(exponent, precision)].map(|part| builder.resize(part, to, false));
    let whole = builder.select(at_least(format.precision.into()), builder.binary(LLVMShl, digits, by), lowered);
    let whole = builder.select(at_least(0), whole, to.zero());

    let overflows = at_least(i64::from(to_bits - u32::from(is_signed)).min(format.bias + 1));
    let (is_negative, lowest) = (is_negative(builder, bits), sign_bit(builder, to, to_bits));
    let number = if is_signed {
        let limit = builder.select(is_negative, lowest, builder.not(lowest));
        builder.select(overflows, limit, negate_if(builder, is_negative, whole))
    } else {
        builder.select(is_negative, to.zero(), builder.select(overflows, to.const_int(-1), whole))
    };
    builder.select(builder.compare(LLVMIntUGT, size, long.const_int(format.infinity())), to.zero(), number)
}

/// The highest 64 bits round as the whole does, if the last of them is set when any lower one is.
fn from_wide(builder: &Builder, value: Value, to: Type) -> Value {
    let (format, ty, long) = (Format::of(to), value.ty(), builder.context().int(64));
    let zeros = apply(builder, "ctlz", &[value, builder.context().int(1).zero()], ty);
    let spare = ty.const_int((ty.int_bits().expect("it is an integer") - 64).into());
    let dropped = apply(builder, "usub.sat", &[spare, zeros], ty);
    let highest = builder.binary(LLVMLShr, value, dropped);
    let is_inexact = builder.compare(LLVMIntNE, builder.binary(LLVMShl, highest, dropped), value);
    let [highest, is_inexact, dropped] = [highest, is_inexact, dropped].map(|part| builder.resize(part, long, false));
    let exponent = apply(builder, "umin", &[dropped, long.const_int(format.bias + 1)], long);
    let scale = shift(builder, LLVMShl, builder.add(exponent, long.const_int(format.bias)), format.precision);
    let scale = builder.bitcast(builder.resize(scale, builder.context().int(format.bits), false), to);
    builder.binary(LLVMFMul, builder.cast(LLVMUIToFP, builder.or(highest, is_inexact), to), scale)
}
