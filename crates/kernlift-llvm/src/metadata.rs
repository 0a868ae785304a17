//! Metadata: nodes, and what they are attached to.

use std::fmt;

use llvm_sys::debuginfo::LLVMMetadataKind::*;

use crate::library::sys::*;
use crate::{Context, Global, Inst, Module, Value, text};

/// A metadata node or string.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Metadata {
    pub(crate) raw: LLVMMetadataRef,
    pub(crate) context: Context,
}

impl Context {
    /// A node of strings and constants, such as `!{!"branch_weights", i32 1, i32 2000}`.
    pub fn node(self, name: Option<&str>, values: &[Value]) -> Metadata {
        let name = name.map(|name| llvm!(LLVMMDStringInContext2(self.0, name.as_ptr().cast(), name.len())));
        let mut operands: Vec<_> =
            name.into_iter().chain(values.iter().map(|value| llvm!(LLVMValueAsMetadata(value.0)))).collect();
        Metadata { raw: llvm!(LLVMMDNodeInContext2(self.0, operands.as_mut_ptr(), operands.len())), context: self }
    }

    pub(crate) fn metadata(self, raw: LLVMMetadataRef) -> Option<Metadata> {
        (!raw.is_null()).then_some(Metadata { raw, context: self })
    }

    fn metadata_kind(self, name: &str) -> u32 {
        llvm!(LLVMGetMDKindIDInContext(self.0, name.as_ptr().cast(), name.len() as u32))
    }
}

impl Metadata {
    fn of(value: Value) -> Self {
        Self { raw: llvm!(LLVMValueAsMetadata(value.0)), context: value.ty().context() }
    }

    pub(crate) fn wrapped(self) -> LLVMValueRef {
        llvm!(LLVMMetadataAsValue(self.context.0, self.raw))
    }

    fn is_node(self) -> bool {
        !matches!(
            llvm!(LLVMGetMetadataKind(self.raw)),
            LLVMMDStringMetadataKind
                | LLVMConstantAsMetadataMetadataKind
                | LLVMLocalAsMetadataMetadataKind
                | LLVMDIArgListMetadataKind
        )
    }

    /// A node's operands, in LLVM's own order. See `DebugInfoMetadata.h` for those of debug info.
    pub fn operands(self) -> Vec<Option<Metadata>> {
        self.raw_operands().into_iter().map(|operand| operand.map(Self::of)).collect()
    }

    /// Those of a node's operands that are constants, such as functions.
    pub fn constants(self) -> Vec<Value> {
        self.raw_operands().into_iter().flatten().filter(|operand| operand.is_constant()).collect()
    }

    fn raw_operands(self) -> Vec<Option<Value>> {
        if !self.is_node() {
            return Vec::new();
        }
        let count = llvm!(LLVMGetMDNodeNumOperands(self.wrapped()));
        let operands = text::filled(count, |out| llvm!(LLVMGetMDNodeOperands(self.wrapped(), out)));
        operands.into_iter().map(Value::present).collect()
    }

    pub fn operand(self, index: usize) -> Option<Metadata> {
        *self.operands().get(index)?
    }

    pub fn as_string(self) -> Option<String> {
        let mut length = 0;
        let start = llvm!(LLVMGetMDString(self.wrapped(), &mut length));
        (!start.is_null()).then(|| text::borrowed(start, length as usize))
    }
}

impl fmt::Debug for Metadata {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Value(self.wrapped()).fmt(f)
    }
}

impl Inst {
    pub fn metadata(self, kind: &str) -> Option<Metadata> {
        Value::present(llvm!(LLVMGetMetadata(self.raw(), self.ty().context().metadata_kind(kind)))).map(Metadata::of)
    }

    pub fn set_metadata(self, kind: &str, node: Option<Metadata>) {
        assert!(node.is_none_or(Metadata::is_node));
        let node = node.map_or(std::ptr::null_mut(), Metadata::wrapped);
        llvm!(LLVMSetMetadata(self.raw(), self.ty().context().metadata_kind(kind), node));
    }
}

impl Global {
    pub fn metadata(self, kind: &str) -> Option<Metadata> {
        let (context, mut count) = (self.ty().context(), 0);
        let entries = llvm!(LLVMGlobalCopyAllMetadata(self.raw(), &mut count));
        let wanted = context.metadata_kind(kind);
        let index = (0..count as u32).find(|&index| llvm!(LLVMValueMetadataEntriesGetKind(entries, index)) == wanted);
        let node = index.and_then(|index| context.metadata(llvm!(LLVMValueMetadataEntriesGetMetadata(entries, index))));
        llvm!(LLVMDisposeValueMetadataEntries(entries));
        node
    }
}

impl Module {
    /// Makes [`Self::link`] keep one value of a module flag that two compilers set differently, rather than fail.
    pub fn relax_flags(&self) {
        const BEHAVIOUR: u32 = 0;
        const WARNING: i64 = 2;
        let warning = llvm!(LLVMValueAsMetadata(self.context().int(32).const_int(WARNING).0));
        for flag in self.named_metadata("llvm.module.flags").into_iter().filter(|flag| flag.operand(0).is_some()) {
            llvm!(LLVMReplaceMDNodeOperandWith(flag.wrapped(), BEHAVIOUR, warning));
        }
    }

    /// The nodes of `!name = !{...}`.
    fn named_metadata(&self, name: &str) -> Vec<Metadata> {
        let name = text::c_string(name);
        let count = llvm!(LLVMGetNamedMetadataNumOperands(self.raw(), name.as_ptr()));
        let nodes = text::filled(count, |out| llvm!(LLVMGetNamedMetadataOperands(self.raw(), name.as_ptr(), out)));
        nodes.into_iter().map(|node| Metadata::of(Value(node))).collect()
    }
}
