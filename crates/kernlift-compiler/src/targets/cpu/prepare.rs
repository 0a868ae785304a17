//! Optimises scalar code into the form that widens best.

use kernlift_llvm::IntPredicate::*;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Block, Builder, Function, Inst, Module, TargetMachine, Value};

use super::widen::expand_bulk_accesses;
use crate::Result;
use crate::targets::blocks::BlockGraph;

/// Brings iterators and closures into their loops, and leaves the loops alone.
const INLINE: &str = "function(sroa,simplifycfg),\
    cgscc(inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)),globaldce";

/// Does not unroll loops partly or copy them for their conditions, which lanes would pay for twice.
const SIMPLIFY: &str = "thinlto-pre-link<O2>,cgscc(argpromotion),\
    function(sroa,instcombine<no-verify-fixpoint>,simplifycfg<hoist-common-insts;sink-common-insts>),globaldce";

/// Leaves no vectors, two-way branches, loops with one way in and one way round, and a phi wherever a value leaves
/// a loop.
const NORMALISE: &str = "function(scalarizer<load-store>,early-cse,lower-switch,fix-irreducible,loop-simplify,lcssa)";

/// A call between wide functions spills every vector register, so far more is inlined than LLVM's usual 225.
const INLINE_THRESHOLD: i32 = 1500;

/// In a program of more instructions, that would cost too much compile time.
const MOST_FOR_EAGER_INLINING: usize = 5000;

pub fn run(module: &Module, machine: &TargetMachine) -> Result<()> {
    module.run_passes(INLINE, Some(machine))?;
    module.definitions().into_iter().for_each(join_latches);
    let size: usize = module.definitions().into_iter().map(|function| function.insts().len()).sum();
    module.run_passes_inlining(
        SIMPLIFY,
        Some(machine),
        (size <= MOST_FOR_EAGER_INLINING).then_some(INLINE_THRESHOLD),
    )?;
    for function in module.definitions() {
        join_latches(function);
        expand_bulk_accesses(function, module.layout());
        function.insts().into_iter().for_each(split_range_check);
    }
    Ok(module.run_passes(NORMALISE, Some(machine))?)
}

/// LLVM makes two nested loops of one with a `continue`. Lanes would then be in different iterations, and the
/// counter would no longer be uniform. One latch, with a call that keeps it from being folded away, prevents that.
fn join_latches(function: Function) {
    for (header, sources) in BlockGraph::of(function).loops_with_several_latches() {
        let latch = function.add_block("latch");
        let builder = Builder::at_end(latch);
        for phi in header.phis() {
            let (round, mut others): (Vec<(Value, Block)>, Vec<_>) =
                phi.incoming().into_iter().partition(|(_, from)| sources.contains(from));
            others.push((builder.phi(phi.ty(), &round).value(), latch));
            phi.replace_incoming(&others);
        }
        builder.intrinsic("llvm.sideeffect", &[], &[]);
        builder.jump(header);
        for branch in sources.iter().map(|source| source.terminator()) {
            for (index, _) in branch.operands().into_iter().enumerate().filter(|&(_, to)| to == header.value()) {
                branch.set_operand(index, latch.value());
            }
        }
    }
}

/// LLVM turns `x < 0 || y < 0` into `(x | y) < 0`, which hides that `x` and `y` are linear.
fn split_range_check(compare: Inst) {
    if !compare.is(LLVMICmp) {
        return;
    }
    let (tested, limit) = (compare.operand(0), compare.operand(1));
    let Some(merged) = tested.as_inst().filter(|or| or.is(LLVMOr) && !or.is_disjoint_or()) else { return };
    let combination = match (compare.int_predicate(), limit.as_int()) {
        (LLVMIntSLT, Some(0)) => LLVMOr,
        (LLVMIntSGT, Some(-1)) => LLVMAnd,
        (LLVMIntULT, Some(limit @ 1..)) if limit.count_ones() == 1 => LLVMAnd,
        (LLVMIntUGT, Some(limit @ 1..)) if limit.wrapping_add(1).count_ones() == 1 => LLVMOr,
        _ => return,
    };
    let builder = Builder::before(compare);
    let halves = [0, 1].map(|side| builder.compare(compare.int_predicate(), merged.operand(side), limit));
    compare.replace_with(builder.binary(combination, halves[0], halves[1]));
    halves.into_iter().filter_map(Value::as_inst).for_each(split_range_check);
}
