//! The built-ins and memory spaces, in NVVM's terms.

use kernlift_bundle::abi::{CONSOLE_GLOBAL, HEAP_GLOBAL, SHARED_PARAM_ALIGN, STATE_GLOBAL};
use kernlift_llvm::{Builder, Global, Inst, Module, Value};

use crate::builtins::Builtin;
use crate::call_graph::instructions;
use crate::targets::gpu::variables;
use crate::targets::load_launchers_pointer;
use crate::targets::spaces::{GLOBAL, SHARED};

const DYNAMIC_SHARED: &str = "kernlift_dynamic_shared";

pub fn lower(module: &Module) {
    replace_calls(module);
    variables::place_all(module);
    // As CUDA's own atomics. LLVM's default would also order them with the host and other GPUs, which is slower.
    for inst in instructions(module) {
        if inst.ordering().is_some() {
            inst.set_sync_scope("device");
        }
    }
}

pub fn replace_calls(module: &Module) {
    for builtin in Builtin::all() {
        for call in builtin.declare(module).calls() {
            call.replace_with(implement(module, builtin, call));
        }
    }
}

fn implement(module: &Module, builtin: Builtin, call: Inst) -> Value {
    let (context, builder, args) = (module.context(), Builder::before(call), call.args());
    let nvvm = |name: &str, args: &[Value]| builder.intrinsic(&format!("llvm.nvvm.{name}"), &[], args).value();
    let register = |name: &str, axis: usize| nvvm(&format!("read.ptx.sreg.{name}.{}", ["x", "y", "z"][axis]), &[]);
    match builtin {
        Builtin::Item | Builtin::Worker => unreachable!("entries pass the item down"),
        Builtin::State => load_launchers_pointer(module, &builder, STATE_GLOBAL, GLOBAL),
        Builtin::Heap => load_launchers_pointer(module, &builder, HEAP_GLOBAL, GLOBAL),
        Builtin::Console => load_launchers_pointer(module, &builder, CONSOLE_GLOBAL, GLOBAL),
        Builtin::Stop => nvvm("exit", &[]),
        Builtin::Trap => builder.intrinsic("llvm.trap", &[], &[]).value(),
        Builtin::TakesPtx => call.ty().const_int(1),
        Builtin::StackLeft => call.ty().const_int(-1),
        Builtin::ThreadIndex(axis) => register("tid", axis),
        Builtin::BlockIndex(axis) => register("ctaid", axis),
        Builtin::BlockDim(axis) => register("ntid", axis),
        Builtin::GridDim(axis) => register("nctaid", axis),
        Builtin::Barrier => nvvm("barrier.cta.sync.aligned.all", &[context.int(32).zero()]),
        Builtin::DynamicShared => dynamic_shared(module).const_space_cast(context.pointer()),
        Builtin::WarpShuffle => nvvm("shfl.sync.idx.i32", &[args[0], args[1], args[2], context.int(32).const_int(31)]),
        Builtin::WarpBallot => nvvm("vote.ballot.sync", &[args[0], builder.is_nonzero(args[1])]),
        Builtin::WarpBarrier => nvvm("bar.warp.sync", &args),
    }
}

fn dynamic_shared(module: &Module) -> Global {
    module.global(DYNAMIC_SHARED).unwrap_or_else(|| {
        let memory = module.add_variable(DYNAMIC_SHARED, module.context().int(8).array(0), SHARED);
        memory.set_align(SHARED_PARAM_ALIGN);
        memory
    })
}
