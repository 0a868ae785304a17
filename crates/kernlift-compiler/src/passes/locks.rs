//! Rust's `Mutex` and `RwLock` spin where they would ask the system to sleep. Both allow a sleep to end early, and
//! then nobody needs waking.

use std::mem::offset_of;

use kernlift_bundle::abi::{NO_FAULT, State};
use kernlift_llvm::{Builder, Function, IntPredicate, Linkage, Module, Ordering};

use super::ir::builder_before;
use super::runtime::calls_of;
use crate::Result;
use crate::builtins::Builtin;
use crate::names::SourcePath;

const LOCKS: [&str; 2] = ["std::sys::sync::mutex::", "std::sys::sync::rwlock::"];

/// The operation that `futex` is given for a sleep: `FUTEX_WAIT_BITSET | FUTEX_PRIVATE_FLAG`.
const SLEEP: u64 = 137;

pub fn run(module: &Module) -> Result<()> {
    let is_lock = |function: Function| {
        let path = SourcePath::of(&function.name()).segments.join("::");
        LOCKS.iter().any(|lock| path.starts_with(lock))
    };
    let calls: Vec<_> = calls_of(module, "syscall").into_iter().filter(|call| is_lock(call.function())).collect();
    let functions: Vec<_> = calls.iter().map(|call| call.function()).collect();
    for call in calls {
        if call.operand(2).as_uint() == Some(SLEEP) {
            builder_before(call).call(give_up_after_fault(module), &[]);
        }
        call.replace_with(call.ty().zero());
    }
    // This removes the handling of errors.
    Ok(functions.into_iter().try_for_each(|function| module.run_passes_on(function, "instsimplify,simplifycfg"))?)
}

/// An item that faults never unlocks, so one that waits must end too.
fn give_up_after_fault(module: &Module) -> Function {
    let types = module.context();
    let function = module.declare("kernlift.give_up_after_fault", types.void().function(&[]));
    if function.is_declaration() {
        function.set_linkage(Linkage::LLVMInternalLinkage);
        let [start, look, stop, go_on] = ["start", "look", "stop", "go_on"].map(|name| function.add_block(name));
        let builder = Builder::at_end(start);
        let state = *builder.call(Builtin::State.declare(module), &[]);
        builder.branch(builder.is_nonzero(state), look, go_on);
        builder.move_to_end(look);
        let failed = builder.load(types.int(64), builder.offset(state, offset_of!(State, item) as i64));
        failed.set_ordering(Ordering::LLVMAtomicOrderingMonotonic);
        let none = failed.ty().const_int(NO_FAULT as i64);
        builder.branch(builder.compare(IntPredicate::LLVMIntEQ, *failed, none), go_on, stop);
        builder.move_to_end(stop);
        builder.call(Builtin::Stop.declare(module), &[]);
        builder.unreachable();
        builder.move_to_end(go_on);
        builder.ret(None);
    }
    function
}
