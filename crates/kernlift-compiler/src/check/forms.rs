//! Types and constants that are valid IR, but that back ends stop on or give another meaning.

use kernlift_llvm::{Global, Inst, Opcode, Place, Type, TypeKind, Value};

use super::problem::{Kind, Problem};

/// The generic space, and NVIDIA's global, shared, constant and local ones. Others are x86's, such as segments.
const SPACES: [u32; 5] = [0, 1, 3, 4, 5];

/// Back ends take time that grows with the square of a vector's length.
const MOST_LANES: u32 = 1024;

pub fn of_inst(inst: Inst) -> Option<Problem> {
    let held = match inst.opcode() {
        Opcode::LLVMAlloca if inst.ty() != inst.ty().context().pointer() => return Some(unusual(inst.ty())),
        Opcode::LLVMAlloca => Some(inst.allocated_type()),
        Opcode::LLVMGetElementPtr => Some(inst.indexed_type()),
        _ => None,
    };
    let operands = inst.operands();
    let mut types = [inst.ty()].into_iter().chain(held).chain(operands.iter().map(|operand| operand.ty()));
    let is_callee = |operand: &Value| inst.is_call() && *operand == inst.callee();
    let constants = || operands.iter().filter(|operand| operand.is_constant() && !is_callee(operand));
    types
        .find_map(of_type)
        .or_else(|| constants().find_map(|&constant| special_address(constant)))
        .or_else(|| inst.is_call().then(|| of_call(inst))?)
}

pub fn of_variable(variable: Global) -> Option<Problem> {
    let value = variable.initializer()?;
    let arithmetic =
        || computes_with_an_address(value).then(|| Kind::AddressArithmetic.about(super::rules::shown(variable)));
    of_type(value.ty()).or_else(|| special_address(value)).or_else(arithmetic)
}

fn unusual(ty: Type) -> Problem {
    Kind::UnusualType.about(format!("{ty:?}"))
}

fn of_type(ty: Type) -> Option<Problem> {
    match ty.kind() {
        TypeKind::Pointer { space } if !SPACES.contains(&space) => Some(unusual(ty)),
        TypeKind::Vector(_, lanes) if lanes > MOST_LANES => Some(unusual(ty)),
        TypeKind::Vector(element, _) | TypeKind::Array(element, _) => of_type(element),
        TypeKind::Struct => ty.fields().into_iter().find_map(of_type),
        // Scalable vectors and the types of one processor. Labels, metadata and tokens have no size.
        TypeKind::Other if ty.is_sized() => Some(unusual(ty)),
        _ => None,
    }
}

fn of_call(call: Inst) -> Option<Problem> {
    let args = call.args();
    if (0..args.len()).any(|at| call.attributes().get(Place::Param(at), "swifterror").is_some()) {
        return Some(Kind::Operation.about("swifterror"));
    }
    if let Some(empty) = args.iter().map(|arg| arg.ty()).find(|ty| matches!(ty.kind(), TypeKind::Array(_, 0))) {
        return Some(unusual(empty));
    }
    let bits = call.ty().scalar().int_bits().filter(|&bits| bits > 64)?;
    let name = call.called_function()?.intrinsic_name()?;
    let lacks_expansion = match name.as_str() {
        "llvm.fptosi.sat" | "llvm.fptoui.sat" => bits > 128,
        "llvm.fshl" | "llvm.fshr" => !bits.is_power_of_two() && !args[2].is_constant(),
        "llvm.bitreverse" => !bits.is_power_of_two() && bits > 128,
        _ => false,
    };
    lacks_expansion.then(|| Kind::Operation.about(format!("{name}.i{bits}")))
}

/// The address of a label, or one that the host's linker or loader makes.
fn special_address(constant: Value) -> Option<Problem> {
    match constant {
        _ if constant.as_global().is_some() => None,
        _ if !is_special_address(constant) => constant.operands().into_iter().find_map(special_address),
        _ if constant.operands().iter().any(|operand| operand.is_constant()) => Some(Kind::IndirectSymbol.about("")),
        _ => Some(Kind::ComputedGoto.about("")),
    }
}

/// Such as `blockaddress`, `dso_local_equivalent`, `no_cfi` and `ptrauth`.
pub fn is_special_address(value: Value) -> bool {
    let is_plain = value.as_global().is_some() || value.operation().is_some() || value.operands().is_empty();
    value.is_constant() && value.ty().is_pointer() && !is_plain
}

/// PTX can spell only a whole address and an offset from it.
fn computes_with_an_address(constant: Value) -> bool {
    use Opcode::*;
    let is_spelled = match constant.operation() {
        None | Some(LLVMGetElementPtr | LLVMAddrSpaceCast | LLVMBitCast | LLVMIntToPtr | LLVMAdd) => true,
        Some(opcode) => opcode == LLVMPtrToInt && constant.ty().int_bits() == Some(64),
    };
    constant.as_global().is_none() && (!is_spelled || constant.operands().into_iter().any(computes_with_an_address))
}
