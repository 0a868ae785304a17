//! Entries and their signatures.

use serde::{Deserialize, Serialize};

use crate::Structs;

/// A function that can be launched.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// The path in the source, such as `filters::blur`.
    pub name: String,
    /// The name in the output: a C identifier.
    pub symbol: String,
    /// How it is launched.
    pub kind: EntryKind,
    /// Without a map's index.
    pub params: Vec<Param>,
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Structs::is_empty")]
    pub structs: Structs,
}

impl Entry {
    #[doc(hidden)]
    pub fn new(name: String, symbol: String, kind: EntryKind, params: Vec<Param>) -> Self {
        Self { name, symbol, kind, params, structs: Structs::default() }
    }
}

/// How an entry's work is shared between threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EntryKind {
    /// Called once for each item. In the output, the index parameter is the item count, of the same type.
    Map {
        /// The index's type.
        index: Scalar,
    },
    /// Run by every thread as written.
    Kernel,
    /// Its loops are shared between however many threads a launch has along x. Each iteration is an item.
    Loop,
}

/// A parameter of an entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Param {
    /// Empty where the input has no debug info.
    pub name: String,
    /// What it takes.
    pub kind: ParamKind,
}

impl Param {
    #[doc(hidden)]
    pub fn new(name: String, kind: ParamKind) -> Self {
        Self { name, kind }
    }
}

/// The type of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ParamKind {
    /// A number.
    Scalar(Scalar),
    /// An integer whose sign is not known, in an input without debug info. Either range is accepted.
    Bits(u8),
    /// One machine parameter: a device address.
    Pointer {
        /// What it points to.
        element: Element,
        /// Whether the code may write through it.
        writable: bool,
    },
    /// Two machine parameters: a device address, then the number of elements as a `u64`.
    Slice {
        /// What it holds.
        element: Element,
        /// Whether the code may write to it.
        writable: bool,
    },
    /// A `u32`: how many bytes of dynamic shared memory a `__local` pointer of OpenCL C gets. A launch adds each,
    /// rounded up to 128, to the block's.
    SharedBytes,
    /// So many bytes of unknown type, such as a struct passed by value. Only PTX from other compilers has these.
    Bytes(u32),
}

/// What a pointer or a slice points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Element {
    /// The number that the element is, or is an array of. `None` for a struct or an unknown type.
    pub scalar: Option<Scalar>,
    /// In bytes; 0 when unknown.
    pub size: u64,
}

/// A type of number, by its name in Rust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Scalar {
    /// One byte, 0 or 1.
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

impl Scalar {
    /// In bytes.
    pub fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

impl std::fmt::Display for Scalar {
    /// The type's name in Rust.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
