//! Which symbols name which.

use indexmap::IndexSet;
use kernlift_llvm::{Function, Global, Value};

/// The symbols that `user`'s operands name, also within constants.
pub fn symbols_in(user: Value) -> Vec<Global> {
    let of_operand = |operand: Value| operand.as_global().map_or_else(|| symbols_in(operand), |global| vec![global]);
    user.operands().into_iter().filter(|operand| operand.is_constant()).flat_map(of_operand).collect()
}

/// The functions whose code names `constant`.
pub fn functions_using(constant: Value) -> Vec<Function> {
    let of_user = |user: Value| user.as_inst().map_or_else(|| functions_using(user), |inst| vec![inst.function()]);
    constant.users().into_iter().filter(|user| user.as_global().is_none()).flat_map(of_user).collect()
}

/// `root`, and all that it leads to through code and initial values.
pub fn reached_from(root: Global) -> IndexSet<Global> {
    let mut reached = IndexSet::from([root]);
    let mut next = 0;
    while let Some(&global) = reached.get_index(next) {
        match global.as_function() {
            Some(function) => reached.extend(function.insts().into_iter().flat_map(|inst| symbols_in(*inst))),
            None => reached.extend(symbols_in(*global)),
        }
        next += 1;
    }
    reached
}

/// Whether all items share this variable, and may write it.
pub fn is_shared_state(global: Global) -> bool {
    global.is_variable() && !global.is_read_only() && !global.is_thread_local() && !global.is_declaration()
}
