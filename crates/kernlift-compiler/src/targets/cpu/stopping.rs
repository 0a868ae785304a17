//! Ends an item in scalar code. A CPU thread cannot just exit as a GPU's does, so [`STOP`] sets the context's
//! flag, and every function returns as soon as it sees it. Runs after the vectoriser, whose lanes stop by mask.

use indexmap::IndexSet;
use kernlift_llvm::{Builder, Function, Linkage, Module, Place};

use super::builtins::STOP;
use super::context;
use crate::call_graph::with_callers;

pub fn functions_that_may_stop(module: &Module) -> IndexSet<Function> {
    with_callers(module.function(STOP))
}

pub fn return_instead(module: &Module, may_stop: &IndexSet<Function>) {
    for &function in may_stop {
        function.remove_attributes(Place::Function, &["noreturn", "memory"]);
        function.remove_attributes(Place::Result, &["noundef", "dereferenceable", "dereferenceable_or_null"]);
        for call in function.calls().into_iter().filter(|call| may_stop.contains(&call.function())) {
            let (caller, block) = (call.function(), call.block());
            let go_on = call.next().expect("a call ends no block").split_block_before();
            let (builder, leave) = (Builder::at_end(block), caller.add_block("stopped"));
            builder.set_location(call.location());
            builder.branch(context::has_stopped(&builder, call.operand(context::param_of(function))), leave, go_on);
            builder.move_to_end(leave);
            let result = caller.signature().result();
            builder.ret((!result.is_void()).then(|| result.poison()));
        }
    }
    if let Some(stop) = module.function(STOP) {
        stop.set_linkage(Linkage::LLVMInternalLinkage);
        stop.attributes().set(&["alwaysinline"]);
        let builder = Builder::at_end(stop.add_block("start"));
        context::set_stopped(&builder, stop.params()[0], true);
        builder.ret(None);
    }
}
