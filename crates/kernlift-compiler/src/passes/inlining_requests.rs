//! Withdraws the requests to inline a recursive function, which earlier passes made and LLVM could not meet. Its
//! inliner would mark such a call `noinline` as well, and the two are invalid together.

use kernlift_llvm::{Module, Place};

use crate::call_graph::CallGraph;

pub fn withdraw(module: &Module) {
    let graph = CallGraph::of(module);
    for function in module.definitions().into_iter().filter(|&function| graph.is_recursive(function)) {
        function.calls().into_iter().for_each(|call| call.attributes().remove(Place::Function, &["alwaysinline"]));
    }
}
