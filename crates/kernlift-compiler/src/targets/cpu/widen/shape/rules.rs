//! The shape of an instruction's result, from those of its operands.

use kernlift_llvm::IntPredicate::{self, *};
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Function, Inst, Place, Type, Value};

use super::{Shape, Shapes};
use crate::builtins::Builtin;
use crate::targets::cpu::widen::emit::is_elementwise;
use crate::targets::cpu::widen::types;

/// Of the arithmetic that is done again in 64 bits.
const MAX_PROMISE_DEPTH: u32 = 6;

/// What must hold for a result to be linear, besides its operands being so.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guard {
    None,
    /// Nothing, since the program promises that the operand of this extension does not wrap.
    Promised {
        signed: bool,
    },
    /// The first operand does not wrap round between the first lane and the last.
    NoWrap {
        signed: bool,
    },
    /// No operand wraps, and the first and last lanes have the same result, so those between have it too.
    EndsAgree {
        signed: bool,
    },
    /// In no lane are the operands equal.
    NeverEqual,
    /// All lanes have the same quotient.
    OneQuotient {
        signed: bool,
    },
    /// The second operand is a mask of low bits, and the lanes differ only in those.
    LowBits,
    /// The `select` picks this operand.
    Picks(usize),
    /// In every lane, `operand` stands in this relation to the other one, or to zero if there is no other.
    Stays {
        operand: usize,
        relation: IntPredicate,
    },
}

pub fn signedness(predicate: IntPredicate) -> bool {
    matches!(predicate, LLVMIntSGT | LLVMIntSGE | LLVMIntSLT | LLVMIntSLE)
}

/// Whether one call can stand for several with the same arguments.
pub fn is_pure(function: Function) -> bool {
    // `memory` has two bits for each kind of location, and the higher means "writes".
    const WRITES: u64 = 0xAAAA_AAAA;
    let memory = function.attributes().get(Place::Function, "memory").and_then(|memory| memory.number());
    memory.is_some_and(|memory| memory & WRITES == 0) && !function.attributes().has("convergent")
}

fn bits_of(ty: Type) -> Option<u32> {
    if ty.is_pointer() { Some(64) } else { ty.int_bits().filter(|&bits| bits <= 64) }
}

impl Shapes {
    /// Not for a phi.
    pub fn derive(&self, inst: Inst) -> (Shape, Guard) {
        let operands: Vec<_> = inst.operands().into_iter().map(|operand| self.of(operand)).collect();
        let callee = inst.called_function();
        let has_effects = match inst.opcode() {
            LLVMAlloca if self.interleaved.contains(inst) => return (Shape::UNIFORM, Guard::None),
            LLVMLoad if self.interleaved.local_of(inst).is_some() => true,
            LLVMAlloca => return (Shape::exact(types::local_stride(self.layout, inst) as i64), Guard::None),
            LLVMCall if callee.and_then(Builtin::of) == Some(Builtin::WarpBallot) => {
                return (if operands[0] == Shape::UNIFORM { Shape::UNIFORM } else { Shape::Varying }, Guard::None);
            }
            LLVMCall => !callee.is_some_and(is_pure),
            _ => inst.ordering().is_some() || inst.is_volatile(),
        };
        if has_effects {
            return (Shape::Varying, Guard::None);
        }
        if operands.iter().all(|&shape| shape == Shape::UNIFORM) {
            return (Shape::UNIFORM, Guard::None);
        }
        let linear = || {
            let strides: Vec<_> = operands.iter().map(|shape| shape.stride()).collect::<Option<_>>()?;
            let unused = 64 - bits_of(inst.ty())?;
            let (stride, guard) = self.stride_of(inst, &strides)?;
            let is_certain = matches!(guard, Guard::None | Guard::Promised { .. });
            let guarded = !is_certain || operands.iter().any(|shape| shape.is_guarded());
            let stride = stride << unused >> unused;
            (stride == 0 || unused < 63).then_some((Shape::Linear { stride, guarded }, guard))
        };
        linear().unwrap_or((Shape::Varying, Guard::None))
    }

