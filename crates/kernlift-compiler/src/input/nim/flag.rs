//! The flag by which Nim propagates an exception. Each call that may raise is followed by a test of it.

use kernlift_llvm::{Builder, Function, Global, Inst, Module, Opcode, Value};

use super::names;
use super::runtime::{FLAG, FLAG_ADDRESS, SAVED_FLAG, STOP_IF_RAISING};

#[derive(Clone, Copy)]
pub struct Flag {
    variable: Global,
    stop_if_raising: Function,
}

impl Flag {
    /// Makes every access name the variable itself.
    pub fn expose(module: &Module) -> Self {
        let variable = module.global(FLAG).expect("the runtime defines it");
        users(*variable).filter(|user| user.is_call()).for_each(|address| address.replace_with(*variable));
        let getters =
            module.functions().into_iter().filter(|&it| names::in_library(it).as_deref() == Some(FLAG_ADDRESS));
        for call in getters.flat_map(Function::calls) {
            for store in users(*call).filter(|user| user.is(Opcode::LLVMStore)) {
                let loads = users(store.operand(1)).filter(|user| user.is(Opcode::LLVMLoad));
                loads.for_each(|load| load.replace_with(*variable));
                store.erase();
            }
            call.replace_with(*variable);
        }
        Self { variable, stop_if_raising: module.function(STOP_IF_RAISING).expect("the runtime defines it") }
    }

    pub fn reads(self) -> impl Iterator<Item = Inst> {
        users(*self.variable).filter(|user| user.is(Opcode::LLVMLoad))
    }

    /// The start of each `except` branch.
    pub fn handlers(self) -> impl Iterator<Item = Inst> {
        let clears = users(*self.variable).filter(|user| user.is(Opcode::LLVMStore) && user.operand(0).is_zero());
        let saves = |inst: Inst| inst.is(Opcode::LLVMStore) && inst.operand(1).name().starts_with(SAVED_FLAG);
        clears.filter(move |clear| !clear.previous().is_some_and(saves))
    }

    /// Makes an exception that propagates to `inst` a fault.
    pub fn stop_before(self, inst: Inst) {
        Builder::before(inst).call(self.stop_if_raising, &[]);
    }

    /// For a program in which it is never set.
    pub fn remove(self) {
        self.stop_if_raising.calls().into_iter().for_each(Inst::erase);
        self.reads().for_each(|load| load.replace_with(load.ty().zero()));
        users(*self.variable).filter(|user| user.is(Opcode::LLVMStore)).for_each(Inst::erase);
    }
}

fn users(value: Value) -> impl Iterator<Item = Inst> {
    value.users().into_iter().filter_map(Value::as_inst)
}
