//! Turns indirect calls into direct ones, since GPUs cannot inline through them and the vectoriser cannot widen them.
//! A function value becomes a small number, and a call compares it with each function that it may be.
//! Runs after `faults`, so that formatters reached only by panics are not candidates.

mod live;
mod origins;
mod tables;

use indexmap::IndexMap;
use kernlift_llvm::{Builder, Function, Inst, IntPredicate, Linkage, Module, Opcode, Value};

use super::faults::{UNKNOWN_FUNCTION, takes_any_call};
use crate::Result;
use crate::call_graph::{instructions, is_address_taken, is_indirect_call};
use origins::Origins;

/// Between the numbers of two functions. C++ takes an odd pointer to a member function for a virtual one.
const STEP: i64 = 16;

/// Returns whether there was anything to do.
pub fn run(module: &Module) -> Result<bool> {
    let indirect_calls =
        || instructions(module).into_iter().filter(|&it| is_indirect_call(it) && it.is(Opcode::LLVMCall));
    if indirect_calls().next().is_none() && !module.functions().into_iter().any(is_value) {
        return Ok(false);
    }
    module.run_passes("function(sroa,instsimplify),globaldce", None)?;

    let numbers = (1..).map(|number| module.context().int(64).const_int(number * STEP));
    let numbers: IndexMap<_, _> = module.functions().into_iter().filter(|&it| is_value(it)).zip(numbers).collect();
    let origins = Origins::new(module);
    let possible = |call: Inst| {
        let sources = origins.of_callee(call)?;
        let fits = |function: &Function| {
            (function.signature() == call.called_signature() || takes_any_call(*function))
                && origins.allow(&sources, *function)
        };
        Some((call, numbers.keys().copied().filter(fits).collect()))
    };
    let possible: IndexMap<Inst, Vec<Function>> = indirect_calls().filter_map(possible).collect();
    let live = live::values(module, &possible);
    let numbered = |callees: Vec<_>| callees.into_iter().filter(|it| live.contains(it)).map(|it| (it, numbers[&it]));
    let plans: Vec<(_, Vec<_>)> = possible.into_iter().map(|(call, all)| (call, numbered(all).collect())).collect();

    for (&function, &number) in &numbers {
        let calls = function.calls();
        function.replace_uses_with(number.const_to_pointer(function.ty()));
        calls.into_iter().for_each(|call| call.set_callee(function));
    }
    for (call, callees) in plans {
        dispatch(module, call, &callees);
    }
    module.run_passes("globaldce", None)?;
    Ok(true)
}

/// An undefined weak symbol may be null, and a personality is only named by functions. A special address, which
/// the check refuses, cannot hold a number.
fn is_value(function: Function) -> bool {
    is_address_taken(function)
        && function.linkage() != Linkage::LLVMExternalWeakLinkage
        && function.users().iter().all(|&user| user.as_function().is_none() && !crate::check::is_special_address(user))
}

fn dispatch(module: &Module, call: Inst, callees: &[(Function, Value)]) {
    crate::remarks::dispatch(call, callees.iter().map(|&(function, _)| function));
    let (context, builder, start) = (module.context(), Builder::before(call), call.block());
    let number = builder.cast(Opcode::LLVMPtrToInt, call.callee(), context.int(64));
    let after = call.split_block_before();
    builder.move_to_end(start);

    let mut results = Vec::new();
    for &(function, its_number) in callees {
        let [chosen, other] = ["chosen", "other"].map(|name| start.function().add_block(name));
        builder.branch(builder.compare(IntPredicate::LLVMIntEQ, number, its_number), chosen, other);
        builder.move_to_end(chosen);
        let direct = builder.copy(call);
        direct.set_callee(function);
        // A call that can be inlined must have a place.
        direct.set_location(call.location().or(start.function().subprogram().map(|scope| scope.start())));
        results.push((*direct, chosen));
        builder.jump(after);
        builder.move_to_end(other);
    }
    builder.call(module.declare(UNKNOWN_FUNCTION, context.void().function(&[])), &[]);
    builder.unreachable();

    if call.is_used() && !results.is_empty() {
        call.replace_uses_with(*Builder::before(call).phi(call.ty(), &results));
    }
    call.erase();
}
