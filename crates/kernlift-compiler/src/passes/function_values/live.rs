//! Which function values can arise. A function that only a vtable names need not run, and then neither do the values
//! that only its own code would make.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use kernlift_llvm::{Function, Global, Inst, Linkage, Module};

use crate::references::symbols_in;

/// `possible` has the functions that each indirect call could reach.
pub fn values(module: &Module, possible: &IndexMap<Inst, Vec<Function>>) -> HashSet<Function> {
    let is_root = |global: &Global| !global.is_declaration() && global.linkage() == Linkage::LLVMExternalLinkage;
    let mut live: IndexSet<Global> = module.globals().into_iter().filter(is_root).collect();
    let (mut named, mut callable) = (HashSet::new(), HashSet::new());
    let mut next = 0;
    while let Some(&global) = live.get_index(next) {
        next += 1;
        let mut symbols = Vec::new();
        for inst in global.as_function().map(Function::insts).unwrap_or_default() {
            let mut own = symbols_in(*inst);
            // The callee is the last operand.
            live.extend(own.pop_if(|_| inst.called_function().is_some()));
            symbols.extend(own);
            for &callee in possible.get(&inst).into_iter().flatten() {
                if callable.insert(callee) && named.contains(&callee) {
                    live.insert(*callee);
                }
            }
        }
        symbols.extend(global.is_variable().then(|| symbols_in(*global)).into_iter().flatten());
        for symbol in symbols {
            named.extend(symbol.as_function());
            if symbol.as_function().is_none_or(|function| callable.contains(&function)) {
                live.insert(symbol);
            }
        }
    }
    named
}
