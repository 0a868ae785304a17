//! Leaves only what the writer spells: operations on single numbers, and accesses of 1, 2, 4 or 8 bytes.
//! Vectors and structs are only built, taken apart and passed on.

mod accesses;
mod floats;
mod integers;
mod vectors;

use kernlift_llvm::{Builder, Function, Inst, Module, Opcode, Type, TypeKind, Value};

use crate::Result;
use crate::call_graph::instructions;
use crate::passes::by_lanes;

pub fn run(module: &Module) -> Result<()> {
    // `stack` has replaced those that matter.
    remove_calls(module, &["llvm.stackrestore", "llvm.stacksave"]);
    instructions(module).into_iter().for_each(|inst| accesses::split(module.layout(), inst));
    module.run_passes("function(scalarizer)", None)?;
    for inst in instructions(module) {
        let builder = Builder::before(inst);
        let simpler = vectors::lower(module.layout(), &builder, inst).or_else(|| lower_operation(&builder, inst));
        simpler.into_iter().for_each(|value| inst.replace_with(value));
    }
    module.run_passes("function(unreachableblockelim,instsimplify,adce),globaldce", None)?;
    for function in module.definitions() {
        let is_wide_switch = |end: Inst| end.is(Opcode::LLVMSwitch) && end.operand(0).ty().int_bits() > Some(64);
        if function.blocks().into_iter().any(|block| is_wide_switch(block.terminator())) {
            module.run_passes_on(function, "lower-switch")?;
        }
    }
    Ok(())
}

fn lower_operation(builder: &Builder, inst: Inst) -> Option<Value> {
    let Some(name) = inst.called_function().and_then(Function::intrinsic_name) else {
        return floats::lower_conversion(builder, inst).or_else(|| integers::lower_division(builder, inst));
    };
    let name = name.strip_prefix("llvm.")?;
    if let TypeKind::Vector(element, _) = inst.ty().kind() {
        return Some(by_lanes(builder, inst.ty(), &inst.args(), |args| vec![apply(builder, name, args, element)]));
    }
    expand(builder, name, &inst.args(), inst.ty())
}

/// `None` for an intrinsic that the writer spells.
fn expand(builder: &Builder, name: &str, args: &[Value], result: Type) -> Option<Value> {
    match args.first()?.ty().kind() {
        TypeKind::Int(bits) => integers::expand(builder, name, args, bits, result),
        TypeKind::Float | TypeKind::Double => floats::expand(builder, name, args, result),
        TypeKind::Pointer { .. } if name == "ptrmask" => {
            let address = builder.cast(Opcode::LLVMPtrToInt, args[0], args[1].ty());
            let distance = builder.sub(builder.and(address, args[1]), address);
            Some(builder.index(builder.context().int(8), args[0], &[distance]))
        }
        _ => None,
    }
}

/// Calls or expands an intrinsic whose only overloaded type is its result's.
fn apply(builder: &Builder, name: &str, args: &[Value], result: Type) -> Value {
    expand(builder, name, args, result).unwrap_or_else(|| *builder.intrinsic(&format!("llvm.{name}"), &[result], args))
}

/// Removes what only informs the optimiser.
pub fn remove_hints(module: &Module) {
    for function in module.functions() {
        if function.intrinsic_name().is_some_and(|name| name.ends_with(".invariant.group")) {
            function.calls().into_iter().for_each(|call| call.replace_with(call.operand(0)));
        }
    }
    let hints = [
        "llvm.assume",
        "llvm.donothing",
        "llvm.experimental.noalias.scope.decl",
        "llvm.invariant.end",
        "llvm.invariant.start",
        "llvm.lifetime.end",
        "llvm.lifetime.start",
        "llvm.sideeffect",
    ];
    remove_calls(module, &hints);
}

fn remove_calls(module: &Module, intrinsics: &[&str]) {
    let is_named = |function: &Function| function.intrinsic_name().is_some_and(|name| intrinsics.contains(&&*name));
    module.functions().into_iter().filter(is_named).flat_map(Function::calls).for_each(Inst::erase);
}
