//! Has each thread of a short, straight map run several items at once, an instruction of each in turn. All their loads
//! then come before any store. With one item's loads in flight, a GPU reaches only part of its memory's speed.
//! Runs after the optimiser, which decides what is straight.

use std::collections::HashMap;

use kernlift_llvm::IntPredicate::LLVMIntUGT;
use kernlift_llvm::Opcode::{LLVMAlloca, LLVMLoad, LLVMPHI, LLVMRet};
use kernlift_llvm::{Block, Builder, Function, Inst, Module, Value};

use crate::targets::Launch;
use crate::targets::gpu::item_loop::{self, Step};

/// Of loads, for each thread. More gains nothing.
const BYTES_IN_FLIGHT: u64 = 32;
const MOST_LANES: u64 = 4;
/// Of all lanes together. Longer code is bound by its arithmetic, and needs the registers.
const MOST_INSTRUCTIONS: u64 = 400;

pub fn run(module: &Module, entries: &mut [Launch]) {
    for step in item_loop::steps(module) {
        let (kernel, lanes) = (step.call.function().name(), lanes(module, step));
        if let Some(launch) = entries.iter_mut().find(|launch| lanes > 1 && launch.entry.symbol == kernel) {
            launch.needs.lanes = lanes as u32;
            add_wide_loop(step, lanes);
        }
    }
}

fn lanes(module: &Module, Step { call, item, .. }: Step) -> u64 {
    let (block, insts) = (call.block(), call.block().insts());
    let is_whole_loop = block.successors().contains(&block) && block.predecessors().len() == 2;
    let has_only_the_item = block.phis().iter().map(|phi| phi.value()).eq([item]);
    let only_returns = |next: Block| next.first().is_some_and(|first| first.is(LLVMRet));
    let ends_the_kernel = block.successors().iter().all(|&next| next == block || only_returns(next));
    // The lanes would share a local.
    let has_locals = call.function().insts().iter().any(|inst| inst.is(LLVMAlloca));
    if has_locals || !(is_whole_loop && has_only_the_item && ends_the_kernel) {
        return 1;
    }
    if !insts.iter().all(|&inst| inst == call || can_interleave(inst)) {
        return 1;
    }
    let loaded: u64 = insts.iter().filter(|it| it.is(LLVMLoad)).map(|load| module.layout().size(load.ty())).sum();
    let wanted = BYTES_IN_FLIGHT.checked_div(loaded).unwrap_or(MOST_LANES);
    wanted.min(MOST_INSTRUCTIONS / insts.len() as u64).min(MOST_LANES)
}

/// Items may not race, so only what they could order themselves by must stay in its place.
fn can_interleave(inst: Inst) -> bool {
    let is_plain_call = |callee: Function| callee.is_intrinsic() && !callee.attributes().has("convergent");
    match inst.is_call() {
        true => inst.called_function().is_some_and(is_plain_call),
        false => inst.ordering().is_none() && !inst.is_volatile(),
    }
}

/// It runs while the thread has an item for each lane. The old loop takes the rest.
fn add_wide_loop(Step { call, item, stride, count }: Step, lanes: u64) {
    let (narrow, phi) = (call.block(), item.as_inst().expect("it is a phi"));
    let (first, before) = phi.incoming().into_iter().find(|&(_, from)| from != narrow).expect("a loop is entered");
    let [test, wide] = ["lanes_left", "lanes"].map(|name| call.function().add_block(name));
    retarget(before.terminator(), narrow, test);

    let builder = Builder::at_end(test);
    builder.set_location(call.location());
    let start = builder.phi(item.ty(), &[(first, before)]);
    let long = |number| builder.resize(number, builder.context().int(64), false);
    let span = builder.mul(long(stride), long(stride).ty().const_int(lanes as i64 - 1));
    builder.branch(builder.compare(LLVMIntUGT, long(builder.sub(count, *start)), span), wide, narrow);

    builder.move_to_end(wide);
    let own_item = |lane| builder.add(*start, builder.mul(stride, stride.ty().const_int(lane as i64)));
    let mut copies: Vec<HashMap<Value, Value>> = (0..lanes).map(|lane| [(item, own_item(lane))].into()).collect();
    for inst in narrow.insts().into_iter().filter(|inst| !inst.is(LLVMPHI)) {
        let skipped = if inst == narrow.terminator() { copies.len() - 1 } else { 0 };
        for values in &mut copies[skipped..] {
            let copy = builder.copy(inst);
            copy.set_location(inst.location());
            for (at, operand) in inst.operands().iter().enumerate() {
                values.get(operand).into_iter().for_each(|&own| copy.set_operand(at, own));
            }
            values.insert(*inst, *copy);
        }
    }
    retarget(wide.terminator(), narrow, test);
    start.add_incoming(copies[copies.len() - 1][&*call], wide);
    phi.replace_incoming(&[(*start, test), (*call, narrow)]);
}

fn retarget(branch: Inst, old: Block, new: Block) {
    let places = branch.operands().into_iter().enumerate().filter(|&(_, operand)| operand == old.value());
    places.for_each(|(at, _)| branch.set_operand(at, new.value()));
}
