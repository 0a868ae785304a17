//! Moves each variable to global or to shared memory.

use kernlift_llvm::{Global, Linkage, Module};

use crate::builtins::SHARED_SECTION;
use crate::targets::spaces::{GLOBAL, SHARED};

pub fn place_all(module: &Module) {
    module.variables().into_iter().for_each(|variable| place(module, variable));
    // LLVM would turn a switch over addresses into a table, and a table can hold no shared address.
    if module.variables().iter().any(|variable| variable.ty() == module.context().pointer_in(SHARED)) {
        module.definitions().iter().for_each(|function| function.attributes().set_string("no-jump-tables", "true"));
    }
}

fn place(module: &Module, variable: Global) {
    if variable.ty() != module.context().pointer() || variable.name().starts_with("llvm.") {
        return;
    }
    let Some(initializer) = variable.initializer() else { return };
    let (name, ty, is_shared) = (variable.name(), variable.value_type(), variable.section() == SHARED_SECTION);
    variable.set_name("");
    // PTX has no empty variables.
    let (ty, initializer) = match module.layout().size(ty) {
        0 => (module.context().int(8), module.context().int(8).zero()),
        _ => (ty, initializer),
    };
    let placed = module.add_variable(&name, ty, if is_shared { SHARED } else { GLOBAL });
    placed.set_linkage(Linkage::LLVMInternalLinkage);
    placed.set_align(variable.align());
    placed.set_read_only(variable.is_read_only() && !is_shared);
    placed.set_initializer(if is_shared { ty.poison() } else { initializer });
    variable.replace_uses_with(placed.const_space_cast(variable.ty()));
    variable.erase();
}
