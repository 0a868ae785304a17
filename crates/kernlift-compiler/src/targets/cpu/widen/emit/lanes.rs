//! Scalar instructions, run for one lane after another. This is always right, so it serves whatever has no wide form.

use std::collections::HashMap;

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Inst, Value};

use super::{Emitter, Odds, Slot, is_dropped};
use crate::targets::cpu::context;
use crate::targets::cpu::widen::locals::address_index;
use crate::targets::cpu::widen::shape::Shape;
use crate::targets::cpu::widen::types;

impl Emitter<'_> {
    /// Returns the vector of results, if `inst` has one.
    pub(super) fn lane_by_lane(&self, inst: Inst) -> Option<Value> {
        self.remark_on_scalar(inst);
        let results = (!inst.ty().is_void()).then(|| self.scratch(types::wide(inst.ty(), self.lanes)));
        let read = |results: Inst| self.builder.load(results.allocated_type(), results.value()).value();
        if let Some(results) = results {
            self.builder.store(results.allocated_type().poison(), results.value());
        }
        self.for_each_lane(self.running(), &[inst], &HashMap::new(), |lane, values| {
            if let Some(results) = results {
                let insert = |leaves: &[Value]| self.builder.insert_element(leaves[0], leaves[1], lane);
                let inputs = [read(results), values[&inst]];
                let all = types::map_leaves(&self.builder, inst.ty(), results.allocated_type(), &inputs, &insert);
                self.builder.store(all, results.value());
            }
        });
        results.map(read)
    }

    /// Runs the blocks from `first` to their `unreachable`, for the lanes of `mask`.
    pub(super) fn run_dead_end(&self, mut from: Block, first: Block, mask: Value) {
        let (mut insts, mut phis) = (Vec::new(), HashMap::new());
        for block in std::iter::successors(Some(first), |block| block.successors().first().copied()) {
            for phi in block.phis() {
                let (value, _) =
                    phi.incoming().into_iter().find(|&(_, block)| block == from).expect("an edge has a value");
                phis.insert(phi.value(), phis.get(&value).copied().unwrap_or(value));
            }
            let is_needed = |inst: &Inst| !inst.is(LLVMPHI) && *inst != block.terminator() && !is_dropped(*inst);
            insts.extend(block.insts().into_iter().filter(is_needed));
            from = block;
        }
        self.for_each_lane(mask, &insts, &phis, |_, _| ());
    }

    pub(super) fn of_first_running_lane(&self, value: Value) -> Value {
        self.of_lane(value, self.lowest(self.running()), self.vector_unless_exact(value))
    }

    /// `mask` is not zero. `finish` gets each lane that did not stop, and its value of each instruction.
    fn for_each_lane(
        &self,
        mask: Value,
        insts: &[Inst],
        phis: &HashMap<Value, Value>,
        finish: impl FnOnce(Value, &HashMap<Value, Value>),
    ) {
        let resolve = |operand| phis.get(&operand).copied().unwrap_or(operand);
        let mut vectors = HashMap::new();
        for input in insts.iter().flat_map(|inst| inst.operands()).map(resolve) {
            vectors.entry(input).or_insert_with(|| self.vector_unless_exact(input));
        }

        self.repeat_for_lanes(mask, |lane, lane_bit, next_lane| {
            let mut values = HashMap::new();
            for &inst in insts {
                self.locate(inst);
                let copy = self.copy(inst, |operand| {
                    let input = resolve(operand);
                    let value =
                        values.get(&input).copied().unwrap_or_else(|| self.of_lane(input, lane, vectors[&input]));
                    let local =
                        self.shapes.interleaved.local_of(inst).filter(|_| operand == inst.operand(address_index(inst)));
                    local.map_or(value, |local| self.translate(inst, local, value, lane))
                });
                values.insert(inst.value(), copy.value());
                if let Some(callee) = inst.called_function().filter(|callee| self.widener.may_stop.contains(callee)) {
                    self.drop_lane_if_stopped(copy.operand(context::param_of(callee)), lane_bit, next_lane);
                }
            }
            finish(lane, &values);
        });
    }

    /// `mask` is not zero. `body` gets the lane, its bit, and the block that goes on to the next lane.
    pub(super) fn repeat_for_lanes(&self, mask: Value, body: impl FnOnce(Value, Value, Block)) {
        let builder = &self.builder;
        let [each, next, done] = ["lane", "next_lane", ""].map(|name| self.wide.add_block(name));
        let start = builder.jump(each).block();
        builder.move_to_end(each);
        let left = builder.phi(mask.ty(), &[(mask, start)]);
        let others = builder.and(left.value(), builder.sub(left.value(), mask.ty().const_int(1)));
        body(self.lowest(left.value()), builder.sub(left.value(), others), next);
        builder.jump(next);

        builder.move_to_end(next);
        left.add_incoming(others, next);
        builder.branch(builder.is_nonzero(others), each, done);
        builder.move_to_end(done);
    }

    fn drop_lane_if_stopped(&self, launch: Value, lane_bit: Value, next_lane: Block) {
        let [stopped, go_on] = ["stopped", ""].map(|name| self.wide.add_block(name));
        self.branch(context::has_stopped(&self.builder, launch), Odds::Unlikely, stopped, go_on);
        self.builder.move_to_end(stopped);
        context::set_stopped(&self.builder, launch, false);
        self.write(Slot::Running, self.builder.and(self.running(), self.builder.not(lane_bit)));
        self.builder.jump(next_lane);
        self.builder.move_to_end(go_on);
    }

    fn lowest(&self, mask: Value) -> Value {
        let lane = self.builder.intrinsic("llvm.cttz", &[mask.ty()], &[mask, self.types.int(1).const_int(1)]);
        self.builder.resize(lane.value(), self.types.int(64), false)
    }

    fn vector_unless_exact(&self, value: Value) -> Option<Value> {
        (!matches!(self.shapes.of(value), Shape::Linear { guarded: false, .. }))
            .then(|| self.as_fallback(|| self.vector(value)))
    }

    fn of_lane(&self, value: Value, lane: Value, vector: Option<Value>) -> Value {
        let extract = |leaf: &[Value]| self.builder.extract_element(leaf[0], lane);
        match (vector, self.shapes.of(value).stride().unwrap_or(0)) {
            (Some(vector), _) => types::map_leaves(&self.builder, value.ty(), value.ty(), &[vector], &extract),
            (None, 0) => self.base(value),
            (None, stride) => self.advance(self.base(value), self.builder.mul(lane, lane.ty().const_int(stride))),
        }
    }
}
