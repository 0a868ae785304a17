//! Drops the upkeep of Nim's stack traces.

use indexmap::IndexSet;
use kernlift_llvm::{Function, Inst, Module, Opcode, Value};

use super::names;
use super::runtime::{DROPPED, FRAME};
use crate::call_graph::instructions;

pub fn run(module: &Module) {
    let is_frame = |inst: &Inst| inst.is(Opcode::LLVMAlloca) && inst.name().starts_with(FRAME);
    instructions(module).into_iter().filter(is_frame).for_each(erase_with_users);
    let is_dropped = |it: &Function| names::in_library(*it).is_some_and(|name| DROPPED.contains(&name.as_str()));
    module.functions().into_iter().filter(is_dropped).flat_map(Function::calls).for_each(Inst::erase);
}

fn erase_with_users(inst: Inst) {
    let users: IndexSet<_> = inst.users().into_iter().filter_map(Value::as_inst).collect();
    users.into_iter().for_each(erase_with_users);
    inst.erase();
}
