//! Ends one work-item. `s_endpgm` would end its whole wave, so each function returns instead, and says so in a flag that
//! joins its result. One that never returns otherwise needs no flag. Runs after the optimiser, to which a stop is an end.

use indexmap::IndexMap;
use kernlift_llvm::{Attributes, Builder, Function, Inst, Module, Opcode, Place, Value};

use super::KERNEL_CONVENTION;
use crate::Result;
use crate::builtins::Builtin;
use crate::call_graph::with_callers;

pub fn run(module: &Module) -> Result<()> {
    let may_stop = with_callers(Builtin::Stop.used_in(module));
    let may_go_on = |function: &Function| function.returns() && function.calling_convention() != KERNEL_CONVENTION;
    let flagged: IndexMap<_, _> =
        may_stop.iter().copied().filter(may_go_on).map(|old| (old, with_flag(module, old))).collect();
    for &callee in &may_stop {
        forget_promises(callee.attributes());
        for call in callee.calls() {
            let (caller, builder) = (call.function(), Builder::at_end(call.block()));
            let go_on = call.next().expect("a call ends no block").split_block_before();
            builder.set_location(call.location());
            if let Some(&new) = flagged.get(&callee) {
                let leave = caller.add_block("stopped");
                builder.branch(call_for_flag(&builder, call, new), leave, go_on);
                builder.move_to_end(leave);
            } else if Builtin::of(callee).is_some() {
                call.erase();
            } else {
                forget_promises(call.attributes());
                call.clear_tail_marker();
            }
            let result = caller.signature().result();
            let value = (!result.is_void()).then(|| result.poison());
            builder.ret(match flagged.values().any(|&new| new == caller) {
                true => value.map(|value| builder.insert_value(value, module.context().int(1).const_int(1), 0)),
                false => value,
            });
        }
    }
    flagged.into_keys().for_each(|old| old.erase());
    Ok(module.run_passes("function(simplifycfg)", None)?)
}

fn forget_promises(attributes: Attributes) {
    attributes.remove(Place::Function, &["noreturn"]);
    attributes.remove(Place::Result, &["noundef", "dereferenceable", "dereferenceable_or_null"]);
}

/// Moves the name and the body of `old` to a function that returns the flag, and then any result.
fn with_flag(module: &Module, old: Function) -> Function {
    let (context, name, signature) = (module.context(), old.name(), old.signature());
    let fields: Vec<_> = [context.int(1), signature.result()].into_iter().filter(|ty| !ty.is_void()).collect();
    old.set_name("");
    let new = module.add_function(&name, context.struct_of(&fields).function(&signature.params()));
    new.set_linkage(old.linkage());
    new.set_calling_convention(old.calling_convention());
    copy_but_for_result(old.attributes(), new.attributes(), old.params().len());
    old.move_body_to(new);
    for ret in new.insts().into_iter().filter(|inst| inst.is(Opcode::LLVMRet)) {
        let builder = Builder::before(ret);
        let add = |pair, value| builder.insert_value(pair, value, 1);
        builder.ret(Some(ret.operands().into_iter().fold(new.signature().result().zero(), add)));
        ret.erase();
    }
    new
}

/// Replaces `call`, and gives whether it stopped.
fn call_for_flag(builder: &Builder, call: Inst, callee: Function) -> Value {
    let new = builder.call(callee, &call.args());
    copy_but_for_result(call.attributes(), new.attributes(), call.args().len());
    forget_promises(new.attributes());
    if call.is_used() {
        call.replace_uses_with(builder.extract_value(*new, 1));
    }
    call.erase();
    builder.extract_value(*new, 0)
}

fn copy_but_for_result(from: Attributes, to: Attributes, params: usize) {
    for place in (0..params).map(Place::Param).chain([Place::Function]) {
        from.at(place).into_iter().for_each(|attribute| to.add(place, attribute));
        to.remove(place, &["returned", "sret"]);
    }
}
