//! Asks LLVM's `always-inline` pass to inline single calls.

use kernlift_llvm::{Inst, Module, Place};

use crate::call_graph::CallGraph;

pub fn add(call: Inst) {
    call.attributes().remove(Place::Function, &["noinline"]);
    call.attributes().set(&["alwaysinline"]);
}

/// LLVM cannot meet a request for a recursive function. Its inliner would mark the call `noinline` as well, and the two
/// are invalid together.
pub fn withdraw(module: &Module) {
    let graph = CallGraph::of(module);
    for function in module.definitions().into_iter().filter(|&function| graph.is_recursive(function)) {
        function.calls().into_iter().for_each(|call| call.attributes().remove(Place::Function, &["alwaysinline"]));
    }
}
