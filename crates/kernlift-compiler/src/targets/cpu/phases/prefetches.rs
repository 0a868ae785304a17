//! A loop with barriers often loads a tile in each round. Its rows are far apart, so the processor sees no pattern. But
//! each group's address moves by a steady step, and the next round's line can be asked for now.

use std::collections::HashSet;

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Builder, Function, Inst, Layout, Value};

use crate::targets::blocks::BlockGraph;
use crate::targets::cpu::addresses::split;

const LEAST_BYTES: u64 = 32;
/// `llvm.prefetch`'s arguments: for reading, into the second level, as data.
const HOW: [i64; 3] = [0, 2, 1];

/// The vector loads from arguments that a group does once between barriers, and again in the next round.
pub fn wanted(function: Function, resumed: &HashSet<Block>, layout: Layout) -> Vec<Inst> {
    let rounds = BlockGraph::of(function).cycles().into_iter().filter(|cycle| !cycle.is_disjoint(resumed));
    let within_phases = function.blocks().into_iter().filter(|block| !resumed.contains(block));
    let inner: HashSet<_> = BlockGraph::among(within_phases.collect()).cycles().into_iter().flatten().collect();
    let once_a_round: HashSet<_> = rounds.flatten().filter(|block| !inner.contains(block)).collect();
    let source =
        |load: Value| load.as_inst().filter(|it| it.is(LLVMLoad)).map(|it| split(it.operand(0), layout).0.root);
    // The context points to the arguments, and one of those to the buffer.
    let is_from_argument = |load: Inst| source(*load).and_then(source).and_then(source) == Some(function.params()[0]);
    let is_wanted = |&inst: &Inst| {
        once_a_round.contains(&inst.block()) && is_from_argument(inst) && layout.size(inst.ty()) >= LEAST_BYTES
    };
    function.insts().into_iter().filter(is_wanted).collect()
}

/// `last` keeps the address from one round to the next. It may start as anything.
pub fn add(load: Inst, last: Value) {
    let builder = Builder::before(load);
    let (long, address) = (builder.context().int(64), load.operand(0));
    let now = builder.cast(LLVMPtrToInt, address, long);
    let step = builder.sub(now, builder.freeze(*builder.load(long, last)));
    builder.store(now, last);
    let next = builder.index(builder.context().int(8), address, &[step]);
    let [access, level, cache] = HOW.map(|number| builder.context().int(32).const_int(number));
    builder.intrinsic("llvm.prefetch", &[address.ty()], &[next, access, level, cache]);
}
