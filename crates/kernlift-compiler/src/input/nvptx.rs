//! Restates IR that was written for NVPTX in terms that every target has.

use kernlift_llvm::{Builder, Global, Module, Opcode, Session, TypeKind, Value};

use crate::Result;
use crate::builtins::{Builtin, SHARED_SECTION};
use crate::link::{Role, Unit};

/// Defines `@nvvm.NAME` for each intrinsic `@llvm.nvvm.NAME` that has a portable meaning.
const INTRINSICS: &str = include_str!("nvvm.ll");

const SHARED_SPACE: u32 = 3;

pub fn make_portable(module: &Module) {
    for function in module.functions().into_iter().filter(|function| function.is_declaration()) {
        // CUDA's takes packed values, where C's takes a `va_list`.
        let is_cuda_printf = function.name() == "vprintf" && module.triple().starts_with("nvptx");
        if let Some(name) = is_cuda_printf.then(|| "kernlift.print.packed".into()).or(portable_name(&function.name())) {
            function.replace_uses_with(**module.declare(&name, function.signature()));
            function.erase();
        }
    }
    for variable in module.variables() {
        match variable.ty().kind() {
            TypeKind::Pointer { space: SHARED_SPACE } if variable.is_declaration() => {
                use_dynamic_shared(module, variable)
            }
            TypeKind::Pointer { space } if space != 0 => move_to_generic_space(module, variable, space),
            _ => {}
        }
    }
}

fn portable_name(symbol: &str) -> Option<String> {
    let Some(intrinsic) = symbol.strip_prefix("llvm.nvvm.") else {
        // libdevice's names are C's.
        return symbol.strip_prefix("__nv_").map(str::to_owned);
    };
    if INTRINSICS.contains(&format!(" @nvvm.{intrinsic}(")) {
        return Some(format!("nvvm.{intrinsic}"));
    }
    if intrinsic == "bar.warp.sync" {
        return Some(Builtin::WarpBarrier.symbol());
    }
    let (register, axis) = intrinsic.strip_prefix("read.ptx.sreg.")?.split_once('.')?;
    let axis = ["x", "y", "z"].iter().position(|name| *name == axis)?;
    let builtin = match register {
        "tid" => Builtin::ThreadIndex(axis),
        "ntid" => Builtin::BlockDim(axis),
        "ctaid" => Builtin::BlockIndex(axis),
        "nctaid" => Builtin::GridDim(axis),
        _ => return None,
    };
    Some(builtin.symbol())
}

pub fn intrinsics(session: &Session) -> Result<Unit> {
    Ok(Unit::of(&Module::parse(session, "nvvm.ll", INTRINSICS.as_bytes())?, "kernlift".into(), Role::Standard))
}

fn move_to_generic_space(module: &Module, variable: Global, space: u32) {
    let name = variable.name();
    variable.set_name("");
    let moved = module.add_variable(&name, variable.value_type(), 0);
    moved.set_linkage(variable.linkage());
    moved.set_align(variable.align());
    moved.set_read_only(variable.is_read_only());
    if let Some(initializer) = variable.initializer() {
        moved.set_initializer(initializer);
    }
    if space == SHARED_SPACE {
        moved.set_section(SHARED_SECTION);
    }
    variable.replace_uses_with(moved.const_space_cast(variable.ty()));
    variable.erase();
}

fn use_dynamic_shared(module: &Module, variable: Global) {
    for function in module.definitions() {
        let builder = Builder::at_start(function.entry_block());
        for inst in function.insts() {
            for (index, operand) in inst.operands().into_iter().enumerate() {
                if let Some(computed) = as_instructions(module, &builder, operand, variable) {
                    inst.set_operand(index, computed);
                }
            }
        }
    }
}

/// Computes `constant` at run time, if it is an address within `variable`.
fn as_instructions(module: &Module, builder: &Builder, constant: Value, variable: Global) -> Option<Value> {
    if constant == *variable {
        let start = builder.call(Builtin::DynamicShared.declare(module), &[]);
        return Some(builder.cast(Opcode::LLVMAddrSpaceCast, *start, variable.ty()));
    }
    let operation = constant.operation().filter(|_| constant.is_constant())?;
    let base = as_instructions(module, builder, constant.operand(0), variable)?;
    match operation {
        Opcode::LLVMGetElementPtr => Some(builder.index(constant.indexed_type(), base, &constant.operands()[1..])),
        Opcode::LLVMAddrSpaceCast | Opcode::LLVMPtrToInt => Some(builder.cast(operation, base, constant.ty())),
        _ => None,
    }
}
