//! The variables that a block's threads share.

use indexmap::IndexSet;
use kernlift_bundle::abi::CPU_SHARED_ALIGN;
use kernlift_llvm::{Function, Global, Module, Value};

use crate::builtins::SHARED_SECTION;

/// Where each variable lies in one piece of memory.
pub struct Plan {
    pub offsets: Vec<(Global, u64)>,
    pub bytes: u32,
}

impl Plan {
    /// Of the variables that `functions` use.
    pub fn of(module: &Module, functions: &IndexSet<Function>) -> Self {
        let (mut offsets, mut end) = (Vec::new(), 0u64);
        for variable in variables(module).into_iter().filter(|variable| is_used_by(variable.value(), functions)) {
            let ty = variable.value_type();
            let offset = end.next_multiple_of(variable.align().max(module.layout().align(ty)).into());
            offsets.push((variable, offset));
            end = offset + module.layout().size(ty);
        }
        Self { offsets, bytes: end.next_multiple_of(CPU_SHARED_ALIGN as u64).try_into().unwrap_or(u32::MAX) }
    }
}

pub fn variables(module: &Module) -> Vec<Global> {
    module.variables().into_iter().filter(|variable| variable.section() == SHARED_SECTION).collect()
}

fn is_used_by(value: Value, functions: &IndexSet<Function>) -> bool {
    value.users().into_iter().any(|user| match user.as_inst() {
        Some(inst) => functions.contains(&inst.function()),
        None => user.as_global().is_none() && is_used_by(user, functions),
    })
}
