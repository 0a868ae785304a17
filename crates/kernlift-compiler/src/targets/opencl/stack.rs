//! Gives recursive functions and arrays of run-time size a stack, which is a private array of the entry. Its top and
//! its end are passed down by value, so nothing restores them.

use std::collections::HashSet;

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Function, Inst, IntPredicate, Module, Type, Value};

use super::slots::Slot;
use super::{is_entry, recursion};
use crate::Result;
use crate::builtins::Builtin;
use crate::call_graph::{CallGraph, with_callers};
use crate::targets::{grows_its_frame, hidden_params};

/// Names the entry's array. Its type gives only the bytes that lie past the end.
pub const ARRAY: &str = "kernlift.stack";
/// `i64 ()`: the bytes before the end.
pub const BYTES: &str = "kernlift.stack_bytes";
/// Stands for the array until its size is known.
const START: &str = "kernlift.stack_start";

/// The top is always a multiple of this.
pub const ALIGN: u64 = 16;

/// `passes::stack_checks` knew a frame's size only before the optimiser, so this many fit past the end.
const SPARE_FRAMES: u64 = 3;

pub fn run(module: &Module) -> Result<()> {
    let (graph, context) = (CallGraph::of(module), module.context());
    let needy = module.definitions().into_iter().filter(|&it| graph.is_recursive(it) || grows_its_frame(it));
    let users = with_callers(needy.chain(Builtin::StackLeft.used_in(module)));
    let (entries, others): (Vec<_>, Vec<_>) =
        users.into_iter().filter(|function| !function.is_declaration()).partition(|&function| is_entry(function));
    if entries.is_empty() {
        return Ok(());
    }
    let pointer = context.pointer();
    let others = hidden_params::add_to(module, &others, &[pointer; 2], |_| vec![pointer.zero(); 2]);
    let (graph, takers) = (CallGraph::of(module), others.iter().copied().collect());
    let convert = |function| convert(module, function, graph.is_recursive(function), &takers);
    let locals = entries.into_iter().chain(others).map(convert).max().unwrap_or(0);
    module.run_passes("function(mem2reg)", None)?;
    let saved = recursion::run(module);

    for call in module.function(START).into_iter().flat_map(Function::calls) {
        let array = Slot::new(call.function(), context.int(8).array(SPARE_FRAMES * (locals + saved)), ARRAY).0;
        array.set_align(ALIGN as u32);
        call.replace_with(*array);
    }
    Ok(module.run_passes("globaldce", None)?)
}

/// Returns the bytes of the locals of fixed size that it put on the stack.
fn convert(module: &Module, function: Function, is_recursive: bool, takers: &HashSet<Function>) -> u64 {
    let (context, insts) = (module.context(), function.insts());
    let builder = Builder::at_start(function.entry_block());
    let [start, end] = if is_entry(function) {
        let ask = |name, result: Type| *builder.call(module.declare(name, result.function(&[])), &[]);
        let start = ask(START, context.pointer());
        [start, builder.index(context.int(8), start, &[ask(BYTES, context.int(64))])]
    } else {
        hidden_params::of(function, 2).try_into().expect("two were asked for")
    };
    start.set_name("stack.var");
    end.set_name("stack_end.var");
    let top = Slot::new(function, context.pointer(), "stack.var");
    top.set(&builder, start);

    let mut fixed_bytes = 0;
    for inst in insts {
        let builder = Builder::before(inst);
        if inst.is(LLVMAlloca) {
            let count = inst.operand(0).as_uint();
            if is_recursive || count.is_none() || inst.block() != function.entry_block() {
                let bytes = count.unwrap_or(0) * module.layout().size(inst.allocated_type());
                fixed_bytes += bytes + ALIGN + u64::from(inst.align());
                inst.replace_with(push(module, &builder, &top, inst));
            }
        } else if let Some(callee) = inst.called_function() {
            match callee.intrinsic_name().as_deref() {
                Some("llvm.stacksave") => inst.replace_with(top.get(&builder)),
                Some("llvm.stackrestore") => {
                    top.set(&builder, inst.operand(0));
                    inst.erase();
                }
                _ if takers.contains(&callee) => {
                    inst.set_operand(inst.args().len() - 2, top.get(&builder));
                    inst.set_operand(inst.args().len() - 1, end);
                }
                _ if Builtin::of(callee) == Some(Builtin::StackLeft) => {
                    let [top, end] = [top.get(&builder), end].map(|it| builder.cast(LLVMPtrToInt, it, inst.ty()));
                    let has_room = builder.compare(IntPredicate::LLVMIntULT, top, end);
                    inst.replace_with(builder.select(has_room, builder.sub(end, top), inst.ty().zero()));
                }
                _ => {}
            }
        }
    }
    fixed_bytes
}

fn push(module: &Module, builder: &Builder, top: &Slot, local: Inst) -> Value {
    let (byte, long) = (module.context().int(8), module.context().int(64));
    let number = |value: u64| long.const_int(value as i64);
    let mut start = top.get(builder);
    if u64::from(local.align()) > ALIGN {
        let negated = builder.sub(long.zero(), builder.cast(LLVMPtrToInt, start, long));
        start = builder.index(byte, start, &[builder.and(negated, number(u64::from(local.align()) - 1))]);
    }
    let element = number(module.layout().size(local.allocated_type()));
    let bytes = builder.mul(builder.resize(local.operand(0), long, false), element);
    let rounded = builder.and(builder.add(bytes, number(ALIGN - 1)), number(!(ALIGN - 1)));
    top.set(builder, builder.index(byte, start, &[rounded]));
    start
}
