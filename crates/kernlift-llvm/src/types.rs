//! Types.

use std::fmt;

use llvm_sys::LLVMTypeKind::*;

use crate::library::sys::*;
use crate::{Context, text};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type(pub(crate) LLVMTypeRef);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Void,
    Int(u32),
    Half,
    BFloat,
    Float,
    Double,
    /// x87's 80 bits.
    Extended,
    /// 128 bits.
    Quad,
    Pointer {
        space: u32,
    },
    Vector(Type, u32),
    Array(Type, u64),
    Struct,
    Function,
    /// Labels, metadata, tokens and the like.
    Other,
}

impl Context {
    pub fn void(self) -> Type {
        Type(llvm!(LLVMVoidTypeInContext(self.0)))
    }

    pub fn int(self, bits: u32) -> Type {
        Type(llvm!(LLVMIntTypeInContext(self.0, bits)))
    }

    pub fn float(self) -> Type {
        Type(llvm!(LLVMFloatTypeInContext(self.0)))
    }

    pub fn double(self) -> Type {
        Type(llvm!(LLVMDoubleTypeInContext(self.0)))
    }

    /// x87's 80 bits.
    pub fn extended(self) -> Type {
        Type(llvm!(LLVMX86FP80TypeInContext(self.0)))
    }

    pub fn pointer(self) -> Type {
        self.pointer_in(0)
    }

    pub fn pointer_in(self, space: u32) -> Type {
        Type(llvm!(LLVMPointerTypeInContext(self.0, space)))
    }

    pub fn struct_of(self, fields: &[Type]) -> Type {
        Type(llvm!(LLVMStructTypeInContext(self.0, fields.as_ptr() as _, fields.len() as u32, 0)))
    }
}

impl Type {
    pub fn context(self) -> Context {
        Context(llvm!(LLVMGetTypeContext(self.0)))
    }

    pub fn kind(self) -> TypeKind {
        let element = || Type(llvm!(LLVMGetElementType(self.0)));
        match llvm!(LLVMGetTypeKind(self.0)) {
            LLVMVoidTypeKind => TypeKind::Void,
            LLVMIntegerTypeKind => TypeKind::Int(llvm!(LLVMGetIntTypeWidth(self.0))),
            LLVMHalfTypeKind => TypeKind::Half,
            LLVMBFloatTypeKind => TypeKind::BFloat,
            LLVMFloatTypeKind => TypeKind::Float,
            LLVMDoubleTypeKind => TypeKind::Double,
            LLVMX86_FP80TypeKind => TypeKind::Extended,
            LLVMFP128TypeKind | LLVMPPC_FP128TypeKind => TypeKind::Quad,
            LLVMPointerTypeKind => TypeKind::Pointer { space: llvm!(LLVMGetPointerAddressSpace(self.0)) },
            LLVMVectorTypeKind => TypeKind::Vector(element(), llvm!(LLVMGetVectorSize(self.0))),
            LLVMArrayTypeKind => TypeKind::Array(element(), llvm!(LLVMGetArrayLength2(self.0))),
            LLVMStructTypeKind => TypeKind::Struct,
            LLVMFunctionTypeKind => TypeKind::Function,
            _ => TypeKind::Other,
        }
    }

    pub fn is_void(self) -> bool {
        self.kind() == TypeKind::Void
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.kind(), TypeKind::Pointer { .. })
    }

    pub fn is_sized(self) -> bool {
        llvm!(LLVMTypeIsSized(self.0)) != 0
    }

    pub fn int_bits(self) -> Option<u32> {
        if let TypeKind::Int(bits) = self.kind() { Some(bits) } else { None }
    }

    /// A vector's element type, or the type itself.
    pub fn scalar(self) -> Type {
        if let TypeKind::Vector(element, _) = self.kind() { element } else { self }
    }

    pub fn vector(self, length: u32) -> Type {
        Type(llvm!(LLVMVectorType(self.0, length)))
    }

    pub fn array(self, length: u64) -> Type {
        Type(llvm!(LLVMArrayType2(self.0, length)))
    }

    /// The type of functions that return this type.
    pub fn function(self, params: &[Type]) -> Type {
        Type(llvm!(LLVMFunctionType(self.0, params.as_ptr() as _, params.len() as u32, 0)))
    }

    pub fn variadic_function(self, params: &[Type]) -> Type {
        Type(llvm!(LLVMFunctionType(self.0, params.as_ptr() as _, params.len() as u32, 1)))
    }

    pub fn fields(self) -> Vec<Type> {
        assert_eq!(self.kind(), TypeKind::Struct);
        let count = llvm!(LLVMCountStructElementTypes(self.0));
        text::filled(count, |out| llvm!(LLVMGetStructElementTypes(self.0, out))).into_iter().map(Type).collect()
    }

    pub fn result(self) -> Type {
        Type(llvm!(LLVMGetReturnType(self.of_function())))
    }

    pub fn params(self) -> Vec<Type> {
        let count = llvm!(LLVMCountParamTypes(self.of_function()));
        text::filled(count, |out| llvm!(LLVMGetParamTypes(self.0, out))).into_iter().map(Type).collect()
    }

    pub fn is_variadic(self) -> bool {
        llvm!(LLVMIsFunctionVarArg(self.of_function())) != 0
    }

    fn of_function(self) -> LLVMTypeRef {
        assert_eq!(self.kind(), TypeKind::Function);
        self.0
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::owned(llvm!(LLVMPrintTypeToString(self.0))))
    }
}
