//! Barriers without a switch of stacks. A group's code is cut at each barrier into phases, and a loop runs one phase
//! of every group before any goes on. Runs after the optimiser, when the barriers have been inlined.

mod cut;
mod prefetches;
mod slots;
mod turns;

use std::collections::HashMap;

use indexmap::IndexSet;
use kernlift_llvm::{Function, Layout, Linkage, Module, Opcode};

use super::builtins::BARRIER;
use crate::call_graph::with_callers;

/// Of the scalar code with its barriers inlined. Past any of these, the barriers stay calls.
const MAX_INSTRUCTIONS: u64 = 3000;
const MAX_BARRIERS: u64 = 32;
/// For each thread. A whole block's lie on one stack.
const MAX_LOCAL_BYTES: u64 = 4096;

/// Both functions take a context and a range. `group` runs its first `lanes`, and `block` is to run all.
pub struct Pending {
    /// Also takes the first thread's `x`, which is right only `by_columns`.
    pub group: String,
    pub block: String,
    pub lanes: u32,
    /// Whether groups take turns down each column of the block, whose rows must then be whole groups. What depends on
    /// `x` alone, such as a column of a tile, then stays in registers.
    pub by_columns: bool,
}

/// Instructions, barriers and bytes of locals.
type Size = [u64; 3];

/// `item` has a barrier, and none in recursion.
pub fn are_possible(module: &Module, item: Function) -> bool {
    let size = inlined_size(item, &with_callers(module.function(BARRIER)), module.layout(), &mut HashMap::new());
    size.into_iter().zip([MAX_INSTRUCTIONS, MAX_BARRIERS, MAX_LOCAL_BYTES]).all(|(size, most)| size <= most)
}

fn inlined_size(
    function: Function,
    waiting: &IndexSet<Function>,
    layout: Layout,
    known: &mut HashMap<Function, Size>,
) -> Size {
    if function.is_declaration() {
        return [0, 1, 0];
    }
    if let Some(&size) = known.get(&function) {
        return size;
    }
    let mut total = [0u64; 3];
    for inst in function.insts() {
        let size = match inst.called_function().filter(|callee| waiting.contains(callee)) {
            Some(callee) => inlined_size(callee, waiting, layout, known),
            None if inst.is(Opcode::LLVMAlloca) => [1, 0, cut::local_bytes(inst, layout)],
            None => [1, 0, 0],
        };
        total = [0, 1, 2].map(|at| total[at].saturating_add(size[at]));
    }
    known.insert(function, total);
    total
}

/// Has the optimiser bring every barrier into its group's function.
pub fn gather_barriers(module: &Module, pending: &[Pending]) {
    let waiting = with_callers(module.function(BARRIER));
    let mut reached: IndexSet<_> = pending.iter().filter_map(|it| module.function(&it.group)).collect();
    let mut next = 0;
    while let Some(&function) = reached.get_index(next) {
        for call in function.insts() {
            if let Some(callee) = call.called_function().filter(|it| waiting.contains(it) && !it.is_declaration()) {
                call.attributes().set(&["alwaysinline"]);
                reached.insert(callee);
            }
        }
        next += 1;
    }
}

pub fn define(module: &Module, pending: &Pending) {
    let [group, block] =
        [&pending.group, &pending.block].map(|name| module.function(name).expect("both are external so far"));
    turns::define(module, block, &cut::run(module, group), pending);
    block.set_linkage(Linkage::LLVMInternalLinkage);
}
