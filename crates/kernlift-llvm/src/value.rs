//! Anything that can be an operand.

use std::fmt;

use crate::library::sys::*;
use crate::{Function, Global, Inst, Type, text};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(pub(crate) LLVMValueRef);

/// Declares a handle that is a checked kind of another, and dereferences to it.
macro_rules! subtype {
    ($(#[$doc:meta])* $name:ident of $parent:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) $parent);

        impl std::ops::Deref for $name {
            type Target = $parent;

            fn deref(&self) -> &$parent {
                &self.0
            }
        }
    };
}
pub(crate) use subtype;

impl Value {
    pub(crate) fn present(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub(crate) fn raw(self) -> LLVMValueRef {
        self.0
    }

    /// The plain value behind an instruction, a global or a function.
    pub fn value(self) -> Self {
        self
    }

    pub fn ty(self) -> Type {
        Type(llvm!(LLVMTypeOf(self.0)))
    }

    pub fn name(self) -> String {
        let mut length = 0;
        let start = llvm!(LLVMGetValueName2(self.0, &mut length));
        text::borrowed(start, length)
    }

    /// LLVM adds a number if the name is taken.
    pub fn set_name(self, name: &str) {
        llvm!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    pub fn as_inst(self) -> Option<Inst> {
        Self::present(llvm!(LLVMIsAInstruction(self.0))).map(Inst)
    }

    /// A function, a variable, an alias or an ifunc.
    pub fn as_global(self) -> Option<Global> {
        Self::present(llvm!(LLVMIsAGlobalValue(self.0))).map(Global)
    }

    pub fn as_function(self) -> Option<Function> {
        Self::present(llvm!(LLVMIsAFunction(self.0))).map(|value| Function(Global(value)))
    }

    pub fn is_argument(self) -> bool {
        !llvm!(LLVMIsAArgument(self.0)).is_null()
    }

    /// The function whose parameter this is.
    pub fn argument_of(self) -> Option<Function> {
        self.is_argument().then(|| Function(Global(Self(llvm!(LLVMGetParamParent(self.0))))))
    }

    /// The text of inline assembly.
    pub fn as_assembly(self) -> Option<String> {
        Self::present(llvm!(LLVMIsAInlineAsm(self.0)))?;
        let mut length = 0;
        let start = llvm!(LLVMGetInlineAsmAsmString(self.0, &mut length));
        Some(text::borrowed(start, length))
    }

    /// Whether this is inline assembly in Intel's syntax rather than AT&T's.
    pub fn is_intel_assembly(self) -> bool {
        self.as_assembly().is_some()
            && llvm!(LLVMGetInlineAsmDialect(self.0)) == llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectIntel
    }

    /// The constraints of inline assembly, such as `=r,0,~{memory}`.
    pub fn assembly_constraints(self) -> Option<String> {
        Self::present(llvm!(LLVMIsAInlineAsm(self.0)))?;
        let mut length = 0;
        let start = llvm!(LLVMGetInlineAsmConstraintString(self.0, &mut length));
        Some(text::borrowed(start, length))
    }

    /// Of an instruction or a constant. A call's last operand is its callee, a variable's only one its initialiser.
    pub fn operands(self) -> Vec<Value> {
        (0..self.operand_count()).filter_map(|index| Self::present(llvm!(LLVMGetOperand(self.0, index)))).collect()
    }

    pub fn operand(self, index: usize) -> Value {
        assert!(index < self.operand_count() as usize);
        Self(llvm!(LLVMGetOperand(self.0, index as u32)))
    }

    pub(crate) fn operand_count(self) -> u32 {
        if llvm!(LLVMIsAUser(self.0)).is_null() { 0 } else { llvm!(LLVMGetNumOperands(self.0)) as u32 }
    }

    /// One for each use, so a user can appear twice. Plain constants such as numbers have none.
    pub fn users(self) -> Vec<Value> {
        text::list(llvm!(LLVMGetFirstUse(self.0)), |used| llvm!(LLVMGetNextUse(used)))
            .map(|used| Self(llvm!(LLVMGetUser(used))))
            .collect()
    }

    pub fn is_used(self) -> bool {
        !llvm!(LLVMGetFirstUse(self.0)).is_null()
    }

    pub fn replace_uses_with(self, other: Value) {
        assert_eq!(self.ty(), other.ty());
        llvm!(LLVMReplaceAllUsesWith(self.0, other.0));
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(text::owned(llvm!(LLVMPrintValueToString(self.0))).trim())
    }
}
