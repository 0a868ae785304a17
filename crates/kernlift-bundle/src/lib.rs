//! The .klb format: all that kernlift's compiler and runtime share.
//!
//! Programs should depend on `kernlift`. What that does not re-export, or what is hidden here, may change in any release.

#![warn(missing_docs)]

#[allow(missing_docs)]
pub mod abi;
#[allow(missing_docs)]
pub mod closures;
mod container;
mod demangle;
mod entry;
mod error;
#[allow(missing_docs)]
mod fault;
mod file;
mod json;
pub mod limits;
#[allow(missing_docs)]
pub mod opencl;
mod ptx;
mod ptx_header;
mod render;
#[allow(missing_docs)]
mod structs;
mod target;

pub use container::FORMAT_VERSION;
#[doc(hidden)]
pub use demangle::{DemangleOptions, demangle_cpp};
pub use entry::{Element, Entry, EntryKind, Param, ParamKind, Scalar};
pub use error::ReadError;
pub use fault::{Align, FaultSite, Format, Location, Piece, Style, ValueKind};
pub use render::{Fault, SourceLocation};
pub use structs::{Field, FieldKind, StructType, Structs};
pub use target::{CpuLevel, Target, Wave};

use serde::{Deserialize, Serialize};

/// Compiled entries, for one target or several, as `kernlift build` writes them. `Device::load` makes them ready to run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bundle {
    #[doc(hidden)]
    pub manifest: Manifest,
    #[doc(hidden)]
    pub code: Vec<Code>,
}

/// What is the same for every target.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// All that can be launched.
    pub entries: Vec<Entry>,
    /// Indexed by [`abi::State::site`].
    pub fault_sites: Vec<FaultSite>,
    /// The size of the heap, if the code has one. `None` is [`abi::Heap::DEFAULT_BYTES`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heap_bytes: Option<u64>,
}

/// Every entry of the manifest, compiled for one target.
#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    /// What it runs on.
    pub target: Target,
    /// In the order of [`Manifest::entries`].
    pub needs: Vec<LaunchNeeds>,
    /// PTX text for NVIDIA, a code object for AMD, source text for OpenCL, an ELF shared object for the CPU.
    pub bytes: Vec<u8>,
}

/// What a launcher must know of one entry's code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaunchNeeds {
    /// How many items or threads the CPU code runs at once. On a GPU, how many items a thread runs at once if it has
    /// that many.
    pub lanes: u32,
    /// Whether the entry reaches a block barrier.
    pub barriers: bool,
    /// Shared memory that the code declares, without the dynamic part that a launch adds.
    pub shared_bytes: u32,
    /// Whether recursion or a run-time-sized array makes the stack's size unknown at build time.
    pub unbounded_stack: bool,
}
