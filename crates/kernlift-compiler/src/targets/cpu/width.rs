//! How many items of an entry run at once.

use kernlift_bundle::{CpuLevel, Entry, EntryKind};
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Function, Module};

use super::builtins::is_warp_operation;
use super::entries;
use super::widen::{NO_GAIN, Widener};
use crate::builtins::Builtin;
use crate::call_graph::{CallGraph, with_callers};
use crate::remarks::{self, Remark};
use crate::targets::waiting;
use crate::{Error, Result};

const WARP: u32 = 32;

/// Nearly every block of two or three dimensions has rows that one of these divides.
const USUAL_ROWS: [u32; 2] = [16, 8];
/// Over all of a kernel's forms for rows.
const MAX_COPIED_INSTRUCTIONS: usize = 3000;

pub fn choose(
    module: &Module,
    entry: &Entry,
    graph: &CallGraph,
    widener: &Widener,
    level: CpuLevel,
    wanted: Option<u32>,
) -> Result<u32> {
    let item = entries::item_function(module, entry);
    let reached = graph.reached_from(item);
    let uses_warps = uses_warps(item, graph);
    let lanes = if uses_warps { WARP } else { wanted.unwrap_or_else(|| best(reached.iter().copied(), level)) };

    // Where threads meet, all of a group's lanes must arrive together.
    let meeting = with_callers(reached.iter().copied().filter(|&function| is_meeting_point(function)));
    let thread = entries::thread_function(module, entry);
    let mut must_be_wide = reached.iter().filter(|&&it| it == item || Some(it) == thread || meeting.contains(&it));
    let obstacle = must_be_wide
        .find_map(|&function| widener.obstacle(function, lanes).filter(|_| !function.is_declaration()))
        .or_else(|| waiting::may_wait(item).then_some("a loop that waits for another thread"))
        .or_else(|| (meeting.is_empty() && !widener.entry_pays(thread.unwrap_or(item), lanes)).then_some(NO_GAIN));
    let is_free = wanted.is_none() && entry.kind != EntryKind::Kernel;
    let lanes = match obstacle {
        Some(_) => 1,
        None if is_free => widener.fitted(item, lanes, bits_of_all_registers(level)),
        None => lanes,
    };
    remarks::record(None, || Remark::Lanes { entry: entry.name.clone(), lanes, obstacle });
    match obstacle.filter(|_| uses_warps) {
        None => Ok(lanes),
        Some(obstacle) => Err(Error::Refused(format!(
            "error: `{}` cannot run on the cpu device: its warp operations need {WARP} threads in step, but it has \
             {obstacle}\n  = help: exchange the values through shared memory and a barrier instead\n",
            entry.name
        ))),
    }
}

/// The widths of a kernel's forms for blocks whose rows are whole groups. With `is_free`, they may be below `lanes`.
pub fn for_rows(thread: Function, lanes: u32, is_free: bool) -> Vec<u32> {
    let mut widths =
        if is_free && has_rows(thread) { USUAL_ROWS.map(|row| row.min(lanes)).to_vec() } else { vec![lanes] };
    widths.dedup();
    widths.truncate(MAX_COPIED_INSTRUCTIONS / thread.insts().len());
    widths
}

/// Whether it reads its `y` or `z`.
pub fn has_rows(thread: Function) -> bool {
    thread.params()[3..].iter().any(|coordinate| coordinate.is_used())
}

pub fn uses_warps(entry: Function, graph: &CallGraph) -> bool {
    graph.reached_from(entry).into_iter().any(|function| Builtin::of(function).is_some_and(is_warp_operation))
}

fn is_meeting_point(function: Function) -> bool {
    function.name() == super::builtins::BARRIER || Builtin::of(function).is_some_and(Builtin::is_convergent)
}

/// Two registers of the size that most arithmetic has: one hides the other's latency, and they share the scalar work.
fn best(functions: impl Iterator<Item = Function>, level: CpuLevel) -> u32 {
    let (mut narrow, mut wide) = (0, 0);
    for inst in functions.filter(|function| !function.attributes().has("cold")).flat_map(Function::insts) {
        // Additions and multiplications of integers are mostly addresses, which stay scalar.
        if inst.is(LLVMXor) || inst.fast_math().is_some() {
            let ty = inst.ty().scalar();
            let is_wide = ty == ty.context().double() || ty.int_bits().is_some_and(|bits| bits > 32);
            *(if is_wide { &mut wide } else { &mut narrow }) += u32::from(ty.int_bits() != Some(1));
        }
    }
    2 * register_bits(level) / if wide > narrow { 64 } else { 32 }
}

fn register_bits(level: CpuLevel) -> u32 {
    match level {
        CpuLevel::Sse => 128,
        CpuLevel::Avx2 => 256,
        _ => 512,
    }
}

fn bits_of_all_registers(level: CpuLevel) -> u64 {
    let registers = if level == CpuLevel::Avx512 { 32 } else { 16 };
    u64::from(register_bits(level)) * registers
}