    fn stride_of(&self, inst: Inst, strides: &[i64]) -> Option<(i64, Guard)> {
        let constant = || inst.operand(1).as_int();
        let exact = |stride| Some((stride, Guard::None));
        match (inst.opcode(), strides) {
            (LLVMLoad, [0]) => return exact(0),
            _ if !is_elementwise(inst) => return None,
            (LLVMUDiv | LLVMURem | LLVMSDiv | LLVMSRem, _) => {}
            _ if strides.iter().all(|&stride| stride == 0) => return exact(0),
            (LLVMAdd, &[a, b]) => return exact(a.wrapping_add(b)),
            (LLVMOr, &[a, b]) if inst.is_disjoint_or() => return exact(a.wrapping_add(b)),
            (LLVMSub, &[a, b]) => return exact(a.wrapping_sub(b)),
            (LLVMXor, &[a, 0]) if constant() == Some(-1) => return exact(a.wrapping_neg()),
            (LLVMMul, &[a, 0]) => return exact(a.wrapping_mul(constant()?)),
            (LLVMShl, &[a, 0]) => return exact(a.checked_shl(constant()?.try_into().ok()?)?),
            (LLVMTrunc | LLVMFreeze | LLVMPtrToInt, &[a]) => return exact(a),
            (LLVMIntToPtr, &[a]) if bits_of(inst.operand(0).ty()) == Some(64) => return exact(a),
            (LLVMGetElementPtr, _) => return exact(self.stride_of_address(inst)?),
            (LLVMSelect, &[0, a, b]) if a == b => return exact(a),
            (LLVMSelect, &[0, a, 0]) => return Some((a, Guard::Picks(1))),
            (LLVMSelect, &[0, 0, b]) => return Some((b, Guard::Picks(2))),
            (LLVMICmp, &[a, b]) if a == b && matches!(inst.int_predicate(), LLVMIntEQ | LLVMIntNE) => return exact(0),
            _ => {}
        }
        let extensions = [(true, inst.extends_sign()), (false, inst.is(LLVMZExt))];
        let is_promised = |&(signed, is_one): &(bool, bool)| is_one && self.never_wraps(inst.operand(0), signed, 0);
        if let Some((signed, _)) = extensions.into_iter().find(is_promised).filter(|_| inst.ty().int_bits() == Some(64))
        {
            return Some((strides[0], Guard::Promised { signed }));
        }
        let bits = bits_of(inst.operand(0).ty())?;
        strides.iter().all(|&stride| self.is_short(stride, bits)).then(|| self.guarded_stride_of(inst, strides))?
    }

    /// A guard looks at the first and last lanes, which tells of the rest only if they cannot wrap twice.
    fn is_short(&self, stride: i64, bits: u32) -> bool {
        self.extent(stride) < 1 << (bits.max(2) - 2)
    }

    /// Whether the lanes that run have what the same arithmetic gives in 64 bits, with the same stride.
    fn never_wraps(&self, value: Value, signed: bool, depth: u32) -> bool {
        let Shape::Linear { stride, guarded: false } = self.of(value) else { return false };
        let is_safe = |inst: &Inst| inst.never_wraps(signed) && depth < MAX_PROMISE_DEPTH;
        let Some(inst) = value.as_inst().filter(is_safe).filter(|_| stride != 0) else { return stride == 0 };
        let (first, holds_for) =
            (self.of(inst.operand(0)).stride(), |at| self.never_wraps(inst.operand(at), signed, depth + 1));
        let is_scaled_by = |factor: Option<i64>| factor.zip(first).and_then(|(a, b)| a.checked_mul(b)) == Some(stride);
        bits_of(inst.ty()).is_some_and(|bits| self.is_short(stride, bits))
            && match inst.opcode() {
                LLVMTrunc => inst.operand(0).ty().int_bits() == Some(64) && first == Some(stride),
                LLVMMul => {
                    is_scaled_by(inst.operand(1).as_int().filter(|&factor| signed || factor > 0)) && holds_for(0)
                }
                LLVMShl => {
                    is_scaled_by(inst.operand(1).as_uint().filter(|&by| by < 62).map(|by| 1 << by)) && holds_for(0)
                }
                _ => holds_for(0) && holds_for(1),
            }
    }

