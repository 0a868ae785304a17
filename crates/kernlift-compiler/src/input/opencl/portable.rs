//! Restates what is particular to OpenCL C in terms that every input has.

use kernlift_llvm::IntPredicate::LLVMIntEQ;
use kernlift_llvm::Opcode::*;
use kernlift_llvm::{Builder, Function, Inst, Linkage, Module, Place};

use crate::Result;
use crate::builtins::SHARED_SECTION;
use crate::call_graph::instructions;
use crate::link::KERNEL_CONVENTION;

/// Marks a kernel's `__local` parameter, for which a launch passes a number of bytes.
pub const SHARED_BYTES: &str = "kernlift-shared-bytes";

const SPIR_KERNEL_CONVENTION: u32 = 76;
/// In a kernel's metadata.
const LOCAL_SPACE: u64 = 3;
/// Starts the name of the function into which newer clangs move a kernel's body.
const KERNEL_BODY: &str = "__clang_ocl_kern_imp_";

pub fn restate(module: &Module) -> Result<()> {
    super::forget_convergence(module);
    // Only a `__local` variable has no initial value.
    for variable in
        module.variables().into_iter().filter(|it| it.initializer().is_some_and(|value| value.is_undefined()))
    {
        variable.set_section(SHARED_SECTION);
    }
    instructions(module).into_iter().for_each(guard_division);
    for function in module.definitions() {
        if function.calling_convention() == SPIR_KERNEL_CONVENTION {
            mark_kernel(function);
        } else if function.name().starts_with(KERNEL_BODY) {
            function.set_linkage(Linkage::LLVMInternalLinkage);
        } else if function.attributes().has("inlinehint") && !function.is_local() {
            // Several files may include it.
            function.set_linkage(Linkage::LLVMWeakAnyLinkage);
        }
    }
    Ok(module.run_passes("always-inline", None)?)
}

fn mark_kernel(kernel: Function) {
    kernel.set_calling_convention(KERNEL_CONVENTION);
    kernel.calls().into_iter().for_each(|call| call.set_calling_convention(KERNEL_CONVENTION));
    let spaces = kernel.metadata("kernel_arg_addr_space").map(|node| node.constants()).unwrap_or_default();
    for (at, _) in spaces.into_iter().enumerate().filter(|(_, space)| space.as_uint() == Some(LOCAL_SPACE)) {
        kernel.attributes().add(Place::Param(at), kernel.ty().context().string_attribute(SHARED_BYTES, ""));
    }
}

/// Dividing an integer by zero, or the least one by -1, gives some value and must not trap. Here it divides by 1.
fn guard_division(inst: Inst) {
    let is_signed = matches!(inst.opcode(), LLVMSDiv | LLVMSRem);
    if !is_signed && !matches!(inst.opcode(), LLVMUDiv | LLVMURem) {
        return;
    }
    let (builder, dividend, divisor, ty) = (Builder::before(inst), inst.operand(0), inst.operand(1), inst.ty());
    let mut is_undefined = builder.compare(LLVMIntEQ, divisor, ty.zero());
    if is_signed {
        let least = ty.const_int(-1 << (ty.scalar().int_bits().unwrap_or(64).min(64) - 1));
        let overflows = builder
            .and(builder.compare(LLVMIntEQ, dividend, least), builder.compare(LLVMIntEQ, divisor, ty.const_int(-1)));
        is_undefined = builder.or(is_undefined, overflows);
    }
    inst.set_operand(1, builder.select(is_undefined, ty.const_int(1), divisor));
}
