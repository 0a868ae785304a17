//! Moves locals to private memory. Frames grow up from its start, and locals of run-time size down from its end.
//!
//! LLVM 22's own such locals are unusable: the address or the size is scaled by the width of the wave. Its stack pointer
//! is also one for the whole wave, whose lanes may be in different scopes. So each lane hands its own `top` to its callees.

use std::collections::HashSet;

use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Function, Inst, Module, Value};

use super::KERNEL_CONVENTION;
use crate::builtins::Builtin;
use crate::call_graph::{instructions, with_callers};
use crate::passes::hidden_params;
use crate::targets::spaces::LOCAL;
use crate::targets::{grows_its_frame, is_dynamic_local};

pub fn run(module: &Module) {
    let (context, word) = (module.context(), module.context().int(32));
    let growing = module.definitions().into_iter().filter(|&function| grows_its_frame(function));
    let needy = with_callers(growing.chain(Builtin::StackLeft.used_in(module)));
    let (kernels, others): (Vec<_>, Vec<_>) = (needy.into_iter().filter(|function| !function.is_declaration()))
        .partition(|function| function.calling_convention() == KERNEL_CONVENTION);
    let others = hidden_params::add_to(module, &others, &[word], |_| vec![word.poison()]);
    let taking_top: HashSet<_> = others.iter().copied().collect();
    for function in kernels.into_iter().chain(others) {
        let (insts, builder) = (function.insts(), Builder::at_start(function.entry_block()));
        let top = *builder.alloca(word);
        let start = match taking_top.contains(&function) {
            true => hidden_params::of(function, 1)[0],
            false => claim_private_memory(module, &builder),
        };
        builder.store(start, top);
        // First, since it erases the markers that follow a local.
        insts.into_iter().filter(|&inst| is_dynamic_local(inst)).for_each(|local| take_from(top, module, local));
        function.insts().into_iter().for_each(|inst| use_top(top, module, inst, &taking_top));
    }
    for inst in instructions(module) {
        match intrinsic_of(inst).as_deref() {
            // In a function with nothing to give back.
            Some("llvm.stacksave") => inst.replace_with(inst.ty().zero()),
            Some("llvm.stackrestore") => inst.erase(),
            _ => {}
        }
    }
    let mut locals = instructions(module);
    locals.retain(|inst| inst.is(LLVMAlloca) && inst.ty() == context.pointer());
    locals.into_iter().for_each(make_private);
}

/// Gives its size. A kernel gets more than its counted frames only if it has one of LLVM's locals of run-time size, so
/// this makes an empty one that cannot be optimised away.
fn claim_private_memory(module: &Module, builder: &Builder) -> Value {
    let read = |name| *builder.call(module.declare(name, module.context().int(32).function(&[])), &[]);
    let witness = builder.alloca(module.context().pointer_in(LOCAL));
    let zero = read("kernlift.always_zero");
    let empty = builder.alloca(module.context().int(8));
    empty.set_operand(0, zero);
    builder.store(*empty, *witness).set_volatile(true);
    read("kernlift.private_size")
}

fn intrinsic_of(inst: Inst) -> Option<String> {
    inst.called_function().and_then(Function::intrinsic_name)
}

fn lifetime_markers(local: Inst) -> Vec<(Inst, String)> {
    let calls = local.users().into_iter().filter_map(Value::as_inst).filter_map(|it| Some((it, intrinsic_of(it)?)));
    calls.filter(|(_, name)| name.starts_with("llvm.lifetime")).collect()
}

fn make_private(local: Inst) {
    let builder = Builder::before(local);
    let private = builder.alloca(local.allocated_type());
    private.set_operand(0, local.operand(0));
    private.set_align(local.align());
    for (marker, name) in lifetime_markers(local) {
        Builder::before(marker).intrinsic(&name, &[private.ty()], &[*private]);
        marker.erase();
    }
    local.replace_with(builder.cast(LLVMAddrSpaceCast, *private, local.ty()));
}

fn take_from(top: Value, module: &Module, local: Inst) {
    lifetime_markers(local).into_iter().for_each(|(marker, _)| marker.erase());
    let (builder, word) = (Builder::before(local), module.context().int(32));
    let element = word.const_int(module.layout().size(local.allocated_type()) as i64);
    let bytes = builder.mul(builder.resize(local.operand(0), word, false), element);
    let start = builder.and(builder.sub(*builder.load(word, top), bytes), word.const_int(-i64::from(local.align())));
    builder.store(start, top);
    local.replace_with(builder.cast(LLVMAddrSpaceCast, builder.cast(LLVMIntToPtr, start, top.ty()), local.ty()));
}

fn use_top(top: Value, module: &Module, call: Inst, taking_top: &HashSet<Function>) {
    let Some(callee) = call.called_function() else { return };
    let (builder, word) = (Builder::before(call), module.context().int(32));
    let current = || *builder.load(word, top);
    match intrinsic_of(call).as_deref() {
        Some("llvm.stacksave") => call.replace_with(builder.cast(LLVMIntToPtr, current(), call.ty())),
        Some("llvm.stackrestore") => {
            builder.store(builder.cast(LLVMPtrToInt, call.operand(0), word), top);
            call.erase();
        }
        _ if taking_top.contains(&callee) => call.set_operand(call.args().len() - 1, current()),
        _ if Builtin::of(callee) == Some(Builtin::StackLeft) => {
            let left = module.declare("kernlift.stack_left", call.ty().function(&[word]));
            call.replace_with(*builder.call(left, &[current()]));
        }
        _ => {}
    }
}
