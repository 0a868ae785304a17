//! Barriers and warp operations. In OpenCL all of a group must reach the same barrier, and there are no warps.
//!
//! Where that is not known to hold, the entry becomes one loop. In each round a work-item runs to its next meeting, or
//! to its end. All then call one helper, which has the barrier, and which says who may go on.

use kernlift_llvm::{Block, Builder, Function, Inst, IntPredicate, Module, Opcode, Place, Type, Value};

use super::builtins::shared_bytes;
use super::slots::{self, Slot};
use super::{entries, is_entry, legalise, uniformity};
use crate::Result;
use crate::builtins::Builtin;
use crate::call_graph::with_callers;

/// Comes before the name of a function of `helpers.cl`, in the declaration that stands for it.
pub const HELPER: &str = "kernlift.helper.";

// What a work-item waits for, and what it is told. `helpers.cl` has the same numbers.
const ENDED: i64 = 0;
const BARRIER: i64 = 1;
const SHUFFLE: i64 = 2;
const BALLOT: i64 = 3;
const GO_ON: i64 = 2;

/// The helpers' local memory: eight flags, and for warps two words for each work-item.
const FLAG_BYTES: u64 = 32;
const WARP_BYTES: u64 = 2 * 4 * 1024;

pub fn run(module: &Module) -> Result<()> {
    let builtins = Builtin::all().filter(|builtin| builtin.is_convergent());
    let meeting = with_callers(builtins.filter_map(|builtin| builtin.used_in(module)));
    if meeting.is_empty() {
        return Ok(());
    }
    for function in meeting.into_iter().filter(|&function| !function.is_declaration() && !is_entry(function)) {
        function.remove_attributes(Place::Function, &["noinline", "optnone"]);
        function.attributes().set(&["alwaysinline"]);
    }
    module.run_passes("always-inline,globaldce", None)?;
    legalise::remove_hints(module);

    for entry in entries(module) {
        let meeting = |inst: Inst| Some((inst, inst.called_function().and_then(Builtin::of)?));
        let meetings: Vec<_> =
            entry.insts().into_iter().filter_map(meeting).filter(|it| it.1.is_convergent()).collect();
        let has_warps = meetings.iter().any(|&(_, builtin)| builtin != Builtin::Barrier);
        let blocks: Vec<_> = meetings.iter().map(|(call, _)| call.block()).collect();
        if has_warps || !blocks.is_empty() && !uniformity::all_reach_together(module, entry, &blocks) {
            run_in_rounds(module, entry, &meetings, has_warps);
        }
    }
    Ok(())
}

fn run_in_rounds(module: &Module, entry: Function, meetings: &[(Inst, Builtin)], has_warps: bool) {
    let (context, int) = (module.context(), module.context().int(32));
    let ends = entry.blocks().into_iter().filter(|block| block.successors().is_empty()).map(Block::terminator);
    let ends: Vec<_> = ends.collect();
    let mut places = vec![slots::hoist_locals(entry).split_block_before()];
    let [round_start, resume, meet, leave] = [""; 4].map(|name| entry.add_block(name));
    let variables = ["round", "place", "verdict", "awaited", "members", "value", "lane", "answer"];
    let variables = variables.map(|name| Slot::new(entry, int, &format!("{name}.var")));
    let [round, place, verdict, awaited, members, value, lane, answer] = &variables;

    let builder = Builder::at_end(entry.entry_block());
    let (name, bytes) = if has_warps { ("meet_in_warps", FLAG_BYTES + WARP_BYTES) } else { ("meet", FLAG_BYTES) };
    let board = *shared_bytes(module, &format!("kernlift.{name}"), bytes);
    let helper = |name: &str, result: Type, args: &[Value]| {
        let signature = result.function(&args.iter().map(|arg| arg.ty()).collect::<Vec<_>>());
        *builder.call(module.declare(&format!("{HELPER}kl_{name}"), signature), args)
    };
    variables.iter().for_each(|variable| variable.set(&builder, int.zero()));
    verdict.set(&builder, int.const_int(GO_ON));
    helper("prepare_to_meet", context.void(), &[board]);
    builder.jump(round_start);

    for &(call, builtin) in meetings {
        builder.move_to_end(call.block());
        places.push(call.split_block_before());
        place.set(&builder, int.const_int(places.len() as i64 - 1));
        let kind = match builtin {
            Builtin::Barrier => BARRIER,
            Builtin::WarpShuffle => SHUFFLE,
            _ => BALLOT,
        };
        awaited.set(&builder, int.const_int(kind));
        [members, value, lane].into_iter().zip(call.args()).for_each(|(slot, arg)| slot.set(&builder, arg));
        builder.jump(meet);
        if call.is_used() {
            call.replace_uses_with(answer.get(&Builder::before(call)));
        }
        call.erase();
    }
    for end in ends {
        builder.move_to_end(end.block());
        end.erase();
        awaited.set(&builder, int.const_int(ENDED));
        builder.jump(meet);
    }

    builder.move_to_end(round_start);
    builder.branch(builder.compare(IntPredicate::LLVMIntEQ, verdict.get(&builder), int.const_int(GO_ON)), resume, meet);
    builder.move_to_end(resume);
    let last = places.pop().expect("there is a meeting");
    builder.switch(place.get(&builder), &places, last);

    builder.move_to_end(meet);
    let args = [round, awaited, members, value, lane].map(|slot| slot.get(&builder));
    let told = helper(name, context.int(64), &[&[board], &args[..if has_warps { 5 } else { 2 }]].concat());
    verdict.set(&builder, builder.resize(told, int, false));
    let high = builder.binary(Opcode::LLVMLShr, told, told.ty().const_int(32));
    answer.set(&builder, builder.resize(high, int, false));
    round.set(&builder, builder.add(args[0], int.const_int(1)));
    builder.branch(builder.is_nonzero(verdict.get(&builder)), round_start, leave);
    Builder::at_end(leave).ret(None);
    slots::demote(entry);
}
