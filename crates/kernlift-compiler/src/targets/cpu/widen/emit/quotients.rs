//! Division of integers, which x86 does slowly, and not for vectors.

use kernlift_llvm::IntPredicate::{LLVMIntEQ, LLVMIntULE};
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Inst, Value};

use super::{Emitter, Odds, is_elementwise};
use crate::targets::cpu::quotients;
use crate::targets::cpu::widen::shape::Shape;

/// Of the arithmetic on arguments that makes a divisor.
const MAX_DEPTH: u32 = 4;
/// Lifts an exact quotient past the errors of rounding, and no other as far as the next integer.
const MARGIN: f64 = 1.0 + 1.0 / (1u64 << 40) as f64;

impl Emitter<'_> {
    /// Without a sign. `divisor` is a value of the scalar function, whose base may be zero.
    pub(super) fn one_quotient(&self, dividend: Value, divisor: Value) -> Value {
        let (builder, long, base) = (&self.builder, self.types.int(64), self.base(divisor));
        let by_dividing = || quotients::by_dividing(builder, dividend, base);
        if divisor.is_constant() || !is_same_throughout(divisor, MAX_DEPTH) {
            return by_dividing();
        }
        let [left, right] = [dividend, base].map(|number| builder.resize(number, long, false));
        let quotient =
            builder.resize(quotients::by_multiplying(self.widener.module, builder, left, right), base.ty(), false);
        if base.ty().int_bits() <= Some(32) {
            return quotient;
        }
        let both_fit = self.test(LLVMIntULE, builder.or(left, right), long.const_int(u32::MAX.into()));
        self.choose(both_fit, Odds::Likely, || quotient, by_dividing)
    }

    /// A double holds the quotient of two 32-bit integers exactly enough, and wider ones are mostly as small.
    pub(super) fn divide(&self, inst: Inst, dividend: Value, divisor: Value) -> Value {
        let (builder, ty, is_signed) = (&self.builder, dividend.ty(), matches!(inst.opcode(), LLVMSDiv | LLVMSRem));
        let lane_by_lane = || {
            // A lane that is not running may hold zero.
            builder.binary(
                inst.opcode(),
                dividend,
                builder.select(self.flags(self.running()), divisor, ty.const_int(1)),
            )
        };
        match inst.ty().int_bits() {
            Some(..=32) => self.through_doubles(inst, [dividend, divisor], is_signed),
            Some(64) => {
                let fit = builder.compare(LLVMIntULE, builder.or(dividend, divisor), ty.const_int(i32::MAX.into()));
                let all_fit = builder.compare(LLVMIntEQ, builder.and(self.bits(fit), self.running()), self.running());
                let narrow = |vector| builder.resize(vector, self.types.int(32).vector(self.lanes), false);
                let quickly =
                    || builder.resize(self.through_doubles(inst, [dividend, divisor].map(narrow), true), ty, false);
                self.choose(all_fit, Odds::Likely, quickly, lane_by_lane)
            }
            _ => lane_by_lane(),
        }
    }

    fn through_doubles(&self, inst: Inst, [dividend, divisor]: [Value; 2], is_signed: bool) -> Value {
        let (builder, double) = (&self.builder, self.types.double());
        let (to_float, to_int) = if is_signed { (LLVMSIToFP, LLVMFPToSI) } else { (LLVMUIToFP, LLVMFPToUI) };
        let [left, right] = [dividend, divisor].map(|vector| builder.cast(to_float, vector, double.vector(self.lanes)));
        let real = if self.shapes.of(inst.operand(1)) == Shape::UNIFORM {
            let shared = builder.cast(to_float, self.base(inst.operand(1)), double);
            builder.binary(LLVMFMul, left, self.splat(builder.binary(LLVMFDiv, double.const_float(MARGIN), shared)))
        } else {
            builder.binary(LLVMFDiv, left, right)
        };
        let quotient = builder.freeze(builder.cast(to_int, real, dividend.ty()));
        match inst.opcode() {
            LLVMSDiv | LLVMUDiv => quotient,
            _ => builder.sub(dividend, builder.mul(quotient, divisor)),
        }
    }
}

/// Whether it comes from the launch's arguments and sizes alone.
fn is_same_throughout(value: Value, depth: u32) -> bool {
    value.as_inst().map_or(value.is_constant(), |inst| {
        let follows = || inst.operands().into_iter().all(|operand| is_same_throughout(operand, depth - 1));
        let is_read_from_context = inst.is(LLVMLoad) && inst.metadata("invariant.load").is_some();
        is_read_from_context || depth > 0 && is_elementwise(inst) && follows()
    })
}
