//! Linear values: the base, and the guard that says whether the other lanes follow from it.

use kernlift_llvm::IntPredicate::{self, *};
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Inst, Value};

use super::{Emitter, Odds, Slot};
use crate::targets::cpu::widen::shape::{Guard, Part, signedness};

impl Emitter<'_> {
    pub(super) fn linear(&self, inst: Inst) {
        let (value, (_, guard)) = (inst.value(), self.shapes.derive(inst));
        let operands = if inst.is_call() { inst.args() } else { inst.operands() };
        let needed = match guard {
            Guard::Picks(side) => vec![operands[0], operands[side]],
            _ => operands.clone(),
        };
        let operands_hold = self.all(needed.into_iter().map(|operand| self.holds(operand)));
        let (base, guard_holds) = self.base_and_guard(inst, &operands, guard, operands_hold);
        self.write(Slot::Value(value, Part::Base), base);

        if self.shapes.of(value).is_guarded() {
            let holds = self.builder.and(operands_hold, guard_holds);
            self.write(Slot::Value(value, Part::Holds), holds);
            if !self.shapes.is_recomputed(value) {
                let vector = self.unless_it_holds(value, || self.elementwise(inst).expect("it is elementwise"));
                self.write(Slot::Value(value, Part::Fallback), vector);
            }
        }
    }

    fn base_and_guard(&self, inst: Inst, operands: &[Value], guard: Guard, operands_hold: Value) -> (Value, Value) {
        let builder = &self.builder;
        let firsts: Vec<_> = operands.iter().map(|&operand| self.base(operand)).collect();
        let lasts = || operands.iter().map(|&operand| self.last(operand)).collect::<Vec<_>>();
        let apply = |values: &[Value]| self.apply(inst, values, inst.ty());
        match guard {
            Guard::None if inst.is_disjoint_or() => (builder.add(firsts[0], firsts[1]), self.all([])),
            Guard::None => (apply(&firsts), self.all([])),
            Guard::Promised { signed } => (self.extended(operands[0], signed), self.all([])),
            Guard::NoWrap { signed } => (apply(&firsts), self.does_not_wrap(operands[0], signed)),
            Guard::EndsAgree { signed } => {
                let base = apply(&firsts);
                let no_wraps = operands.iter().map(|&operand| self.does_not_wrap(operand, signed));
                (base, self.all(no_wraps.chain([self.test(LLVMIntEQ, base, apply(&lasts()))])))
            }
            Guard::NeverEqual => {
                let stride = self.stride(operands[0]) - self.stride(operands[1]);
                // The operand that is catching up must be further behind than it gains in a group.
                let (chaser, leader) = if stride > 0 { (firsts[0], firsts[1]) } else { (firsts[1], firsts[0]) };
                let gap = builder.sub(self.as_integer(leader), self.as_integer(chaser));
                let base = inst.ty().const_int((inst.int_predicate() == LLVMIntNE).into());
                (base, self.test(LLVMIntUGT, gap, gap.ty().const_int(self.span(stride.abs()))))
            }
            Guard::OneQuotient { signed } => {
                let [dividend, divisor] = firsts[..] else { unreachable!("a division has two operands") };
                let zero = divisor.ty().zero();
                let signs =
                    signed.then(|| [self.test(LLVMIntSGE, dividend, zero), self.test(LLVMIntSGT, divisor, zero)]);
                let usable = self.all(
                    [operands_hold, self.test(LLVMIntNE, divisor, zero)].into_iter().chain(signs.into_iter().flatten()),
                );
                let quotient = self.one_quotient(dividend, operands[1]);
                let remainder = builder.sub(dividend, builder.mul(quotient, divisor));
                let is_remainder = matches!(inst.opcode(), LLVMURem | LLVMSRem);
                let base = if is_remainder { remainder } else { quotient };
                let span = divisor.ty().const_int(self.span(self.stride(operands[0])));
                let has_room = self.test(LLVMIntUGT, builder.sub(divisor, remainder), span);
                (base, self.all([usable, has_room, self.does_not_wrap(operands[0], signed)]))
            }
            Guard::LowBits => {
                let (base, mask) = (apply(&firsts), firsts[1]);
                let stray_bits = builder.and(builder.add(mask, mask.ty().const_int(1)), mask);
                let span = mask.ty().const_int(self.span(self.stride(operands[0])));
                let has_room = self.test(LLVMIntUGE, builder.sub(mask, base), span);
                (base, self.all([self.test(LLVMIntEQ, stray_bits, mask.ty().zero()), has_room]))
            }
            Guard::Picks(side) => {
                (firsts[side], self.test(LLVMIntEQ, firsts[0], firsts[0].ty().const_int((side == 1).into())))
            }
            Guard::Stays { operand, relation } => {
                let (moving, other) = (operands[operand], firsts[1 - operand]);
                let limit = if other.ty() == moving.ty() { other } else { moving.ty().zero() };
                let is_rising = self.stride(moving) > 0;
                let stays_below = matches!(relation, LLVMIntSLE | LLVMIntULE);
                let nearest = if is_rising == stays_below { self.last(moving) } else { firsts[operand] };
                let subtracts = inst.called_function().is_some_and(|callee| callee.name().starts_with("llvm.usub"));
                let base = if subtracts { builder.sub(firsts[0], limit) } else { firsts[operand] };
                (
                    base,
                    self.all([self.does_not_wrap(moving, signedness(relation)), self.test(relation, nearest, limit)]),
                )
            }
        }
    }

    /// Whether a linear `condition` is `wanted` in every lane. It may say no where it is.
    pub(super) fn surely(&self, condition: Value, wanted: bool) -> Value {
        let Some((index, limit)) = self.as_bounds_check(condition, wanted) else {
            let is_wanted = self.test(LLVMIntEQ, self.base(condition), condition.ty().const_int(wanted.into()));
            return self.builder.and(self.holds(condition), is_wanted);
        };
        // The limit is mostly the same for every group, so this leaves one comparison in the loop.
        let span = limit.ty().const_int(self.span(self.stride(index)));
        let room = self.builder.intrinsic("llvm.usub.sat", &[limit.ty()], &[self.base(limit), span]);
        self.all([self.holds(index), self.holds(limit), self.test(LLVMIntULT, self.base(index), *room)])
    }

    /// The two sides, if `condition` is `wanted` wherever a rising index is below a limit that the lanes share.
    fn as_bounds_check(&self, condition: Value, wanted: bool) -> Option<(Value, Value)> {
        let compare = condition.as_inst().filter(|inst| inst.is(LLVMICmp) && !inst.operand(0).ty().is_pointer())?;
        let (index, limit) = match (compare.int_predicate(), wanted) {
            (LLVMIntULT | LLVMIntULE, true) | (LLVMIntUGE | LLVMIntUGT, false) => (0, 1),
            (LLVMIntUGT | LLVMIntUGE, true) | (LLVMIntULE | LLVMIntULT, false) => (1, 0),
            _ => return None,
        };
        let [index, limit] = [index, limit].map(|at| compare.operand(at));
        let strides = [index, limit].map(|side| self.shapes.of(side).stride());
        matches!(strides, [Some(1..), Some(0)]).then_some((index, limit))
    }

    /// The base of a value that never wraps, worked out in 64 bits. Lane 0 need not be running, so its own may have.
    fn extended(&self, value: Value, signed: bool) -> Value {
        let Some(inst) = value.as_inst().filter(|_| self.stride(value) != 0) else {
            return self.builder.resize(self.base(value), self.types.int(64), signed);
        };
        let operand = |at| self.extended(inst.operand(at), signed);
        match inst.opcode() {
            LLVMTrunc => self.base(inst.operand(0)),
            LLVMOr => self.builder.add(operand(0), operand(1)),
            opcode => self.builder.binary(opcode, operand(0), operand(1)),
        }
    }

    /// AVX2 converts no vector of 64-bit integers to floats, but an index nearly always fits in 32 bits.
    pub(super) fn index_to_float(&self, convert: Inst, otherwise: impl FnOnce() -> Value) -> Value {
        const LIMIT: i64 = 1 << 30;
        let (builder, index, narrow) = (&self.builder, convert.operand(0), self.types.int(32));
        let Some(stride) = self.shapes.of(index).stride().filter(|stride| stride.unsigned_abs() < 1 << 16) else {
            return otherwise();
        };
        let bias = index.ty().const_int(if convert.is(LLVMSIToFP) { LIMIT / 2 } else { 0 });
        let is_small = |end| self.test(LLVMIntULT, builder.add(end, bias), index.ty().const_int(LIMIT));
        let fits = self.all([self.holds(index), is_small(self.base(index)), is_small(self.last(index))]);
        let lanes = || self.spread(builder.resize(self.base(index), narrow, true), stride);
        let quickly = || builder.cast(LLVMSIToFP, lanes(), convert.ty().vector(self.lanes));
        self.choose(fits, Odds::Likely, quickly, || self.as_fallback(otherwise))
    }

    fn stride(&self, value: Value) -> i64 {
        self.shapes.of(value).stride().expect("the operands of a linear value are linear")
    }

    /// From the first lane to the last.
    fn span(&self, stride: i64) -> i64 {
        stride * i64::from(self.lanes - 1)
    }

    fn last(&self, value: Value) -> Value {
        self.advance(self.base(value), self.types.int(64).const_int(self.span(self.stride(value))))
    }

    fn does_not_wrap(&self, value: Value, signed: bool) -> Value {
        let predicate = match (self.stride(value).signum(), signed) {
            (0, _) => return self.all([]),
            (1, true) => LLVMIntSLT,
            (1, false) => LLVMIntULT,
            (_, true) => LLVMIntSGT,
            (_, false) => LLVMIntUGT,
        };
        self.test(predicate, self.base(value), self.last(value))
    }

    fn as_integer(&self, value: Value) -> Value {
        if value.ty().is_pointer() { self.builder.cast(LLVMPtrToInt, value, self.types.int(64)) } else { value }
    }

    /// A base may be poison when its guard has failed, and that must not poison the guards that include that one.
    pub(super) fn test(&self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.builder.freeze(self.builder.compare(predicate, left, right))
    }

    pub(super) fn all(&self, conditions: impl IntoIterator<Item = Value>) -> Value {
        let unknown = conditions.into_iter().filter(|condition| condition.as_uint() != Some(1));
        unknown.reduce(|all, condition| self.builder.and(all, condition)).unwrap_or(self.types.int(1).const_int(1))
    }
}
