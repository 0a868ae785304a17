//! Ends an item. A work-item cannot exit, so it sets a flag, and each function returns as soon as it sees that.

use std::collections::HashMap;

use kernlift_llvm::{Builder, Function, Inst, Module, Opcode, Place, Value};

use super::{is_entry, slots};
use crate::Result;
use crate::builtins::Builtin;
use crate::call_graph::with_callers;
use crate::targets::hidden_params;

pub fn run(module: &Module) -> Result<()> {
    let context = module.context();
    let endings = [Builtin::Stop.used_in(module), Builtin::Trap.used_in(module), module.function("llvm.trap")];
    let endings: Vec<_> = endings.into_iter().flatten().collect();
    let callers = with_callers(endings.iter().copied()).into_iter().filter(|function| !function.is_declaration());
    let (entries, others): (Vec<_>, Vec<_>) = callers.partition(|&function| is_entry(function));

    let new_flag = |entry: Function| {
        let builder = Builder::at_start(entry.entry_block());
        let flag = builder.alloca(context.int(8));
        flag.set_name("stopped.var");
        builder.store(context.int(8).zero(), *flag);
        (entry, *flag)
    };
    let flags: HashMap<_, _> = entries.iter().copied().map(new_flag).collect();
    let flag_of = |function| flags.get(&function).copied().unwrap_or_else(|| hidden_params::of(function, 1)[0]);
    let others = hidden_params::add_to(module, &others, &[context.pointer()], |caller| vec![flag_of(caller)]);

    for &function in entries.iter().chain(&others) {
        slots::hoist_locals(function);
        flag_of(function).set_name("stopped.var");
        function.remove_attributes(Place::Function, &["noreturn", "memory"]);
        function.remove_attributes(Place::Result, &["noundef", "dereferenceable", "dereferenceable_or_null"]);
    }
    for call in others.into_iter().flat_map(Function::calls) {
        leave_after(call, Some(flag_of(call.function())));
    }
    for call in endings.into_iter().flat_map(Function::calls) {
        Builder::before(call).store(context.int(8).const_int(1), flag_of(call.function()));
        leave_after(call, None);
        call.erase();
    }
    Ok(module.run_passes("function(unreachableblockelim)", None)?)
}

/// Returns if `flag` is set, or if there is none.
fn leave_after(call: Inst, flag: Option<Value>) {
    let (function, builder) = (call.function(), Builder::at_end(call.block()));
    let next = call.next().expect("a call ends no block");
    let go_on = next.split_block_before();
    if let Some(flag) = flag.filter(|_| !next.is(Opcode::LLVMUnreachable)) {
        let leave = function.add_block("stopped");
        builder.branch(builder.is_nonzero(*builder.load(builder.context().int(8), flag)), leave, go_on);
        builder.move_to_end(leave);
    }
    let result = function.signature().result();
    builder.ret((!result.is_void()).then(|| result.zero()));
}
