//! Marks the calls where threads meet, so that no pass copies one into the branches that lead to it.
//! Runs before any of LLVM's passes that change branches.

use kernlift_llvm::{Module, Place};

use crate::builtins::Builtin::{self, *};
use crate::call_graph::{instructions, is_address_taken, is_indirect_call, with_callers};

pub fn run(module: &Module) {
    let mut meeting = Vec::new();
    for (builtin, function) in Builtin::all().filter_map(|builtin| Some((builtin, builtin.used_in(module)?))) {
        if builtin.is_convergent() {
            meeting.push(function);
        } else if matches!(builtin, ThreadIndex(_) | BlockIndex(_) | BlockDim(_) | GridDim(_) | DynamicShared) {
            function.attributes().set(&["nounwind", "willreturn", "speculatable"]);
            function.attributes().add(Place::Function, module.context().attribute("memory", 0));
        }
    }
    if with_callers(meeting.clone()).into_iter().any(is_address_taken) {
        for call in instructions(module).into_iter().filter(|&inst| is_indirect_call(inst)) {
            call.attributes().set(&["convergent"]);
            meeting.push(call.function());
        }
    }
    for function in with_callers(meeting) {
        function.attributes().set(&["convergent"]);
    }
}
