//! Calls: of wide functions where there can be one, and of the built-ins that work across lanes.

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Function, Inst, Value};

use super::{Emitter, Slot};
use crate::builtins::Builtin;
use crate::targets::cpu::builtins::BARRIER;
use crate::targets::cpu::libmvec;
use crate::targets::cpu::widen::Variant;
use crate::targets::cpu::widen::shape::{Part, Shape, is_pure};

impl Emitter<'_> {
    pub(super) fn call(&self, call: Inst) {
        let Some(callee) = call.called_function() else { return self.define_vector(call, self.lane_by_lane(call)) };
        let is_uniform = call.args().into_iter().all(|arg| self.shapes.of(arg) == Shape::UNIFORM);
        let result = match Builtin::of(callee) {
            Some(Builtin::WarpBallot) => return self.ballot(call),
            Some(Builtin::WarpShuffle) => Some(self.shuffle(call)),
            // The lanes are in step already.
            Some(Builtin::WarpBarrier) => None,
            _ if callee.name() == BARRIER => {
                self.copy(call, |operand| self.of_first_running_lane(operand));
                None
            }
            _ if is_uniform && is_pure(callee) => return self.uniform(call),
            _ if libmvec::is_bound(callee) => {
                let args: Vec<_> = call.args().into_iter().map(|arg| self.builder.freeze(self.vector(arg))).collect();
                Some(libmvec::call(self.widener.module, &self.builder, callee, &args, self.widener.level))
            }
            _ if self.is_worth_widening(call, callee) => self.call_wide(call, callee),
            _ => self.lane_by_lane(call),
        };
        self.define_vector(call, result);
    }

    fn is_worth_widening(&self, call: Inst, callee: Function) -> bool {
        self.widener.may_widen(callee, self.lanes)
            && (callee.attributes().has("convergent") || self.widener.pays(&self.variant_for(call, callee)))
    }

    fn variant_for(&self, call: Inst, callee: Function) -> Variant {
        let args = call.args().into_iter().map(|arg| self.shapes.of(arg)).collect();
        Variant { scalar: callee, lanes: self.lanes, args }
    }

    fn call_wide(&self, call: Inst, callee: Function) -> Option<Value> {
        let (shapes, wide) = self.widener.variant(self.variant_for(call, callee));
        let mut parts = vec![self.running()];
        for (arg, shape) in call.args().into_iter().zip(shapes) {
            parts.extend(shape.parts().iter().map(|&part| self.part(arg, part)));
        }
        let results = self.builder.call(wide, &parts).value();
        if self.widener.may_stop.contains(&callee) {
            self.write(Slot::Running, self.builder.extract_value(results, 0));
        }
        (!call.ty().is_void()).then(|| self.builder.extract_value(results, 1))
    }

    fn ballot(&self, call: Inst) {
        let (members, predicate) = (call.operand(0), self.vector(call.operand(1)));
        let votes = self.builder.and(self.bits(self.builder.is_nonzero(predicate)), self.running());
        if self.shapes.of(call.value()) == Shape::UNIFORM {
            self.write(Slot::Value(call.value(), Part::Base), self.builder.and(votes, self.base(members)));
        } else {
            self.define_vector(call, Some(self.builder.and(self.splat(votes), self.vector(members))));
        }
    }

    fn shuffle(&self, call: Inst) -> Value {
        let (builder, word) = (&self.builder, self.types.int(32));
        let [values, sources] = [1, 2].map(|index| builder.freeze(self.vector(call.operand(index))));
        let sources = builder.binary(LLVMAnd, sources, sources.ty().const_int(i64::from(self.lanes) - 1));
        (0..self.lanes).map(|lane| word.const_int(lane.into())).fold(values, |result, lane| {
            builder.insert_element(
                result,
                builder.extract_element(values, builder.extract_element(sources, lane)),
                lane,
            )
        })
    }
}
