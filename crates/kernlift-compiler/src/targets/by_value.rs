//! Makes the copy behind each `byval` argument explicit, so that later steps see an ordinary pointer to a local.

use kernlift_llvm::{Builder, Module, Place};

pub fn run(module: &Module) {
    let context = module.context();
    for function in module.definitions() {
        for index in 0..function.params().len() {
            let place = Place::Param(index);
            let Some(ty) = function.attributes().get(place, "byval").and_then(|byval| byval.ty()) else { continue };
            let align = function.attributes().get(place, "align").and_then(|align| align.number()).unwrap_or(1);
            let align = module.layout().align(ty).max(align as u32);
            // The callee may write its copy, which these do not count as a write.
            function.attributes().remove(Place::Function, &["memory"]);
            function.attributes().remove(place, &["byval"]);
            for call in function.calls() {
                let copy = Builder::at_start(call.function().entry_block()).alloca(ty);
                copy.set_align(align);
                let size = context.int(64).const_int(module.layout().size(ty) as i64);
                let args = [copy.value(), call.operand(index), size, context.int(1).zero()];
                let overloads = [context.pointer(), call.operand(index).ty(), size.ty()];
                let memcpy = Builder::before(call).intrinsic("llvm.memcpy", &overloads, &args);
                if let Some(align) = call.attributes().get(place, "align") {
                    memcpy.attributes().add(Place::Param(1), align);
                }
                call.set_operand(index, copy.value());
                call.attributes().remove(Place::Function, &["memory"]);
                call.attributes().remove(place, &["byval"]);
                call.clear_tail_marker();
            }
        }
    }
}
