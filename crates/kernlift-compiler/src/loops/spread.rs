//! Makes a counted loop run only the calling thread's share of its iterations.

use kernlift_llvm::IntPredicate::LLVMIntULT;
use kernlift_llvm::{Builder, Function, Inst, Module, Opcode, Value};

use super::shape::Counted;
use crate::passes::ir::replace_operand;

/// A thread runs `base + Lane` for each `base` from `First` up to `End`, by `Stride`. Until a target defines them,
/// each is a call with the number of iterations.
#[derive(Clone, Copy, Debug)]
pub enum Share {
    First,
    End,
    Stride,
    Lane,
}

impl Share {
    pub const ALL: [Self; 4] = [Self::First, Self::End, Self::Stride, Self::Lane];

    fn symbol(self) -> String {
        format!("kernlift.share.{self:?}")
    }

    pub fn used_in(self, module: &Module) -> Option<Function> {
        module.function(&self.symbol())
    }
}

/// `item` is where the iteration's number is kept.
pub fn run(module: &Module, counted: &Counted, item: Value) {
    let &Counted { before, header, latch, test, exit, passes, .. } = counted;
    let (builder, long) = (Builder::before(test), module.context().int(64));
    // Otherwise one more iteration runs, as far as the test.
    let only_tests = test.block() == header && header != latch && !header.insts().into_iter().any(has_effect);
    let [round, lane, start, next] = ["round", "lane", "iteration", "next"].map(|it| header.function().add_block(it));
    before.terminator().erase();
    builder.move_to_end(before);
    let count = builder.add(passes, long.const_int((!only_tests).into()));
    let [first, end, stride, offset] =
        Share::ALL.map(|part| *builder.call(module.declare(&part.symbol(), long.function(&[long])), &[count]));
    builder.jump(round);

    builder.move_to_end(round);
    let base = builder.phi(long, &[(first, before)]);
    builder.branch(builder.compare(LLVMIntULT, *base, end), lane, exit);
    builder.move_to_end(lane);
    let iteration = builder.add(*base, offset);
    builder.branch(builder.compare(LLVMIntULT, iteration, end), start, next);
    builder.move_to_end(start);
    builder.store(iteration, item);
    counted.inductions.iter().for_each(|it| it.phi.replace_with(it.after(&builder, iteration)));
    builder.jump(header);
    builder.move_to_end(next);
    base.add_incoming(builder.add(*base, stride), next);
    builder.jump(round);

    if only_tests {
        test.set_operand(0, module.context().int(1).const_int((header.successors()[0] != exit).into()));
    }
    replace_operand(test, exit.value(), next.value());
    replace_operand(latch.terminator(), header.value(), next.value());
    latch.terminator().set_metadata("llvm.loop", None);
}

fn has_effect(inst: Inst) -> bool {
    inst.is(Opcode::LLVMStore) || inst.is_call() || inst.ordering().is_some()
}
