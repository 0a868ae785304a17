//! clang marks a C file's own shared variable as constant, since it has no initial value. An optimiser would then drop
//! the stores to it, so this runs before any does.

use kernlift_llvm::Module;

use crate::builtins::SHARED_SECTION;

pub fn make_writable(module: &Module) {
    for variable in module.variables().into_iter().filter(|variable| variable.section() == SHARED_SECTION) {
        variable.set_read_only(false);
    }
}
