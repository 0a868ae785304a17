//! Blocks, branches and phis.

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Value};

use super::{Emitter, Odds, Slot};
use crate::targets::cpu::widen::flow::Edge;
use crate::targets::cpu::widen::shape::Shape;
use crate::targets::cpu::widen::types;

/// Where each block of the scalar function begins in the wide one, by position.
pub struct Labels {
    /// For when it is not known whether any lane waits there.
    tests: Vec<Block>,
    bodies: Vec<Block>,
    exit: Block,
}

impl Emitter<'_> {
    pub(super) fn blocks(&self) {
        let label =
            |suffix: &str| self.flow.order.iter().map(|block| self.wide.add_block(&(block.name() + suffix))).collect();
        let labels = Labels { tests: label(".test"), bodies: label(""), exit: self.wide.add_block("exit") };
        let none = self.types.int(self.lanes).zero();
        self.flow.order.iter().skip(1).for_each(|&block| self.write(Slot::Mask(block), none));
        self.write(Slot::Returned, none);
        self.builder.jump(labels.bodies[0]);

        for (at, &block) in self.flow.order.iter().enumerate() {
            let skip = self.wide.add_block("");
            self.builder.move_to_end(labels.tests[at]);
            self.builder.branch(self.builder.is_nonzero(self.read(Slot::Mask(block))), labels.bodies[at], skip);
            self.builder.move_to_end(skip);
            self.forget_arrivals(block);
            self.builder.jump(self.next(&labels, at, &[]));

            self.builder.move_to_end(labels.bodies[at]);
            self.enter(block);
            for inst in block.insts().into_iter().filter(|inst| !inst.is(LLVMPHI) && *inst != block.terminator()) {
                self.instruction(inst);
                if inst.called_function().is_some_and(|callee| self.widener.may_stop.contains(&callee)) {
                    self.leave_if_none_run(self.next(&labels, at, &[]));
                }
            }
            self.leave(block, &labels);
        }

        self.builder.move_to_end(labels.exit);
        let results = [Slot::Returned, Slot::Result].into_iter().take(self.wide.signature().result().fields().len());
        let results = (0..).zip(results).fold(self.wide.signature().result().poison(), |all, (at, slot)| {
            self.builder.insert_value(all, self.read(slot), at)
        });
        self.builder.ret(Some(results));
    }

    fn enter(&self, block: Block) {
        self.write(Slot::Running, self.read(Slot::Mask(block)));
        for phi in block.phis() {
            for &part in self.shapes.of(phi.value()).parts() {
                self.write(Slot::Value(phi.value(), part), self.read(Slot::Incoming(phi, part)));
            }
        }
        self.forget_arrivals(block);
    }

    /// Otherwise an enclosing loop would carry them round, in registers.
    fn forget_arrivals(&self, block: Block) {
        self.write(Slot::Mask(block), self.types.int(self.lanes).zero());
        for phi in block.phis() {
            for &part in self.shapes.of(phi.value()).parts() {
                self.write(Slot::Incoming(phi, part), part.ty(phi.ty(), self.lanes).poison());
            }
        }
    }

    fn next(&self, labels: &Labels, from: usize, targets: &[usize]) -> Block {
        self.shapes.schedule.next(from, targets).map_or(labels.exit, |next| labels.tests[next])
    }

    fn leave_if_none_run(&self, next: Block) {
        let go_on = self.wide.add_block("");
        self.branch(self.builder.is_nonzero(self.running()), Odds::Likely, go_on, next);
        self.builder.move_to_end(go_on);
    }

    fn leave(&self, block: Block, labels: &Labels) {
        let (terminator, at) = (block.terminator(), self.flow.position(block));
        self.locate(terminator);
        for edge in self.flow.dead_edges(block) {
            self.lose_lanes(block, edge, self.next(labels, at, &[]));
        }
        if terminator.is(LLVMRet) {
            self.give_back(terminator.operands().first().copied());
        }
        match (&self.flow.live_edges(block)[..], terminator.condition()) {
            (&[then, otherwise], Some(condition)) if self.shapes.diverges(&self.flow, block) => {
                self.split(block, condition, [then.to, otherwise.to], labels);
            }
            (&[then, otherwise], Some(condition)) => {
                let sides = [(); 2].map(|()| self.wide.add_block(""));
                let branch = self.builder.branch(self.base(condition), sides[0], sides[1]);
                branch.set_metadata("prof", terminator.metadata("prof"));
                for (side, edge) in sides.into_iter().zip([then, otherwise]) {
                    self.builder.move_to_end(side);
                    self.follow(block, edge.to, labels);
                }
            }
            (&[only], _) => self.follow(block, only.to, labels),
            _ => drop(self.builder.jump(self.next(labels, at, &[]))),
        }
    }

    /// Sends every running lane the same way.
    fn follow(&self, from: Block, to: Block, labels: &Labels) {
        self.send(from, to, self.running());
        let (from, to) = (self.flow.position(from), self.flow.position(to));
        let is_next = to <= from || self.shapes.schedule.next(from, &[to]) == Some(to);
        self.builder.jump(if is_next { labels.bodies[to] } else { self.next(labels, from, &[to]) });
    }

    fn split(&self, from: Block, condition: Value, sides: [Block; 2], labels: &Labels) {
        let (running, chosen) = (self.running(), self.lanes_where(condition));
        let masks = [self.builder.and(running, chosen), self.builder.and(running, self.builder.not(chosen))];
        let (at, targets) = (self.flow.position(from), sides.map(|side| self.flow.position(side)));
        for ((to, target), mask) in sides.into_iter().zip(targets).zip(masks) {
            // When the lanes are likely to agree, a test is cheaper than blending for none of them.
            if self.shapes.of(condition).is_guarded() && self.shapes.schedule.joins_others(at, target) {
                self.either(self.builder.is_nonzero(mask), Odds::Even, || self.send(from, to, mask), || ());
            } else {
                self.send(from, to, mask);
            }
        }
        let next = self.next(labels, at, &targets);
        match targets.iter().position(|&target| target <= at) {
            Some(round) => {
                self.builder.branch(self.builder.is_nonzero(masks[round]), labels.bodies[targets[round]], next)
            }
            None => self.builder.jump(next),
        };
    }

    /// It may include lanes that are not running.
    pub(super) fn lanes_where(&self, condition: Value) -> Value {
        let all_alike =
            || self.builder.resize(self.builder.freeze(self.base(condition)), self.types.int(self.lanes), true);
        match self.shapes.of(condition) {
            Shape::Linear { .. } => self.choose(self.holds(condition), Odds::Likely, all_alike, || {
                self.bits(self.as_fallback(|| self.vector(condition)))
            }),
            Shape::Varying => self.bits(self.vector(condition)),
        }
    }

    /// Makes the lanes of `mask` wait at `to`, with their values for its phis.
    fn send(&self, from: Block, to: Block, mask: Value) {
        let joins_others = self.shapes.schedule.joins_others(self.flow.position(from), self.flow.position(to));
        for phi in to.phis() {
            let (value, _) = phi.incoming().into_iter().find(|&(_, block)| block == from).expect("an edge has a value");
            for &part in self.shapes.of(phi.value()).parts() {
                let (slot, new) = (Slot::Incoming(phi, part), self.part(value, part));
                self.write(slot, if joins_others { self.blend(value, mask, new, self.read(slot)) } else { new });
            }
        }
        self.write(Slot::Mask(to), if joins_others { self.builder.or(self.read(Slot::Mask(to)), mask) } else { mask });
    }

    fn blend(&self, model: Value, mask: Value, new: Value, old: Value) -> Value {
        let flags = self.flags(mask);
        types::map_leaves(&self.builder, model.ty(), new.ty(), &[new, old], &|leaves| {
            self.builder.select(flags, leaves[0], leaves[1])
        })
    }

    fn give_back(&self, result: Option<Value>) {
        if let Some(result) = result {
            self.write(Slot::Result, self.blend(result, self.running(), self.vector(result), self.read(Slot::Result)));
        }
        self.write(Slot::Returned, self.builder.or(self.read(Slot::Returned), self.running()));
    }

    /// Runs the lanes that take a dead end to their end, and goes to `when_none_left` if no other remains.
    fn lose_lanes(&self, from: Block, edge: Edge, when_none_left: Block) {
        if edge.to.first().is_some_and(|first| first.is(LLVMUnreachable)) {
            return;
        }
        let [test, lose, go_on] = [(); 3].map(|()| self.wide.add_block(""));
        let condition = from.terminator().condition().zip(edge.when);
        match condition.filter(|&(condition, _)| self.shapes.of(condition) != Shape::Varying) {
            Some((condition, when)) => {
                self.branch(self.surely(condition, !when), Odds::Likely, go_on, test);
            }
            None => drop(self.builder.jump(test)),
        }
        self.builder.move_to_end(test);
        let lost = condition.map_or(self.running(), |(condition, when)| {
            let chosen = self.bits(self.as_fallback(|| self.vector(condition)));
            self.builder.and(self.running(), if when { chosen } else { self.builder.not(chosen) })
        });
        self.branch(self.builder.is_nonzero(lost), Odds::Unlikely, lose, go_on);

        self.builder.move_to_end(lose);
        self.run_dead_end(from, edge.to, lost);
        self.write(Slot::Running, self.builder.and(self.running(), self.builder.not(lost)));
        self.builder.branch(self.builder.is_nonzero(self.running()), go_on, when_none_left);
        self.builder.move_to_end(go_on);
    }
}
