//! The loop in which a block's groups take turns. Each phase has a loop of its own, which goes on while the next group
//! of the column is due for the same one.

use kernlift_bundle::abi::CpuContext;
use kernlift_llvm::IntPredicate::{LLVMIntEQ, LLVMIntULT};
use kernlift_llvm::{Block, Builder, Function, Module, Opcode, Place};

use super::Pending;
use super::cut::{DONE, Phases};
use crate::targets::cpu::context::{self, field};

/// `block` takes a context and a range.
pub fn define(module: &Module, block: Function, phases: &Phases, &Pending { lanes, by_columns, .. }: &Pending) {
    let (types, &Phases { step, count, frame_bytes, frame_align }) = (module.context(), phases);
    let (word, long) = (types.int(32), types.int(64));
    block.attributes().set(&["nounwind", "noinline"]);
    block.attributes().set_string("no-builtins", "");
    block.attributes().set_string("probe-stack", "inline-asm");
    // Reads of the context may then leave a phase's loop, even from under a condition.
    for (name, bytes) in [("dereferenceable", size_of::<CpuContext>()), ("align", align_of::<CpuContext>())] {
        block.attributes().add(Place::Param(0), types.attribute(name, bytes as u64));
    }
    let [start, set_up, round, column, choose, skip, column_end, round_end, done] =
        ["start", "set_up", "round", "column", "choose", "skip", "column_end", "round_end", "done"]
            .map(|name| block.add_block(name));
    let [launch, begin, end] = block.params()[..] else { unreachable!() };
    let builder = Builder::at_end(start);
    builder.set_location(module.describe_like(block, step));

    // `top` and `first` are the first threads of the column and of the group whose turn it is.
    let [turn, top, first, x, any_waits] = [long, long, long, long, word].map(|ty| *builder.alloca(ty));
    let width = long.const_int(lanes.into());
    let row = match by_columns {
        true => builder.resize(*context::read(&builder, word, launch, field!(block_dim)), long, false),
        false => width,
    };
    let threads = builder.sub(end, begin);
    let groups = builder.binary(Opcode::LLVMUDiv, builder.add(threads, long.const_int(i64::from(lanes) - 1)), width);
    let tops_end = builder.add(begin, *builder.intrinsic("llvm.umin", &[long], &[threads, row]));
    let frame_type = types.int(8).array(frame_bytes);
    let frames = builder.alloca_array(frame_type, groups);
    frames.set_align(frame_align as u32);
    let get = |counter| *builder.load(long, counter);
    let frame = || builder.index(frame_type, *frames, &[get(turn)]);
    // Returns whether the counter is still below `limit`.
    let raise = |counter, by, limit| {
        let next = builder.add(get(counter), by);
        builder.store(next, counter);
        builder.compare(LLVMIntULT, next, limit)
    };
    let next_turn = || raise(turn, long.const_int(1), groups);
    let advance = |within_column: Block| {
        next_turn();
        builder.branch(raise(first, row, end), within_column, column_end);
    };
    builder.store(long.zero(), turn);
    builder.branch(builder.compare(LLVMIntULT, begin, end), set_up, done);

    builder.move_to_end(set_up);
    builder.store(word.const_int(DONE + 1), frame());
    builder.branch(next_turn(), set_up, round);

    builder.move_to_end(round);
    builder.store(long.zero(), turn);
    builder.store(begin, top);
    builder.store(word.const_int(DONE), any_waits);
    builder.jump(column);

    builder.move_to_end(column);
    builder.store(get(top), first);
    let [top_thread, row_threads] = [get(top), row].map(|value| builder.resize(value, word, false));
    builder.store(builder.resize(builder.binary(Opcode::LLVMURem, top_thread, row_threads), long, false), x);
    builder.jump(choose);

    builder.move_to_end(skip);
    advance(choose);

    let mut targets = vec![skip];
    for phase in (DONE + 1..count.into()).map(|phase| word.const_int(phase)) {
        let [run, compare] = ["phase", ""].map(|name| block.add_block(name));
        builder.move_to_end(run);
        let own = frame();
        let next = *builder.call(step, &[launch, get(first), end, get(x), own, own, phase]);
        builder.store(next, own);
        builder.store(builder.or(*builder.load(word, any_waits), next), any_waits);
        advance(compare);
        builder.move_to_end(compare);
        builder.branch(builder.compare(LLVMIntEQ, *builder.load(word, frame()), phase), run, choose);
        targets.push(run);
    }
    builder.move_to_end(choose);
    builder.switch(*builder.load(word, frame()), &targets, skip);

    builder.move_to_end(column_end);
    builder.branch(raise(top, width, tops_end), column, round_end);
    builder.move_to_end(round_end);
    builder.branch(builder.is_nonzero(*builder.load(word, any_waits)), round, done);
    builder.move_to_end(done);
    builder.ret(None);
}
