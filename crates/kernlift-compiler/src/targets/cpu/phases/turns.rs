//! The loop in which a block's groups take turns. Each phase has a loop of its own, which goes on while the next group
//! is due for the same one.

use kernlift_llvm::IntPredicate::{LLVMIntEQ, LLVMIntULT};
use kernlift_llvm::{Builder, Function, Module, Opcode};

use super::cut::{DONE, Phases};

/// `block` takes a context and a range.
pub fn define(module: &Module, block: Function, phases: &Phases, lanes: u32) {
    let (types, &Phases { step, count, frame_bytes, frame_align }) = (module.context(), phases);
    let (word, long) = (types.int(32), types.int(64));
    block.attributes().set(&["nounwind", "noinline"]);
    block.attributes().set_string("no-builtins", "");
    block.attributes().set_string("probe-stack", "inline-asm");
    let [start, set_up, round, choose, skip, round_end, done] =
        ["start", "set_up", "round", "choose", "skip", "round_end", "done"].map(|name| block.add_block(name));
    let [launch, begin, end] = block.params()[..] else { unreachable!() };
    let builder = Builder::at_end(start);
    builder.set_location(module.describe_like(block, step));

    let [turn, any_waits] = [long, word].map(|ty| *builder.alloca(ty));
    let width = long.const_int(lanes.into());
    let groups = builder.binary(
        Opcode::LLVMUDiv,
        builder.add(builder.sub(end, begin), long.const_int(i64::from(lanes) - 1)),
        width,
    );
    let frame_type = types.int(8).array(frame_bytes);
    let frames = builder.alloca_array(frame_type, groups);
    frames.set_align(frame_align as u32);
    let frame = || builder.index(frame_type, *frames, &[*builder.load(long, turn)]);
    // Returns whether a group is left in this round.
    let advance = || {
        let next = builder.add(*builder.load(long, turn), long.const_int(1));
        builder.store(next, turn);
        builder.compare(LLVMIntULT, next, groups)
    };
    builder.store(long.zero(), turn);
    builder.branch(builder.compare(LLVMIntULT, begin, end), set_up, done);

    builder.move_to_end(set_up);
    builder.store(word.const_int(DONE + 1), frame());
    builder.branch(advance(), set_up, round);

    builder.move_to_end(round);
    builder.store(long.zero(), turn);
    builder.store(word.const_int(DONE), any_waits);
    builder.jump(choose);

    builder.move_to_end(skip);
    builder.branch(advance(), choose, round_end);

    let mut targets = vec![skip];
    for phase in (DONE + 1..count.into()).map(|phase| word.const_int(phase)) {
        let [run, compare] = ["phase", ""].map(|name| block.add_block(name));
        builder.move_to_end(run);
        let (own, first) = (frame(), builder.add(begin, builder.mul(*builder.load(long, turn), width)));
        let next = *builder.call(step, &[launch, first, end, own, own, phase]);
        builder.store(next, own);
        builder.store(builder.or(*builder.load(word, any_waits), next), any_waits);
        builder.branch(advance(), compare, round_end);
        builder.move_to_end(compare);
        builder.branch(builder.compare(LLVMIntEQ, *builder.load(word, frame()), phase), run, choose);
        targets.push(run);
    }
    builder.move_to_end(choose);
    builder.switch(*builder.load(word, frame()), &targets, skip);

    builder.move_to_end(round_end);
    builder.branch(builder.is_nonzero(*builder.load(word, any_waits)), round, done);
    builder.move_to_end(done);
    builder.ret(None);
}
