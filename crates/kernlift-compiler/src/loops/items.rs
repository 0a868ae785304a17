//! Makes each iteration an item, by which faults are ranked and printed text is ordered. A target's item is the thread.

use kernlift_llvm::{Builder, Function, Module, Value};

use crate::builtins::Builtin;
use crate::call_graph::with_callers;
use crate::passes::hidden_params;

const SLOT: &str = "kernlift.iteration";

/// The local variable that holds the number of the iteration, or 0 before the first.
pub fn add_slot(entry: Function) -> Value {
    let (builder, long) = (Builder::at_start(entry.entry_block()), entry.ty().context().int(64));
    let slot = *builder.alloca(long);
    slot.set_name(SLOT);
    builder.store(long.zero(), slot);
    slot
}

/// Runs after every pass that adds faults. Only the other `entries` still ask the target for their item.
pub fn number_by_iteration(module: &Module, entries: &[Function]) {
    let slot_of = |entry: Function| entry.entry_block().insts().into_iter().find(|inst| inst.name() == SLOT);
    let Some(item) = Builtin::Item.used_in(module).filter(|_| entries.iter().any(|&it| slot_of(it).is_some())) else {
        return;
    };
    let (long, direct) = (module.context().int(64), item.calls());
    let mut needy = with_callers([item]);
    needy.retain(|function| *function != item && !entries.contains(function));
    let needy = hidden_params::add_to(module, &Vec::from_iter(needy), &[long], |_| vec![long.poison()]);
    for call in needy.iter().flat_map(|function| function.calls()).chain(direct) {
        let (caller, builder) = (call.function(), Builder::before(call));
        let number = match slot_of(caller) {
            _ if !entries.contains(&caller) => hidden_params::of(caller, 1)[0],
            Some(slot) => *builder.load(long, *slot),
            None => *builder.call(item, &[]),
        };
        match call.args().len().checked_sub(1) {
            Some(last) => call.set_operand(last, number),
            None => call.replace_with(number),
        }
    }
}
