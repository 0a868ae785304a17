//! The loop in which a block's groups take turns. Each phase has a loop of its own, which goes on while the next group
//! of the column is due for the same one. Each column's frames end in a mark, which is due for no phase.

use kernlift_bundle::abi::CpuContext;
use kernlift_llvm::IntPredicate::{LLVMIntEQ, LLVMIntULT};
use kernlift_llvm::Opcode::{LLVMUDiv, LLVMURem};
use kernlift_llvm::{Builder, Function, Module, Place};

use super::Pending;
use super::cut::{DONE, Phases};
use crate::targets::cpu::context::{self, field};

/// The words at the start of a frame: the phase that is due, the group's first thread, and atop a column that thread's `x`.
const PHASE: i64 = 0;
const THREAD: i64 = 4;
const COLUMN: i64 = 8;
pub const HEADER_BYTES: u64 = 12;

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
    let [start, set_up_column, set_up, set_up_end] =
        ["start", "set_up_column", "set_up", "set_up_end"].map(|name| block.add_block(name));
    let [round, column, choose, skip, other_phase, column_end, round_end, done] =
        ["round", "column", "choose", "skip", "other_phase", "column_end", "round_end", "done"]
            .map(|name| block.add_block(name));
    let [launch, begin, end] = block.params()[..] else { unreachable!() };
    let builder = Builder::at_end(start);
    builder.set_location(module.describe_like(block, step));

    // `top` and `first` are the first threads of the column and of a group in it.
    let [turn, top, first, x, any_waits] = [long, long, long, long, word].map(|ty| *builder.alloca(ty));
    let width = long.const_int(lanes.into());
    let row = match by_columns {
        true => builder.resize(*context::read(&builder, word, launch, field!(block_dim)), long, false),
        false => width,
    };
    let threads = builder.sub(end, begin);
    let row_threads = *builder.intrinsic("llvm.umin", &[long], &[threads, row]);
    let tops_end = builder.add(begin, row_threads);
    let [frames_bytes, marks_bytes] = [(threads, frame_bytes), (row_threads, frame_align)].map(|(threads, bytes)| {
        let groups = builder.binary(LLVMUDiv, builder.add(threads, long.const_int(i64::from(lanes) - 1)), width);
        builder.mul(groups, long.const_int(bytes as i64))
    });
    let frames = builder.alloca_array(types.int(8), builder.add(frames_bytes, marks_bytes));
    frames.set_align(frame_align as u32);

    let get = |counter| *builder.load(long, counter);
    // `turn` is an offset, since LLVM would not see that a pointer stays apart from shared memory.
    let frame = || builder.index(types.int(8), *frames, &[get(turn)]);
    let pass = |bytes: u64| builder.store(builder.add(get(turn), long.const_int(bytes as i64)), turn);
    let read = |at: i64| *builder.load(word, builder.offset(frame(), at));
    let write = |at: i64, value| builder.store(builder.resize(value, word, false), builder.offset(frame(), at));
    // Returns whether the counter is still below `limit`.
    let raise = |counter, by, limit| {
        let next = builder.add(get(counter), by);
        builder.store(next, counter);
        builder.compare(LLVMIntULT, next, limit)
    };
    let rewind = || [builder.store(long.zero(), turn), builder.store(begin, top)];
    rewind();
    builder.branch(builder.compare(LLVMIntULT, begin, end), set_up_column, done);

    builder.move_to_end(set_up_column);
    builder.store(get(top), first);
    let [top_thread, row_length] = [get(top), row].map(|value| builder.resize(value, word, false));
    write(COLUMN, builder.binary(LLVMURem, top_thread, row_length));
    builder.jump(set_up);
    builder.move_to_end(set_up);
    write(PHASE, word.const_int(DONE + 1));
    write(THREAD, get(first));
    pass(frame_bytes);
    builder.branch(raise(first, row, end), set_up, set_up_end);
    builder.move_to_end(set_up_end);
    write(PHASE, word.const_int(count.into()));
    pass(frame_align);
    builder.branch(raise(top, width, tops_end), set_up_column, round);

    builder.move_to_end(round);
    rewind();
    builder.store(word.const_int(DONE), any_waits);
    builder.jump(column);
    builder.move_to_end(column);
    builder.store(builder.resize(read(COLUMN), long, false), x);
    builder.jump(choose);
    builder.move_to_end(skip);
    pass(frame_bytes);
    builder.jump(other_phase);

    let mut targets = vec![skip];
    for phase in (DONE + 1..count.into()).map(|phase| word.const_int(phase)) {
        let run = block.add_block("phase");
        builder.move_to_end(run);
        let (own, thread) = (frame(), builder.resize(read(THREAD), long, false));
        let next = *builder.call(step, &[launch, thread, end, get(x), own, own, phase]);
        write(PHASE, next);
        builder.store(builder.or(*builder.load(word, any_waits), next), any_waits);
        pass(frame_bytes);
        builder.branch(builder.compare(LLVMIntEQ, read(PHASE), phase), run, other_phase);
        targets.push(run);
    }
    builder.move_to_end(other_phase);
    builder.branch(builder.compare(LLVMIntEQ, read(PHASE), word.const_int(count.into())), column_end, choose);
    builder.move_to_end(choose);
    builder.switch(read(PHASE), &targets, skip);

    builder.move_to_end(column_end);
    pass(frame_align);
    builder.branch(raise(top, width, tops_end), column, round_end);
    builder.move_to_end(round_end);
    builder.branch(builder.is_nonzero(*builder.load(word, any_waits)), round, done);
    builder.move_to_end(done);
    builder.ret(None);
}
