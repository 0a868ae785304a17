//! The floats that some device lacks: x87's `long double`, and the two of 16 bits. Operations on them become calls of
//! the support's routines, and the values become integers of the same size.

mod fold;
mod operations;
mod retype;

use kernlift_llvm::{Inst, Module, Opcode, Type, TypeKind};

use super::ir::holds;
use crate::Result;
pub use retype::retype;

/// The types stay until the check has passed.
pub fn lower_operations(module: &Module) -> Result<()> {
    fold::run(module)?;
    operations::run(module);
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Half,
    BFloat,
    Extended,
}

impl Format {
    /// Of a scalar, or of a vector's lanes.
    fn of(ty: Type) -> Option<Self> {
        match ty.scalar().kind() {
            TypeKind::Half => Some(Self::Half),
            TypeKind::BFloat => Some(Self::BFloat),
            TypeKind::Extended => Some(Self::Extended),
            _ => None,
        }
    }

    fn bits(self) -> u32 {
        if self == Self::Extended { 80 } else { 16 }
    }

    /// As in the names of the routines.
    fn name(self) -> &'static str {
        match self {
            Self::Half => "f16",
            Self::BFloat => "bf16",
            Self::Extended => "f80",
        }
    }
}

fn holds_soft_float(ty: Type) -> bool {
    holds(ty, |part| Format::of(part).is_some())
}

/// A vector of `long double` has no padding, unlike one of the integers that would replace it.
fn holds_unsupported(ty: Type) -> bool {
    holds(ty, |part| match part.scalar().kind() {
        TypeKind::Extended => part != part.scalar(),
        kind => kind == TypeKind::Quad,
    })
}

pub fn holds_unusual_float(ty: Type) -> bool {
    holds_soft_float(ty) || holds_unsupported(ty)
}

/// Whether `inst` has floats of 128 bits, or still computes with one of the others.
pub fn is_left_with_unusual_float(inst: Inst) -> bool {
    use Opcode::*;
    let only_moves = match inst.opcode() {
        LLVMCall => inst.called_function().is_some_and(|callee| !callee.is_declaration()),
        LLVMLoad | LLVMStore | LLVMPHI | LLVMSelect | LLVMRet | LLVMBitCast | LLVMFreeze => true,
        LLVMExtractValue | LLVMInsertValue | LLVMExtractElement | LLVMInsertElement | LLVMShuffleVector => true,
        _ => false,
    };
    let mut types = inst.operands().into_iter().chain([*inst]).map(|value| value.ty());
    types.any(if only_moves { holds_unsupported } else { holds_unusual_float })
}
