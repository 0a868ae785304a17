//! Marks Rust's formatting code as rare. It is large, and each `write` in it may lead to every writer of the program,
//! so inlining, unrolling or widening it would multiply a kernel's size and its compile time.

use kernlift_llvm::Module;

use crate::names;

/// In the full names of these modules' functions, and of all that implement one of their traits.
const MODULES: [&str; 5] =
    ["core::fmt::", "alloc::fmt::", "core::num::flt2dec::", "core::num::bignum::", "core::unicode::"];

/// A function of fewer instructions is no larger than a call.
const MIN_SIZE: usize = 20;

pub fn run(module: &Module) {
    for function in module.definitions() {
        let (name, attributes) = (names::demangled(&function.name()), function.attributes());
        if MODULES.iter().any(|path| name.contains(path))
            && function.insts().len() >= MIN_SIZE
            && !attributes.has("alwaysinline")
        {
            attributes.set(&["cold", "minsize", "noinline", "optsize"]);
        }
    }
}
