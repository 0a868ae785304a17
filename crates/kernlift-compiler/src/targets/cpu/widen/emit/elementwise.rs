//! Instructions that work on vectors as they do on numbers.

use kernlift_bundle::CpuLevel;
use kernlift_llvm::FloatPredicate::*;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Inst, Opcode, Type, Value};

use super::Emitter;
use crate::targets::cpu::widen::shape::Shape;
use crate::targets::cpu::widen::types;

/// Intrinsics whose only type is that of their first argument. Any argument of another type is a constant flag.
const OF_ONE_TYPE: &str = "abs bitreverse bswap canonicalize ceil copysign ctlz ctpop cttz fabs floor fma fmuladd \
    fshl fshr is.fpclass maximum maximumnum maxnum minimum minimumnum minnum nearbyint rint round roundeven sadd.sat \
    sadd.with.overflow smax smin smul.with.overflow sqrt ssub.sat ssub.with.overflow trunc uadd.sat \
    uadd.with.overflow umax umin umul.with.overflow usub.sat usub.with.overflow";

/// Intrinsics whose types are those of their result and their first argument.
const OF_TWO_TYPES: &str = "fptosi.sat fptoui.sat scmp ucmp";

const BINARY: [Opcode; 18] = [
    LLVMAdd, LLVMSub, LLVMMul, LLVMUDiv, LLVMSDiv, LLVMURem, LLVMSRem, LLVMShl, LLVMLShr, LLVMAShr, LLVMAnd, LLVMOr,
    LLVMXor, LLVMFAdd, LLVMFSub, LLVMFMul, LLVMFDiv, LLVMFRem,
];

const CASTS: [Opcode; 13] = [
    LLVMTrunc,
    LLVMZExt,
    LLVMSExt,
    LLVMFPToUI,
    LLVMFPToSI,
    LLVMUIToFP,
    LLVMSIToFP,
    LLVMFPTrunc,
    LLVMFPExt,
    LLVMPtrToInt,
    LLVMIntToPtr,
    LLVMBitCast,
    LLVMAddrSpaceCast,
];

fn intrinsic_among(inst: Inst, names: &str) -> Option<String> {
    let name = inst.called_function()?.intrinsic_name()?;
    names.split(' ').any(|known| name.strip_prefix("llvm.") == Some(known)).then_some(name)
}

/// Whether `inst` takes only numbers, and has a form for vectors of them.
pub fn is_elementwise(inst: Inst) -> bool {
    let is_known = match inst.opcode() {
        LLVMFNeg | LLVMICmp | LLVMFCmp | LLVMSelect | LLVMFreeze | LLVMGetElementPtr => true,
        LLVMCall => intrinsic_among(inst, OF_ONE_TYPE).or_else(|| intrinsic_among(inst, OF_TWO_TYPES)).is_some(),
        opcode => BINARY.contains(&opcode) || CASTS.contains(&opcode),
    };
    let is_number = |ty: Type| types::members(ty).is_none();
    is_known
        && (inst.is_call() || is_number(inst.ty()))
        && inst.operands().iter().all(|operand| is_number(operand.ty()))
}

