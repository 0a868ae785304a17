//! Drops what profilers, tracers and coverage tools have added to bitcode. Instrumentation that is still only an
//! attribute, such as a stack protector, goes in `host`.

use kernlift_llvm::{Builder, Inst, Module, Opcode, Value};

use super::ir::{base, plain_call};
use crate::call_graph::instructions;
use crate::explain::StubAction;
use crate::{names, remarks};

/// How the names start of the functions that only observe. Several are the program's own to define.
const HOOKS: [&str; 13] = [
    "__cyg_profile_func_",
    "__llvm_profile_instrument_",
    "__sanitizer_cov_trace_",
    "__tsan_func_",
    "__tsan_read",
    "__tsan_write",
    "llvm.instrprof.",
    "llvm.pseudoprobe",
    "llvm.stackprotector",
    "llvm.xray.",
    "llvm.fake.use",
    "llvm.var.annotation",
    "llvm.codeview.annotation",
];
const PROFILERS: [&str; 3] = ["mcount", "_mcount", "__fentry__"];

/// These return their first argument.
const ANNOTATIONS: [&str; 2] = ["llvm.annotation.", "llvm.ptr.annotation."];

const COUNTERS: [&str; 5] = ["__profc_", "__profbm_", "__llvm_gcov_ctr", "__sancov_gen_", "__sancov_lowest_stack"];

pub fn run(module: &Module) {
    instructions(module).into_iter().filter(|inst| inst.is(Opcode::LLVMCall)).for_each(drop_bundles);
    for function in module.functions() {
        let name = function.name();
        let is_hook = HOOKS.iter().any(|start| name.starts_with(start)) || PROFILERS.contains(&name.as_str());
        let is_annotation = ANNOTATIONS.iter().any(|start| name.starts_with(start));
        if !is_hook && !is_annotation {
            continue;
        }
        for call in function.calls().into_iter().filter(|call| call.is(Opcode::LLVMCall)) {
            if is_annotation {
                call.replace_with(call.operand(0));
            } else if !call.is_used() {
                remarks::stubbed(call, &function.intrinsic_name().unwrap_or(name.clone()), StubAction::Dropped);
                erase_with_inputs(call);
            }
        }
    }
    if module.variables().iter().any(|variable| counter_kind(&variable.name()).is_some()) {
        let updates: Vec<_> = instructions(module).into_iter().filter_map(|it| Some((it, counter_of(it)?))).collect();
        for (update, counter) in updates {
            remarks::stubbed(update, counter.trim_end_matches('_'), StubAction::Dropped);
            erase_with_inputs(update);
        }
    }
}

/// Operand bundles speak to the host's runtime, as `kcfi` and `deopt` do. Those of intrinsics speak to LLVM.
fn drop_bundles(call: Inst) {
    if call.operands().len() > call.args().len() + 1
        && !call.called_function().is_some_and(|callee| callee.is_intrinsic())
    {
        call.replace_with(*plain_call(&Builder::before(call), call));
    }
}

fn counter_kind(symbol: &str) -> Option<&'static str> {
    COUNTERS.into_iter().find(|start| names::without_local_mark(symbol).starts_with(start))
}

/// The kind of counter that `inst` writes.
fn counter_of(inst: Inst) -> Option<&'static str> {
    let address = match inst.opcode() {
        Opcode::LLVMStore => inst.operand(1),
        Opcode::LLVMAtomicRMW if !inst.is_used() => inst.operand(0),
        _ => return None,
    };
    counter_kind(&base(address).as_global()?.name())
}

/// Also erases what only computed its operands, such as a return address or a counter's old value.
fn erase_with_inputs(inst: Inst) {
    let inputs: indexmap::IndexSet<_> = inst.operands().into_iter().filter_map(Value::as_inst).collect();
    inst.erase();
    let is_idle = |input: &Inst| match input.opcode() {
        Opcode::LLVMCall => input.called_function().is_some_and(|it| it.name().starts_with("llvm.returnaddress")),
        Opcode::LLVMLoad => !input.is_volatile() && input.ordering().is_none(),
        opcode => matches!(opcode, Opcode::LLVMAdd | Opcode::LLVMOr),
    };
    let unused: Vec<_> = inputs.into_iter().filter(|input| !input.is_used() && is_idle(input)).collect();
    unused.into_iter().for_each(erase_with_inputs);
}
