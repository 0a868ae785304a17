//! The sizes of types.

use crate::library::sys::*;
use crate::{Type, TypeKind};

/// A module's data layout. Sizes and offsets are in bytes.
#[derive(Clone, Copy)]
pub struct Layout(pub(crate) LLVMTargetDataRef);

impl Layout {
    /// The distance between neighbours in an array.
    pub fn size(self, ty: Type) -> u64 {
        assert!(ty.is_sized());
        llvm!(LLVMABISizeOfType(self.0, ty.0))
    }

    /// Without padding.
    pub fn bits(self, ty: Type) -> u64 {
        assert!(ty.is_sized());
        llvm!(LLVMSizeOfTypeInBits(self.0, ty.0))
    }

    pub fn align(self, ty: Type) -> u32 {
        assert!(ty.is_sized());
        llvm!(LLVMABIAlignmentOfType(self.0, ty.0))
    }

    pub fn field_offset(self, ty: Type, field: usize) -> u64 {
        assert!(field < ty.fields().len());
        llvm!(LLVMOffsetOfElement(self.0, ty.0, field as u32))
    }

    /// Those of a struct or an array, each with its offset. Any other type has none.
    pub fn members(self, ty: Type) -> Vec<(Type, u64)> {
        match ty.kind() {
            TypeKind::Struct => ty.fields().into_iter().zip((0..).map(|at| self.field_offset(ty, at))).collect(),
            TypeKind::Array(element, length) => (0..length).map(|at| (element, at * self.size(element))).collect(),
            _ => Vec::new(),
        }
    }
}
