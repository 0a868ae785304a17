//! Makes running out of stack a fault, where a device can tell how much is left. Only recursion and arrays of
//! run-time size can do it. Runs when every call is direct.

use kernlift_bundle::FaultSite;
use kernlift_llvm::{Builder, Function, Inst, IntPredicate, Module, Opcode, Value};

use super::faults;
use crate::builtins::Builtin;
use crate::call_graph::{CallGraph, instructions};

const RETURN_ADDRESS: i64 = 8;

pub fn run(module: &Module, sites: &mut Vec<FaultSite>) {
    let (graph, long) = (CallGraph::of(module), module.context().int(64));
    let is_sized_at_run_time = |inst: &Inst| inst.is(Opcode::LLVMAlloca) && !inst.operand(0).is_constant();
    let mut causes = instructions(module);
    causes.retain(|inst| inst.called_function().is_some() || is_sized_at_run_time(inst));
    for inst in causes {
        let builder = Builder::before(inst);
        let needed = match inst.called_function() {
            Some(callee) if graph.is_recursive(callee) && !callee.attributes().has("noreturn") => {
                long.const_int(frame_bytes(module, callee) as i64 + RETURN_ADDRESS)
            }
            None => {
                let element = long.const_int(module.layout().size(inst.allocated_type()) as i64);
                builder.mul(builder.resize(inst.operand(0), long, false), element)
            }
            Some(_) => continue,
        };
        check(module, inst, needed, sites);
    }
}

/// Of the local variables. A launcher leaves room for the rest.
fn frame_bytes(module: &Module, function: Function) -> u64 {
    let locals = function.insts().into_iter().filter(|inst| inst.is(Opcode::LLVMAlloca));
    locals.map(|local| module.layout().size(local.allocated_type()) * local.operand(0).as_uint().unwrap_or(0)).sum()
}

fn check(module: &Module, inst: Inst, needed: Value, sites: &mut Vec<FaultSite>) {
    let (block, overflow) = (inst.block(), inst.function().add_block("overflow"));
    if block == inst.function().entry_block() {
        keep_locals_before(inst);
    }
    let go_on = inst.split_block_before();
    let builder = Builder::at_end(block);
    builder.set_location(inst.location());
    let left = builder.call(Builtin::StackLeft.declare(module), &[]).value();
    builder.branch(builder.compare(IntPredicate::LLVMIntULT, left, needed), overflow, go_on);
    builder.move_to_end(overflow);
    faults::add_literal(module, &builder, inst, "stack overflow", sites);
    builder.unreachable();
}

/// A local that leaves the entry block would be taken for an array of run-time size.
fn keep_locals_before(split: Inst) {
    let later: Vec<_> = std::iter::successors(split.next(), |inst| inst.next()).collect();
    for local in later.into_iter().filter(|inst| inst.is(Opcode::LLVMAlloca) && inst.operand(0).is_constant()) {
        local.replace_with(Builder::at_start(split.block()).copy(local).value());
    }
}
