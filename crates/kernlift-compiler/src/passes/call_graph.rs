//! Who calls whom.

use indexmap::IndexSet;
use kernlift_llvm::{Function, Inst, Module};

/// `functions`, and all that reach one of them through direct calls.
pub fn with_callers(functions: impl IntoIterator<Item = Function>) -> IndexSet<Function> {
    let mut found: IndexSet<_> = functions.into_iter().collect();
    let mut next = 0;
    while let Some(&function) = found.get_index(next) {
        found.extend(function.calls().into_iter().map(Inst::function));
        next += 1;
    }
    found
}

pub fn is_address_taken(function: Function) -> bool {
    function.users().len() > function.calls().len()
}

pub fn is_indirect_call(inst: Inst) -> bool {
    inst.is_call() && inst.called_function().is_none() && inst.callee().as_assembly().is_none()
}

pub fn instructions(module: &Module) -> Vec<Inst> {
    module.functions().into_iter().flat_map(Function::insts).collect()
}
