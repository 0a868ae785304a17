//! For each argument of each call, the back end goes through all uses of the callee to see whether its address is taken.
//! That takes quadratic time for a function such as the one that records a fault. A use that takes it ends the search.

use kernlift_llvm::Opcode::LLVMPtrToInt;
use kernlift_llvm::{Builder, Function, Module, Place, Type, TypeKind};

const MANY_CALLS: usize = 200;

/// Runs last, since the search starts at the newest use, and this one is a constant that nothing keeps.
pub fn run(module: &Module) {
    for function in
        module.definitions().into_iter().filter(|&it| it.calls().len() > MANY_CALLS && passes_only_words(it))
    {
        Builder::at_start(function.entry_block()).cast(LLVMPtrToInt, **function, module.context().int(64));
    }
}

/// The answer sets only the alignment of what is passed as an array of bytes.
fn passes_only_words(function: Function) -> bool {
    let is_word = |ty: Type| match ty.int_bits() {
        Some(bits) => bits <= 64,
        None => ty.is_void() || matches!(ty.kind(), TypeKind::Pointer { .. } | TypeKind::Float | TypeKind::Double),
    };
    let is_copied = |at| function.attributes().get(Place::Param(at), "byval").is_some();
    function.signature().params().into_iter().chain([function.signature().result()]).all(is_word)
        && !(0..function.params().len()).any(is_copied)
}
