//! Names values after the source's variables, for outputs that people read. Only debug info holds those names, and
//! the optimiser keeps a value's own.

use kernlift_llvm::{Inst, Module, Opcode, Value};

use crate::call_graph::instructions;

/// Follows the name, and comes before whatever LLVM adds to it.
const MARK: &str = ".var";

pub fn run(module: &Module) {
    for (address, name) in instructions(module).into_iter().flat_map(Inst::declared_variables) {
        let users = address.users().into_iter().filter_map(Value::as_inst);
        let stores = users.filter(|user| user.is(Opcode::LLVMStore) && user.operand(1) == address);
        for value in stores.map(|store| store.operand(0)).chain([address]) {
            if !value.is_constant() && of(value).is_none() {
                value.set_name(&format!("{name}{MARK}"));
            }
        }
    }
}

/// The variable that `value` is, or is a part of.
pub fn of(value: Value) -> Option<String> {
    value.name().split_once(MARK).map(|(name, _)| name.to_owned())
}
