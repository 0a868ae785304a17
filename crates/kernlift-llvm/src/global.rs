//! Symbols: variables, aliases and what functions share with them.

use llvm_sys::{LLVMDLLStorageClass, LLVMVisibility};

use crate::value::subtype;
use crate::{Linkage, Type, Value, text};

subtype! {
    /// A function, a variable, an alias or an ifunc.
    Global of Value
}

impl Global {
    /// A function of a lazily read module counts as defined before its body is read.
    pub fn is_declaration(self) -> bool {
        llvm!(LLVMIsDeclaration(self.raw())) != 0
    }

    /// The type of what is at the symbol's address.
    pub fn value_type(self) -> Type {
        Type(llvm!(LLVMGlobalGetValueType(self.raw())))
    }

    pub fn linkage(self) -> Linkage {
        llvm!(LLVMGetLinkage(self.raw()))
    }

    pub fn is_local(self) -> bool {
        matches!(self.linkage(), Linkage::LLVMInternalLinkage | Linkage::LLVMPrivateLinkage)
    }

    /// Also resets the visibility, and takes the symbol out of its comdat.
    pub fn set_linkage(self, linkage: Linkage) {
        llvm!(LLVMSetLinkage(self.raw(), linkage));
        llvm!(LLVMSetVisibility(self.raw(), LLVMVisibility::LLVMDefaultVisibility));
        llvm!(LLVMSetDLLStorageClass(self.raw(), LLVMDLLStorageClass::LLVMDefaultStorageClass));
        if self.is_object() {
            llvm!(LLVMSetComdat(self.raw(), std::ptr::null_mut()));
        }
    }

    pub fn section(self) -> String {
        text::borrowed_c(llvm!(LLVMGetSection(self.raw())))
    }

    pub fn set_section(self, section: &str) {
        assert!(self.is_object());
        llvm!(LLVMSetSection(self.raw(), text::c_string(section).as_ptr()));
    }

    /// 0 when the type decides.
    pub fn align(self) -> u32 {
        assert!(self.is_object());
        llvm!(LLVMGetAlignment(self.raw()))
    }

    pub fn set_align(self, bytes: u32) {
        assert!(self.is_object());
        llvm!(LLVMSetAlignment(self.raw(), bytes));
    }

    pub fn is_variable(self) -> bool {
        !llvm!(LLVMIsAGlobalVariable(self.raw())).is_null()
    }

    pub fn is_read_only(self) -> bool {
        self.is_variable() && llvm!(LLVMIsGlobalConstant(self.raw())) != 0
    }

    pub fn set_read_only(self, read_only: bool) {
        assert!(self.is_variable());
        llvm!(LLVMSetGlobalConstant(self.raw(), read_only.into()));
    }

    pub fn is_thread_local(self) -> bool {
        self.is_variable() && llvm!(LLVMIsThreadLocal(self.raw())) != 0
    }

    pub fn set_thread_local(self, thread_local: bool) {
        assert!(self.is_variable());
        llvm!(LLVMSetThreadLocal(self.raw(), thread_local.into()));
    }

    pub fn initializer(self) -> Option<Value> {
        self.is_variable().then(|| Value::present(llvm!(LLVMGetInitializer(self.raw()))))?
    }

    pub fn set_initializer(self, value: Value) {
        assert!(self.is_variable() && value.is_constant() && value.ty() == self.value_type());
        llvm!(LLVMSetInitializer(self.raw(), value.0));
    }

    /// Tells the optimiser that the host may write the variable before a launch.
    pub fn set_externally_initialized(self) {
        assert!(self.is_variable());
        llvm!(LLVMSetExternallyInitialized(self.raw(), 1));
    }

    pub fn aliasee(self) -> Option<Value> {
        Value::present(llvm!(LLVMIsAGlobalAlias(self.raw()))).map(|alias| Value(llvm!(LLVMAliasGetAliasee(alias.0))))
    }

    /// Erases a function or a variable. What still uses it gets poison.
    pub fn erase(self) {
        assert!(self.is_object());
        self.replace_uses_with(self.ty().poison());
        if self.is_variable() { llvm!(LLVMDeleteGlobal(self.raw())) } else { llvm!(LLVMDeleteFunction(self.raw())) }
    }

    fn is_object(self) -> bool {
        self.is_variable() || self.as_function().is_some()
    }
}