impl Emitter<'_> {
    /// The vector of `inst`, if there is a better way to it than lane by lane.
    pub(super) fn elementwise(&self, inst: Inst) -> Option<Value> {
        if !is_elementwise(inst) {
            return self.on_members(inst);
        }
        let operands = if inst.is_call() { inst.args() } else { inst.operands() };
        let stays_scalar = |index: usize| match inst.opcode() {
            LLVMGetElementPtr => self.shapes.of(operands[index]) == Shape::UNIFORM,
            LLVMSelect => index == 0 && self.shapes.of(operands[0]) == Shape::UNIFORM,
            LLVMCall => operands[index].ty() != operands[0].ty(),
            _ => false,
        };
        let widen = |(index, &operand)| if stays_scalar(index) { self.base(operand) } else { self.vector(operand) };
        let vectors: Vec<_> = operands.iter().enumerate().map(widen).collect();
        let wide = types::wide(inst.ty(), self.lanes);
        let result = match (inst.opcode(), intrinsic_among(inst, OF_TWO_TYPES).as_deref()) {
            (LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem, _) if !operands[1].is_constant() => {
                self.divide(inst, vectors[0], vectors[1])
            }
            (_, Some("llvm.fptosi.sat")) if saturates_inline(inst) => self.saturate(vectors[0], wide, true),
            (_, Some("llvm.fptoui.sat")) if saturates_inline(inst) => self.saturate(vectors[0], wide, false),
            (LLVMUIToFP | LLVMSIToFP, _) if self.lacks_conversion(inst) => {
                self.long_to_double(vectors[0], inst.is(LLVMSIToFP))
            }
            _ => self.apply(inst, &vectors, wide),
        };
        Some(if result.ty() == wide { result } else { self.splat(result) })
    }

    /// The operation of `inst` on other operands, without its promises about overflow, which lanes that are not
    /// running need not keep.
    pub(super) fn apply(&self, inst: Inst, operands: &[Value], result: Type) -> Value {
        let builder = &self.builder;
        let value = match (inst.opcode(), operands) {
            (LLVMFNeg, &[value]) => builder.float_neg(value),
            (LLVMFreeze, &[value]) => builder.freeze(value),
            (LLVMICmp, &[left, right]) => builder.compare(inst.int_predicate(), left, right),
            (LLVMFCmp, &[left, right]) => builder.float_compare(inst.float_predicate(), left, right),
            (LLVMSelect, &[condition, then, otherwise]) => builder.select(condition, then, otherwise),
            (LLVMGetElementPtr, _) => builder.index(inst.indexed_type(), operands[0], &operands[1..]),
            (LLVMCall, _) => match (intrinsic_among(inst, OF_ONE_TYPE), intrinsic_among(inst, OF_TWO_TYPES)) {
                (Some(name), _) => builder.intrinsic(&name, &[operands[0].ty()], operands).value(),
                (_, name) => {
                    builder.intrinsic(&name.expect("it is elementwise"), &[result, operands[0].ty()], operands).value()
                }
            },
            (cast, &[value]) => builder.cast(cast, value, result),
            (opcode, _) => builder.binary(opcode, operands[0], operands[1]),
        };
        if let Some((new, flags)) = value.as_inst().filter(|_| !operands.contains(&value)).zip(inst.fast_math()) {
            new.set_fast_math(flags);
        }
        value
    }

    fn lacks_conversion(&self, convert: Inst) -> bool {
        let types = (convert.operand(0).ty(), convert.ty());
        self.widener.level < CpuLevel::Avx512 && types == (self.types.int(64), self.types.double())
    }

    /// Each half is put in the low bits of a power of two, which makes it a double exactly. Their sum rounds once.
    fn long_to_double(&self, long: Value, signed: bool) -> Value {
        let (builder, ty, double) = (&self.builder, long.ty(), self.types.double().vector(self.lanes));
        let [low_unit, high_unit, sign] = [52, 84, 63].map(|power| 2f64.powi(power));
        let embed = |half, bits: u64| builder.bitcast(builder.binary(LLVMXor, half, ty.const_int(bits as i64)), double);
        let low = embed(builder.and(long, ty.const_int(u32::MAX.into())), low_unit.to_bits());
        let high =
            embed(builder.binary(LLVMLShr, long, ty.const_int(32)), high_unit.to_bits() | u64::from(signed) << 31);
        let bias = double.const_float(high_unit + low_unit + if signed { sign } else { 0.0 });
        builder.binary(LLVMFAdd, builder.binary(LLVMFSub, high, bias), low)
    }

    /// Rust's `as` from a float to an integer, which the back end would do one lane at a time.
    fn saturate(&self, float: Value, ty: Type, signed: bool) -> Value {
        let builder = &self.builder;
        let value_bits = ty.scalar().int_bits().expect("an integer") - u32::from(signed);
        let (limit, max) = (2f64.powi(value_bits as i32), (u64::MAX >> (64 - value_bits)) as i64);
        let test = |predicate, bound: f64| builder.float_compare(predicate, float, float.ty().const_float(bound));
        let converted = builder.cast(if signed { LLVMFPToSI } else { LLVMFPToUI }, float, ty);
        let capped = builder.select(test(LLVMRealOGE, limit), ty.const_int(max), converted);
        if signed {
            let floored = builder.select(test(LLVMRealOLE, -limit), ty.const_int(!max), capped);
            builder.select(test(LLVMRealORD, 0.0), floored, ty.zero())
        } else {
            builder.select(test(LLVMRealOGT, 0.0), capped, ty.zero())
        }
    }

    /// Instructions that only move the members of aggregates.
    fn on_members(&self, inst: Inst) -> Option<Value> {
        let builder = &self.builder;
        let vector = |index| self.vector(inst.operand(index));
        let lane_of_source = |index: usize| {
            let count = types::members(inst.operand(0).ty())?.len() as u64;
            inst.operand(index).as_uint().filter(|&lane| lane < count).map(|lane| lane as u32)
        };
        let wide = types::wide(inst.ty(), self.lanes);
        Some(match inst.opcode() {
            LLVMExtractValue => {
                inst.indices().into_iter().fold(vector(0), |whole, at| builder.extract_value(whole, at))
            }
            LLVMInsertValue => self.insert_at(vector(0), vector(1), &inst.indices()),
            LLVMExtractElement => {
                let lane = lane_of_source(1)?;
                builder.extract_value(vector(0), lane)
            }
            LLVMInsertElement => {
                let lane = lane_of_source(2)?;
                builder.insert_value(vector(0), vector(1), lane)
            }
            LLVMFreeze => types::map_leaves(builder, inst.ty(), wide, &[vector(0)], &|leaf| builder.freeze(leaf[0])),
            LLVMSelect if types::members(inst.operand(0).ty()).is_none() => {
                let condition = vector(0);
                let pick = |leaves: &[Value]| builder.select(condition, leaves[0], leaves[1]);
                types::map_leaves(builder, inst.ty(), wide, &[vector(1), vector(2)], &pick)
            }
            _ => return None,
        })
    }

    fn insert_at(&self, whole: Value, member: Value, path: &[u32]) -> Value {
        let Some((&at, rest)) = path.split_first() else { return member };
        self.builder.insert_value(whole, self.insert_at(self.builder.extract_value(whole, at), member, rest), at)
    }
}

fn saturates_inline(inst: Inst) -> bool {
    let (float, types) = (inst.operand(0).ty(), inst.ty().context());
    [types.float(), types.double()].contains(&float) && matches!(inst.ty().int_bits(), Some(2..=64))
}
