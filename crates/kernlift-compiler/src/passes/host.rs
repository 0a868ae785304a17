//! Removes what ties code to the host's processor, linker and C library, and means nothing on a device.

use kernlift_llvm::{Attributes, Function, Inst, Module, Opcode, Place};

use crate::builtins::SHARED_SECTION;
use crate::call_graph::instructions;

pub const C_CONVENTION: u32 = 0;

const HOST_ATTRIBUTES: [&str; 9] =
    ["uwtable", "nonlazybind", "ssp", "sspstrong", "sspreq", "safestack", "shadowcallstack", "nocf_check", "noredzone"];

/// Every other attribute in quotes names the host's processor, its stack or a looser kind of arithmetic.
const KEPT_STRING_ATTRIBUTES: [&str; 4] = ["alloc-", "kernlift", "no-builtins", "nvvm."];

/// Each C++ `type_info` points to one of these. The support defines those of classes, which `dynamic_cast` follows.
const TYPE_INFO_VTABLES: &str = "_ZTVN10__cxxabiv1";

/// Hints, which change no result.
const IDLE_INTRINSICS: [&str; 2] = ["llvm.prefetch", "llvm.x86.sse2.pause"];

pub fn run(module: &Module) {
    for global in module.globals() {
        if let Some(target) = global.aliasee() {
            global.replace_uses_with(target);
        } else if global.is_declaration() && global.name().starts_with(TYPE_INFO_VTABLES) {
            global.replace_uses_with(global.ty().zero());
        } else if !["", SHARED_SECTION, "llvm.metadata"].contains(&global.section().as_str()) {
            global.set_section("");
        }
    }
    for function in module.functions().into_iter().filter(|function| !function.is_intrinsic()) {
        clean(function.attributes());
        // Together they mean only that the input was compiled with `-O0`.
        if function.attributes().has("optnone") {
            function.attributes().remove(Place::Function, &["optnone", "noinline"]);
        }
        function.set_calling_convention(C_CONVENTION);
        function.remove_collector();
    }
    for call in instructions(module).into_iter().filter(|inst| inst.is_call()) {
        clean(call.attributes());
        call.set_calling_convention(C_CONVENTION);
        if call.is(Opcode::LLVMCall) {
            // No device can honour `musttail`.
            call.clear_tail_marker();
            remove_if_idle(call);
        }
    }
}

/// Keeps LLVM from folding math with the host's libm, and from turning loops into calls of the C library.
pub fn forbid_library_calls(module: &Module) {
    module.definitions().into_iter().for_each(detach);
}

/// Changes only attributes, so it works on a function whose body has not been read.
pub fn detach(function: Function) {
    clean(function.attributes());
    function.attributes().set_string("no-builtins", "");
}

fn clean(attributes: Attributes) {
    attributes.remove(Place::Function, &HOST_ATTRIBUTES);
    for key in attributes.at(Place::Function).into_iter().filter_map(|attribute| attribute.key()) {
        if !KEPT_STRING_ATTRIBUTES.iter().any(|kept| key.starts_with(kept)) {
            attributes.remove_string(Place::Function, &key);
        }
    }
}

fn remove_if_idle(call: Inst) {
    let intrinsic = call.called_function().and_then(|function| function.intrinsic_name());
    if intrinsic.is_some_and(|name| IDLE_INTRINSICS.contains(&name.as_str())) {
        call.erase();
    }
}
