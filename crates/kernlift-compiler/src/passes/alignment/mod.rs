//! Lowers the alignment that an access claims where its pointer may not have it. x86 forgives that, and GPUs do not.
//! Runs after `function_values`, since it follows pointers through calls, and before anything relies on the claims.

mod grain;
mod memory;

use kernlift_llvm::{Attributes, Function, Inst, Module, Opcode, Place, TypeKind, Value};

use crate::link::is_from_rust;
use crate::{Result, support};
use grain::Grains;

/// x86 itself insists on this for vectors.
const VECTOR_ALIGN: u32 = 16;

pub fn run(module: &Module) -> Result<()> {
    // Rust's debug builds stop at such an access, and its fields are all reached by byte offsets.
    let is_suspect = |function: &Function| !is_from_rust(*function) && !function.name().starts_with(support::PREFIX);
    let functions: Vec<_> = module.definitions().into_iter().filter(is_suspect).collect();
    let entries = super::runtime::entries(module);
    let is_from_source = |it: &Function| !it.name().starts_with("kernlift.") || entries.contains(it);
    if !functions.iter().any(is_from_source) {
        return Ok(());
    }
    module.run_passes("function(sroa)", None)?;
    let grains = Grains::of(module);
    let lower_attribute = |attributes: Attributes, place, pointer: Value| {
        let claimed = attributes.get(place, "align").and_then(|align| align.number());
        let align = grains.alignment(pointer).into();
        if claimed.is_some_and(|claimed| claimed > align) && attributes.get(place, "byval").is_none() {
            attributes.add(place, module.context().attribute("align", align));
        }
    };
    for function in functions {
        for (at, param) in function.params().into_iter().enumerate() {
            lower_attribute(function.attributes(), Place::Param(at), param);
        }
        for inst in function.insts() {
            match inst.opcode() {
                Opcode::LLVMLoad => lower_access(&grains, inst, inst.operand(0), *inst),
                Opcode::LLVMStore => lower_access(&grains, inst, inst.operand(1), inst.operand(0)),
                Opcode::LLVMRet if !inst.operands().is_empty() => {
                    lower_attribute(function.attributes(), Place::Result, inst.operand(0));
                }
                Opcode::LLVMCall => {
                    let args = inst.args().into_iter().enumerate().map(|(at, arg)| (Place::Param(at), arg));
                    for (place, value) in args.chain([(Place::Result, *inst)]) {
                        lower_attribute(inst.attributes(), place, value);
                    }
                }
                _ => {}
            }
        }
    }
    Ok(())
}

fn lower_access(grains: &Grains, access: Inst, pointer: Value, value: Value) {
    let is_enforced = matches!(value.ty().kind(), TypeKind::Vector(..)) && access.align() >= VECTOR_ALIGN;
    // An atomic cannot be split.
    if !is_enforced && access.ordering().is_none() {
        access.set_align(access.align().min(grains.alignment(pointer)));
    }
}
