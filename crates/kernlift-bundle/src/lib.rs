//! The .klb format: all that kernlift's compiler and runtime share.

pub mod abi;
pub mod closures;
mod container;
mod entry;
mod fault;
pub mod opencl;
mod ptx;
mod ptx_header;
mod render;
mod structs;
mod target;

pub use container::{FORMAT_VERSION, ReadError};
pub use entry::{Element, Entry, EntryKind, Param, ParamKind, Scalar};
pub use fault::{Align, FaultSite, Format, Location, Piece, Style, ValueKind};
pub use render::{Fault, SourceLocation};
pub use structs::{Field, FieldKind, StructType, Structs};
pub use target::{CpuLevel, Target, Wave};

use serde::{Deserialize, Serialize};

/// Compiled entries, for one target or several.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bundle {
    pub manifest: Manifest,
    pub code: Vec<Code>,
}

/// What is the same for every target.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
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
