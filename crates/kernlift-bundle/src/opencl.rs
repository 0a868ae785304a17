//! What a launcher must know of OpenCL code. `docs/outputs.md` describes it for other clients.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::ReadError;
use crate::abi::State;
use crate::json::{from_json, to_json};

/// Starts the comment line that holds the [`Description`], as JSON.
const PREFIX: &str = "// kernlift-opencl: ";

/// Takes the state buffer, a heap and a console, and gives the variables their first values.
pub const SET_UP_KERNEL: &str = "kernlift_set_up";

/// Declares the words that follow [`VARIABLES_OFFSET`], in hexadecimal.
pub const VALUES_TABLE: &str = "__constant ulong kl_first_values[] = {";
/// Declares the offsets of the words to which the state buffer's address is added, in hexadecimal too.
pub const POINTERS_TABLE: &str = "__constant uint kl_pointers[] = {";

/// The macro that holds the size of each work-item's stack, for recursion and arrays of run-time size.
pub const STACK_MACRO: &str = "KERNLIFT_STACK_BYTES";

/// With this macro, code meets its [`Need::ExactDivision`] by using doubles.
pub const VIA_DOUBLES_MACRO: &str = "KERNLIFT_DIVIDE_VIA_DOUBLES";

// The state buffer starts with a `State`. These follow it.
/// Holds the address of a [`crate::abi::Heap`].
pub const HEAP_OFFSET: u64 = size_of::<State>() as u64;
/// Holds the address of a [`crate::abi::Console`].
pub const CONSOLE_OFFSET: u64 = HEAP_OFFSET + 8;
pub const VARIABLES_OFFSET: u64 = CONSOLE_OFFSET + 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Description {
    pub needs: BTreeSet<Need>,
    pub state_bytes: u64,
    pub state_align: u64,
    /// Whether there is a [`SET_UP_KERNEL`].
    pub has_set_up: bool,
    pub has_heap: bool,
    pub has_console: bool,
    pub kernels: Vec<Kernel>,
}

/// What OpenCL 1.2 leaves optional.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    Doubles,
    /// Of `float`.
    Subnormals,
    /// Correctly rounded division and square root of `float`.
    ExactDivision,
    LongAtomics,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kernel {
    /// Its entry's [`crate::Entry::symbol`].
    pub symbol: String,
    /// Differs from the symbol where OpenCL C has a use for that.
    pub name: String,
    /// Which parameters before the state are buffers.
    pub buffers: Vec<usize>,
    /// The size of the `__local` parameter after the state, if there is one. Dynamic shared memory adds to it.
    pub local_bytes: Option<u64>,
    /// Of one work-item's arrays, without its stack.
    pub private_bytes: u64,
    /// Whether it uses [`STACK_MACRO`].
    pub has_stack: bool,
}

impl Description {
    pub fn to_line(&self) -> String {
        format!("{PREFIX}{}\n", to_json(self))
    }

    pub fn read(source: &str) -> Result<Self, ReadError> {
        let line = source.lines().rev().find_map(|line| line.strip_prefix(PREFIX));
        from_json(line.ok_or_else(|| ReadError::Corrupt("its OpenCL code has no description".into()))?.as_bytes())
    }
}

/// The source without its tables and its [`SET_UP_KERNEL`], which come last. A device may have too little constant
/// memory for them.
pub fn without_set_up(source: &str) -> &str {
    source.split_once(&format!("\n{VALUES_TABLE}")).map_or(source, |(code, _)| code)
}

/// What the [`SET_UP_KERNEL`] would write from [`VARIABLES_OFFSET`], in a state buffer at `address`.
pub fn first_values(source: &str, address: u64) -> Result<Vec<u8>, ReadError> {
    let corrupt = || ReadError::Corrupt("a table of its OpenCL code is malformed".into());
    let table = |start: &str| -> Option<Vec<u64>> {
        let Some((_, rest)) = source.split_once(&format!("\n{start}")) else { return Some(Vec::new()) };
        let numbers = rest.split_once('}')?.0.split_whitespace();
        numbers.map(|number| u64::from_str_radix(number.strip_prefix("0x")?.strip_suffix(',')?, 16).ok()).collect()
    };
    let mut bytes: Vec<_> = table(VALUES_TABLE).ok_or_else(corrupt)?.into_iter().flat_map(u64::to_le_bytes).collect();
    for offset in table(POINTERS_TABLE).ok_or_else(corrupt)? {
        let rest = offset.checked_sub(VARIABLES_OFFSET).and_then(|at| bytes.get_mut(at as usize..));
        let word = rest.and_then(<[u8]>::first_chunk_mut).ok_or_else(corrupt)?;
        *word = u64::from_le_bytes(*word).wrapping_add(address).to_le_bytes();
    }
    Ok(bytes)
}