    fn guarded_stride_of(&self, inst: Inst, strides: &[i64]) -> Option<(i64, Guard)> {
        let constant = || inst.operand(1).as_int();
        let signed = matches!(inst.opcode(), LLVMSExt | LLVMAShr | LLVMSDiv | LLVMSRem);
        // A pattern that starts anew within most groups is not worth a guess.
        let outlasts_a_group = |period: u64, stride| u128::from(period) >= self.extent(stride);
        match (inst.opcode(), strides) {
            (LLVMSExt | LLVMZExt, &[a]) => Some((a, Guard::NoWrap { signed })),
            (LLVMLShr | LLVMAShr, &[a, 0]) => match 1i64 << constant().filter(|shift| (0..63).contains(shift))? {
                divisor if a % divisor == 0 => Some((a / divisor, Guard::NoWrap { signed })),
                divisor => outlasts_a_group(divisor as u64, a).then_some((0, Guard::EndsAgree { signed })),
            },
            (LLVMAnd, &[a, 0]) => match constant().map(|mask| mask as u64) {
                None => (a > 0).then_some((a, Guard::LowBits)),
                Some(mask) if mask.wrapping_neg().is_power_of_two() => {
                    outlasts_a_group(mask.wrapping_neg(), a).then_some((0, Guard::EndsAgree { signed }))
                }
                Some(mask) => {
                    let period = mask.wrapping_add(1);
                    (a > 0 && period.is_power_of_two() && outlasts_a_group(period, a)).then_some((a, Guard::LowBits))
                }
            },
            (LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem, &[a @ (0..), 0]) => {
                let stride = if matches!(inst.opcode(), LLVMURem | LLVMSRem) { a } else { 0 };
                let is_likely = constant().is_none_or(|divisor| outlasts_a_group(divisor as u64, a));
                is_likely.then_some((stride, Guard::OneQuotient { signed }))
            }
            (LLVMICmp, _) => match inst.int_predicate() {
                LLVMIntEQ | LLVMIntNE => Some((0, Guard::NeverEqual)),
                predicate => Some((0, Guard::EndsAgree { signed: signedness(predicate) })),
            },
            (LLVMCall, &[a, b, _]) if a == 0 || b == 0 => {
                let relation = match (inst.called_function()?.intrinsic_name()?.as_str(), b) {
                    ("llvm.smin", _) => LLVMIntSLE,
                    ("llvm.smax", _) | ("llvm.abs", 0) => LLVMIntSGE,
                    ("llvm.umin", _) => LLVMIntULE,
                    ("llvm.umax", _) | ("llvm.usub.sat", 0) => LLVMIntUGE,
                    _ => return None,
                };
                Some((a + b, Guard::Stays { operand: usize::from(a == 0), relation }))
            }
            _ => None,
        }
    }

    fn stride_of_address(&self, address: Inst) -> Option<i64> {
        let (_, terms) = address.offset_terms(self.layout);
        terms.into_iter().try_fold(self.of(address.operand(0)).stride()?, |sum, (index, step): (Value, i64)| {
            let stride = self.of(index).stride().filter(|&stride| stride == 0 || bits_of(index.ty()) == Some(64))?;
            Some(sum.wrapping_add(stride.wrapping_mul(step)))
        })
    }

    /// How far a value moves from one group of lanes to the next.
    fn extent(&self, stride: i64) -> u128 {
        u128::from(stride.unsigned_abs()) * u128::from(self.lanes)
    }
}
