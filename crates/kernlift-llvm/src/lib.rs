//! A small safe layer over LLVM's C API, loaded at run time.
//!
//! [`Session`], [`Module`], [`Builder`] and [`TargetMachine`] own their LLVM objects. Values, blocks and types are
//! copyable handles, and each accessor checks that its handle is of the kind that LLVM expects. One rule is left to
//! the caller, as in every LLVM binding: do not use a handle after erasing it, after dropping its module, or
//! (for anything inside a function) after running passes.

#[macro_use]
mod library;

mod attribute;
mod block;
mod builder;
mod constant;
mod context;
mod copy;
mod debug;
mod function;
mod global;
mod instruction;
mod layout;
mod metadata;
mod module;
mod scheduling;
mod target_machine;
mod text;
mod types;
mod value;

pub use attribute::{Attribute, Attributes, Place};
pub use block::Block;
pub use builder::Builder;
pub use context::{Context, Session};
pub use debug::DebugLoc;
pub use function::Function;
pub use global::Global;
pub use instruction::{FastMath, Inst};
pub use layout::Layout;
pub use library::load;
pub use llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMAtomicRMWBinOp as AtomicOp, LLVMIntPredicate as IntPredicate,
    LLVMLinkage as Linkage, LLVMOpcode as Opcode, LLVMRealPredicate as FloatPredicate,
};
pub use metadata::Metadata;
pub use module::Module;
pub use scheduling::Scheduling;
pub use target_machine::{FileKind, TargetMachine};
pub use types::{Type, TypeKind};
pub use value::Value;

/// What LLVM said when it could not do something.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

pub type Result<T> = std::result::Result<T, Error>;
