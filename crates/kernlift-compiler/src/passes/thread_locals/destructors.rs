//! Destroys an item's thread-locals when its entry returns. Runs before `function_values`.

use kernlift_llvm::{Builder, Linkage, Module, Opcode};

use crate::Result;
use crate::passes::ir::builder_before;
use crate::passes::runtime::{self, calls_of};
use crate::references::reached_from;

const IR: &str = include_str!("destructors.ll");

pub const RUN_DESTRUCTORS: &str = "kernlift.run_destructors";

pub const RUST_REGISTER: &str = "std::sys::thread_local::destructors::*::register";

/// Each with the positions of the destructor and of the object.
const REGISTERS: [(&str, [usize; 2]); 2] = [("__cxa_thread_atexit", [0, 1]), (RUST_REGISTER, [1, 0])];

pub fn run(module: &Module) -> Result<()> {
    remove_absent_initialisers(module)?;
    let context = module.context();
    let add = module.declare("kernlift.add_destructor", context.void().function(&[context.pointer(); 2]));
    for (path, positions) in REGISTERS {
        for call in calls_of(module, path).into_iter().filter(|call| call.args().len() >= 2) {
            Builder::before(call).call(add, &positions.map(|at| call.operand(at)));
            if call.is_used() {
                call.replace_uses_with(call.ty().zero());
            }
            call.erase();
        }
    }
    if !add.is_used() {
        add.erase();
        return Ok(());
    }
    let destroy = module.declare(RUN_DESTRUCTORS, context.void().function(&[]));
    for entry in runtime::entries(module).into_iter().filter(|entry| reached_from(**entry).contains(&*add)) {
        for end in entry.insts().into_iter().filter(|inst| inst.is(Opcode::LLVMRet)) {
            builder_before(end).call(destroy, &[]);
        }
    }
    let capacity = module.variables().into_iter().filter(|variable| variable.is_thread_local()).count();
    runtime::link(module, &IR.replace("CAPACITY", &capacity.to_string()))
}

/// C++ calls the initialiser of another file's thread-local if there is one.
fn remove_absent_initialisers(module: &Module) -> Result<()> {
    for function in module.functions() {
        if function.linkage() == Linkage::LLVMExternalWeakLinkage && function.name().starts_with("_ZTH") {
            let callers: Vec<_> = function.calls().into_iter().map(|call| call.function()).collect();
            function.replace_uses_with(function.ty().zero());
            callers.into_iter().try_for_each(|caller| module.run_passes_on(caller, "instsimplify,simplifycfg"))?;
        }
    }
    Ok(())
}
