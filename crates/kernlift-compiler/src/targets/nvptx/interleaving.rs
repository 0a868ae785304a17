//! Has each thread of a short, straight map run several items at once, an instruction of each in turn. All their loads
//! then come before any store. With one item's loads in flight, a GPU reaches only part of its memory's speed.
//! Runs after the optimiser, which decides what is straight, and before the kernel has its loop.
//!
//! Two lanes may have the same item. Being in step, they load and store the same values, as if it ran once.

use std::collections::HashMap;

use kernlift_bundle::EntryKind;
use kernlift_llvm::Opcode::{LLVMAlloca, LLVMLoad};
use kernlift_llvm::{Builder, Function, Inst, Module, Value};

use crate::targets::gpu::item_loop;
use crate::targets::{Launch, entry_function};

/// Of loads, for each thread. More gains nothing.
const BYTES_IN_FLIGHT: u64 = 16;
const MOST_LANES: u64 = 4;
/// Of all lanes together. Longer code is bound by its arithmetic, and needs the registers.
const MOST_INSTRUCTIONS: u64 = 200;

pub fn run(module: &Module, entries: &mut [Launch]) {
    for launch in entries.iter_mut().filter(|launch| matches!(launch.entry.kind, EntryKind::Map { .. })) {
        let kernel = entry_function(module, launch.entry);
        launch.needs.lanes = lanes(module, kernel).max(1) as u32;
        add_lanes(kernel, launch.needs.lanes);
    }
}

fn lanes(module: &Module, kernel: Function) -> u64 {
    let insts = kernel.insts();
    if kernel.blocks().len() > 1 || !insts.iter().all(|&inst| item_loop::is_item(inst) || can_interleave(inst)) {
        return 1;
    }
    let loaded: u64 = insts.iter().filter(|it| it.is(LLVMLoad)).map(|load| module.layout().size(load.ty())).sum();
    let wanted = BYTES_IN_FLIGHT.checked_div(loaded).unwrap_or(MOST_LANES);
    wanted.min(MOST_INSTRUCTIONS / insts.len() as u64).min(MOST_LANES)
}

/// Items may not race, so only what they could order themselves by must stay in its place. A call may do only what is
/// harmless to do twice, and the lanes would share a local.
fn can_interleave(inst: Inst) -> bool {
    let is_plain_call = |callee: Function| {
        let is_repeatable =
            |name: String| name != "llvm.memmove" && !name.contains("atomic") && name != "llvm.nvvm.exit";
        callee.intrinsic_name().is_some_and(is_repeatable) && !callee.attributes().has("convergent")
    };
    match inst.is_call() {
        true => inst.called_function().is_some_and(is_plain_call),
        false => inst.ordering().is_none() && !inst.is_volatile() && !inst.is(LLVMAlloca),
    }
}

fn add_lanes(kernel: Function, lanes: u32) {
    let mut copies = vec![HashMap::<Value, Value>::new(); lanes as usize - 1];
    for pair in kernel.entry_block().insts().windows(2) {
        let (inst, builder) = (pair[0], Builder::before(pair[1]));
        for (lane, values) in (1..).zip(&mut copies) {
            let copy = builder.copy(inst);
            copy.set_location(inst.location());
            for (at, operand) in inst.operands().iter().enumerate() {
                values.get(operand).into_iter().for_each(|&own| copy.set_operand(at, own));
            }
            if item_loop::is_item(inst) {
                copy.set_operand(0, inst.operand(0).ty().const_int(lane));
            }
            values.insert(*inst, *copy);
        }
    }
}
