//! Code that would run before `main`. A device runs none, so what it initialises would silently stay zero.

use std::collections::HashSet;

use kernlift_llvm::{Function, Module, Opcode, Session, Value};

use super::{Formatters, Library};
use crate::Result;

pub fn of(module: &Module) -> Vec<Function> {
    let lists = module.variables().into_iter().filter(|variable| {
        let section = variable.section();
        variable.name() == "llvm.global_ctors" || section.starts_with(".init_array") || section.starts_with(".ctors")
    });
    lists.filter_map(|list| list.initializer()).flat_map(functions_in).collect()
}

fn functions_in(constant: Value) -> Vec<Function> {
    match constant.as_global() {
        Some(global) => global.as_function().into_iter().collect(),
        None => constant.operands().into_iter().flat_map(functions_in).collect(),
    }
}

impl Library {
    /// The variables that a static constructor may write.
    pub fn constructed_variables(&mut self, session: &Session) -> Result<HashSet<String>> {
        let module = super::empty_module(session);
        for constructor in &self.constructors {
            module.declare(constructor, module.context().void().function(&[]));
        }
        self.link_declared(&module, Formatters::Defer)?;
        let written =
            module.variables().into_iter().filter(|variable| !variable.is_read_only() && !is_only_read(**variable));
        Ok(written.map(|variable| variable.name()).collect())
    }
}

fn is_only_read(address: Value) -> bool {
    address.users().into_iter().all(|user| match user.operation() {
        Some(Opcode::LLVMLoad) => true,
        Some(Opcode::LLVMGetElementPtr) => is_only_read(user),
        _ => false,
    })
}
