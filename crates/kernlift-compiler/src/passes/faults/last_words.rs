//! Drops printing that can only lead to a fault but is no part of its message, such as a loop over a shadow stack.

use kernlift_llvm::{Module, Opcode};

use super::calls::printer;
use crate::Result;
use crate::passes::unwinding::blocks_that_return;

/// Runs when linking has ended, since until then a message may still take such a call in.
pub fn drop_last_words(module: &Module) -> Result<()> {
    for function in module.definitions() {
        let returning = blocks_that_return(function);
        let doomed = function.insts().into_iter().filter(|inst| !returning.contains(&inst.block()));
        let prints: Vec<_> = doomed.filter(|&inst| inst.is(Opcode::LLVMCall) && printer(inst).is_some()).collect();
        if !prints.is_empty() {
            // In a chain of `<<`, each call uses the one before.
            prints.into_iter().rev().filter(|call| !call.is_used()).for_each(|call| call.erase());
            module.run_passes_on(function, "sroa,dce")?;
        }
    }
    Ok(module.run_passes("globaldce", None)?)
}
