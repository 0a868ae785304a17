//! Makes a function one loop. In each round, every lane runs on from where it was to its next closed gate.

use kernlift_llvm::{Block, Builder, Function, Inst, IntPredicate, Module, Opcode, Value};

use super::pauses::{self, Pauses};
use crate::Result;
use crate::targets::is_dynamic_local;

/// The place of a lane that has returned.
const ENDED: i64 = -1;

#[derive(Clone, Copy)]
pub enum Gate {
    /// Before a loop looks at what another thread may write. It opens in the next round.
    Poll,
    /// Before a barrier, until all the wave's lanes are there.
    Barrier,
    /// Before a warp operation, until its members are there.
    Warp,
    /// At the start, until all lower lanes have ended.
    Turn,
}

pub fn run(module: &Module, function: Function, gates: &[(Inst, Gate)]) -> Result<()> {
    if gates.is_empty() {
        return Ok(());
    }
    let cut_before = |inst: Inst| {
        let builder = Builder::at_end(inst.block());
        builder.jump(inst.split_block_before())
    };
    // A local that left the first block would be made anew in each round.
    for local in fixed_locals(function) {
        let moved = Builder::at_start(function.entry_block()).copy(local);
        local.replace_with(*moved);
    }
    let arrivals: Vec<_> = gates.iter().map(|&(inst, _)| cut_before(inst)).collect();
    pauses::hoist_constants(function, &gates.iter().map(|&(inst, _)| inst).collect::<Vec<_>>());
    // With every value in memory between blocks, any block may be jumped to.
    let locals = fixed_locals(function);
    module.run_passes_on(function, "reg2mem")?;
    let slots = fixed_locals(function).into_iter().filter(|slot| !locals.contains(slot)).collect();
    let pauses = Pauses::new(function, slots, &gates.iter().map(|(inst, _)| inst.block()).collect::<Vec<_>>());
    let ends = function.blocks().into_iter().filter(|block| block.successors().is_empty());
    let ends: Vec<_> = ends.map(Block::terminator).collect();

    let (word, entry) = (module.context().int(32), function.entry_block());
    let [round, round_end, leave] = ["round", "round_end", "leave"].map(|name| function.add_block(name));
    let builder = Builder::at_end(round);
    builder.set_location(function.subprogram().map(|scope| scope.start()));
    let lanes_where = |test| *builder.intrinsic("llvm.amdgcn.ballot", &[module.context().int(64)], &[test]);
    let live = builder.phi(module.context().int(64), &[]);
    let place = *Builder::at_start(entry).alloca(word);
    let pause_at = |number: i64| {
        builder.store(word.const_int(number), place);
        builder.jump(round_end);
    };
    let reopen = |block: Block| {
        block.terminator().erase();
        builder.move_to_end(block);
    };

    let mut places = vec![entry.terminator().split_block_before()];
    builder.move_to_end(entry);
    builder.store(word.zero(), place);
    live.add_incoming(lanes_where(module.context().int(1).const_int(1)), entry);
    builder.jump(round);
    for (&(inst, gate), arrival) in gates.iter().zip(arrivals) {
        let (number, resumed) = (places.len() as i64, inst.block());
        let test = match gate {
            Gate::Poll => None,
            Gate::Barrier => Some(("kernlift.all_are_here", vec![*live])),
            Gate::Warp => Some(("kernlift.members_are_here", vec![*live, inst.operand(0)])),
            Gate::Turn => Some(("kernlift.is_first", vec![*live])),
        };
        let restore = function.add_block("restore");
        places.push(restore);
        builder.move_to_end(restore);
        pauses.restore(&builder, resumed);
        builder.jump(resumed);
        match test {
            None => reopen(arrival.block()),
            Some((name, args)) => {
                let (open, closed) = (inst.split_block_before(), function.add_block("closed"));
                builder.move_to_end(resumed);
                builder.branch(ask(module, &builder, name, &args), open, closed);
                builder.move_to_end(closed);
            }
        }
        pauses.save(&builder, resumed);
        pause_at(number);
    }
    for end in ends {
        reopen(end.block());
        pause_at(ENDED);
    }

    builder.move_to_end(round);
    let is_at = |test, number| builder.compare(test, *builder.load(word, place), word.const_int(number));
    for (number, resumed) in (0..).zip(places) {
        let next = function.add_block("resume");
        builder.branch(is_at(IntPredicate::LLVMIntEQ, number), resumed, next);
        builder.move_to_end(next);
    }
    builder.jump(round_end);
    // The whole wave goes round until its last lane has ended.
    builder.move_to_end(round_end);
    let still_live = lanes_where(is_at(IntPredicate::LLVMIntNE, ENDED));
    live.add_incoming(still_live, round_end);
    builder.branch(builder.is_nonzero(still_live), round, leave);
    builder.move_to_end(leave);
    builder.ret(None);
    Ok(module.run_passes_on(function, "mem2reg")?)
}

fn fixed_locals(function: Function) -> Vec<Inst> {
    function
        .entry_block()
        .insts()
        .into_iter()
        .filter(|&it| it.is(Opcode::LLVMAlloca) && !is_dynamic_local(it))
        .collect()
}

/// Calls one of the tests in `meetings.ll`.
fn ask(module: &Module, builder: &Builder, name: &str, args: &[Value]) -> Value {
    let signature = module.context().int(1).function(&args.iter().map(|arg| arg.ty()).collect::<Vec<_>>());
    *builder.call(module.declare(name, signature), args)
}
