//! Exact quotients and square roots from multiplications.
//!
//! Each starts from a close guess, whose residual one `fma` gives. The true result is the guess plus the residual times
//! a slope that is known only nearly. So the sum is rounded twice, with a slope that is too low and one that is too
//! high. Rounding keeps order, so where the two agree they are right. Elsewhere the divider does it after all.

use kernlift_llvm::FloatPredicate::{LLVMRealOEQ, LLVMRealOGE, LLVMRealOLE};
use kernlift_llvm::IntPredicate::{LLVMIntEQ, LLVMIntUGE};
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Inst, Type, TypeKind, Value};

use super::{Emitter, Odds};
use crate::targets::cpu::context::{self, field};
use crate::targets::cpu::registers;
use crate::targets::cpu::widen::divider::REGISTER_BITS;
use crate::targets::cpu::widen::shape::Shape;

/// What depends on the precision. The last three are exponents of two.
#[derive(Clone, Copy)]
struct Format {
    bits: u32,
    /// Below this, a residual may underflow.
    tiny: i32,
    /// Above the relative error of a rounded reciprocal, and of one from [`Emitter::estimate`].
    rounded_slack: i32,
    estimated_slack: i32,
}

impl Format {
    fn of(ty: Type) -> Self {
        match ty.scalar().kind() {
            TypeKind::Float => Self { bits: 32, tiny: -76, rounded_slack: -21, estimated_slack: -13 },
            _ => Self { bits: 64, tiny: -914, rounded_slack: -50, estimated_slack: -26 },
        }
    }
}

impl Emitter<'_> {
    pub(super) fn sparing_a_slow_divider(&self, inst: Inst) -> Value {
        let Some(at) = context::find_param(self.scalar) else { return self.without_divider(inst) };
        let launch = self.base(self.scalar.params()[at]);
        let flag = context::read(&self.builder, self.types.int(32), launch, field!(has_quick_divider));
        let plainly = || self.elementwise(inst).expect("it is elementwise");
        self.choose(self.builder.is_nonzero(*flag), Odds::Even, plainly, || self.without_divider(inst))
    }

    fn without_divider(&self, inst: Inst) -> Value {
        let first = self.vector(inst.operand(0));
        let ([low, high], is_in_range) = match inst.is(LLVMFDiv) {
            true => self.quotients(first, inst.operand(1)),
            false => self.roots(first),
        };
        let builder = &self.builder;
        let right = self.bits(builder.and(is_in_range, builder.float_compare(LLVMRealOEQ, low, high)));
        let all_are_right = builder.compare(LLVMIntEQ, builder.and(right, self.running()), self.running());
        self.choose(all_are_right, Odds::Likely, || low, || self.elementwise(inst).expect("it is elementwise"))
    }

    fn quotients(&self, dividend: Value, divisor: Value) -> ([Value; 2], Value) {
        let (builder, format, divisors) = (&self.builder, Format::of(dividend.ty()), self.vector(divisor));
        let excess = |guess| self.fma(guess, divisors, builder.float_neg(dividend));
        let mut is_in_range = self.is_zero_or_not_tiny(dividend);
        let (first_guess, guess, slopes) = if self.shapes.of(divisor) == Shape::UNIFORM {
            let inverse = builder.binary(LLVMFDiv, divisor.ty().const_float(1.0), self.base(divisor));
            // Above this, the reciprocal may be subnormal.
            let limit = divisor.ty().const_float(2f64.powi(-format.tiny));
            let size = *builder.intrinsic("llvm.fabs", &[divisor.ty()], &[self.base(divisor)]);
            is_in_range = builder.and(is_in_range, self.splat(builder.float_compare(LLVMRealOLE, size, limit)));
            let guess = builder.binary(LLVMFMul, dividend, self.splat(inverse));
            (guess, guess, self.around(inverse, -1.0, format.rounded_slack).map(|slope| self.splat(slope)))
        } else {
            let inverse = self.estimate(divisors, false);
            let (guess, slopes) =
                (builder.binary(LLVMFMul, dividend, inverse), self.around(inverse, -1.0, format.estimated_slack));
            (guess, self.fma(excess(guess), slopes[0], guess), slopes)
        };
        let residual = excess(guess);
        let [low, high] = slopes.map(|slope| self.fma(residual, slope, guess));
        // With a negative divisor, a zero comes out positive.
        let signed = || *builder.intrinsic("llvm.copysign", &[low.ty()], &[low, first_guess]);
        ([if divisor.as_float() > Some(0.0) { low } else { signed() }, high], is_in_range)
    }

    fn roots(&self, square: Value) -> ([Value; 2], Value) {
        let (builder, format, inverse) = (&self.builder, Format::of(square.ty()), self.estimate(square, true));
        let lack = |guess| self.fma(builder.float_neg(guess), guess, square);
        let (guess, slopes) =
            (builder.binary(LLVMFMul, square, inverse), self.around(inverse, 0.5, format.estimated_slack));
        let guess = self.fma(lack(guess), slopes[0], guess);
        let (residual, least) = (lack(guess), square.ty().const_float(2f64.powi(format.tiny)));
        (slopes.map(|slope| self.fma(residual, slope, guess)), builder.float_compare(LLVMRealOGE, square, least))
    }

    /// Of the reciprocal of `value`, or of its root. The instructions give 14 bits, and a step of Newton's method makes
    /// that 27 for doubles.
    fn estimate(&self, value: Value, of_root: bool) -> Value {
        let (builder, bits) = (&self.builder, Format::of(value.ty()).bits);
        let (what, suffix) = (if of_root { "rsqrt14" } else { "rcp14" }, if bits == 32 { "ps" } else { "pd" });
        let (name, lanes) = (format!("llvm.x86.avx512.{what}.{suffix}.512"), REGISTER_BITS / bits);
        let all = self.types.int(lanes).const_int(-1);
        let in_register = |args: &[Value]| *builder.intrinsic(&name, &[], &[args[0], args[0].ty().zero(), all]);
        let guess = registers::map(builder, &[builder.freeze(value)], lanes, in_register);
        if bits == 32 {
            return guess;
        }
        let scaled = |by: Value| builder.binary(LLVMFMul, guess, by);
        let (factor, step) =
            if of_root { (scaled(value), scaled(value.ty().const_float(0.5))) } else { (value, guess) };
        self.fma(self.fma(builder.float_neg(factor), guess, value.ty().const_float(1.0)), step, guess)
    }

    /// `factor` times a little less than `value`, and times a little more.
    fn around(&self, value: Value, factor: f64, slack: i32) -> [Value; 2] {
        let scaled = |side: f64| value.ty().const_float(factor * (1.0 + side * 2f64.powi(slack)));
        [-1.0, 1.0].map(|side| self.builder.binary(LLVMFMul, value, scaled(side)))
    }

    fn is_zero_or_not_tiny(&self, value: Value) -> Value {
        let (builder, format) = (&self.builder, Format::of(value.ty()));
        let word = self.types.int(format.bits).vector(self.lanes);
        // Without its sign, and less one, a zero is the largest word.
        let ranked = |number: Value| {
            let bits = builder.bitcast(number, word);
            builder.sub(builder.add(bits, bits), word.const_int(1))
        };
        builder.compare(LLVMIntUGE, ranked(value), ranked(value.ty().const_float(2f64.powi(format.tiny))))
    }

    fn fma(&self, left: Value, right: Value, addend: Value) -> Value {
        *self.builder.intrinsic("llvm.fma", &[left.ty()], &[left, right, addend])
    }
}
