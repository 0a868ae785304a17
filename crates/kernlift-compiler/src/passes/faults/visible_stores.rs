//! Keeps the stores that an item made before it faults.
//!
//! LLVM takes a call that neither returns nor unwinds to be the end of the program, after which nothing reads what a
//! `noalias` parameter points to. It would drop or delay stores there, so such parameters lose the attribute.

use std::collections::HashSet;

use kernlift_llvm::{Function, Module, Opcode, Place, Value};

use super::record;
use crate::Result;
use crate::call_graph::{instructions, is_address_taken, is_indirect_call, with_callers};

pub fn run(module: &Module) -> Result<()> {
    let mut faulting = with_callers(module.functions().into_iter().filter(|it| it.name().starts_with(record::PREFIX)));
    if faulting.iter().any(|&function| is_address_taken(function)) {
        let indirect = instructions(module).into_iter().filter(|&inst| is_indirect_call(inst));
        faulting.extend(with_callers(indirect.map(|call| call.function())));
    }
    for function in faulting {
        // An optimiser may have inferred these while the function only trapped.
        function.attributes().remove(Place::Function, &["memory", "nosync"]);
        let has = |at, name| function.attributes().get(Place::Param(at), name).is_some();
        let is_at_risk = |&at: &usize| has(at, "noalias") && !has(at, "readonly") && !has(at, "sret");
        let at_risk: Vec<_> = (0..function.params().len()).filter(is_at_risk).collect();
        if !at_risk.is_empty() {
            module.run_passes_on(function, "sroa")?;
        }
        for at in at_risk.into_iter().filter(|&at| !is_only_read(function.params()[at], &mut HashSet::new())) {
            for attributes in function.calls().into_iter().map(|call| call.attributes()).chain([function.attributes()])
            {
                attributes.remove(Place::Param(at), &["noalias"]);
            }
        }
    }
    Ok(())
}

fn is_only_read(pointer: Value, seen: &mut HashSet<Value>) -> bool {
    use Opcode::*;
    let is_read_by = |function: Function, at: usize| function.attributes().get(Place::Param(at), "readonly").is_some();
    !seen.insert(pointer)
        || pointer.users().into_iter().filter_map(Value::as_inst).all(|user| match user.opcode() {
            LLVMLoad | LLVMICmp => true,
            LLVMGetElementPtr | LLVMPHI | LLVMSelect => is_only_read(*user, seen),
            _ => user.called_function().is_some_and(|function| {
                user.args().into_iter().enumerate().all(|(at, arg)| arg != pointer || is_read_by(function, at))
            }),
        })
}
