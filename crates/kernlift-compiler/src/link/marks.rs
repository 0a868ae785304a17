//! How an input marks its entries.

use kernlift_llvm::{Function, Metadata};

use super::{KERNEL_CONVENTION, SymbolKind};
use crate::builtins::Builtin;
use crate::references::reached_from;

/// NMODL's: `!nmodl.annotations !0`, where `!0 = !{!"nmodl.compute-kernel"}`.
const ANNOTATIONS: &str = "nmodl.annotations";
const COMPUTE_KERNEL: &str = "nmodl.compute-kernel";

pub fn kind_of(function: Function) -> SymbolKind {
    let is_annotated = is_compute_kernel(function);
    if !is_annotated && function.calling_convention() != KERNEL_CONVENTION || is_wrapper(function) {
        return SymbolKind::Function;
    }
    let is_thread_index = |it: Function| matches!(Builtin::of(it), Some(Builtin::ThreadIndex(_)));
    let reads_index = || reached_from(*function).iter().filter_map(|global| global.as_function()).any(is_thread_index);
    if is_annotated && !reads_index() { SymbolKind::Loop } else { SymbolKind::Kernel }
}

fn is_compute_kernel(function: Function) -> bool {
    let annotations = function.metadata(ANNOTATIONS).into_iter().flat_map(Metadata::operands).flatten();
    annotations.filter_map(Metadata::as_string).any(|annotation| annotation == COMPUTE_KERNEL)
}

/// Whether it only passes its pointer on to a compute kernel, which is the entry itself.
fn is_wrapper(function: Function) -> bool {
    let mut callees = function.insts().into_iter().filter_map(|inst| inst.called_function());
    function.blocks().len() == 1 && callees.next().is_some_and(is_compute_kernel) && callees.next().is_none()
}
