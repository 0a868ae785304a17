//! A module in the form that runs: every name resolved, every instruction a small operation on rows of lanes.

use std::collections::HashMap;

use crate::error::{Error, SourceLocation};
use crate::lanes::{Lanewise, Row};
use crate::memory::{Extent, Space};
use crate::module::{Entry, Global};
use crate::syntax::Position;

/// The least that a call takes of the stack. A GPU also saves registers there.
pub(crate) const CALL_STACK_BYTES: usize = 16;

/// In one error. Runaway recursion would otherwise list thousands.
pub(crate) const MAX_SOURCES: usize = 32;

#[derive(Default)]
pub(crate) struct Program {
    pub functions: Vec<Function>,
    pub entries: Vec<Entry>,
    /// One for each of `entries`.
    pub kernels: Vec<Kernel>,
    pub globals: HashMap<String, Global>,
    /// What to free with the module.
    pub allocations: Vec<u64>,
    pub shared: Vec<Extent>,
    pub has_dynamic_shared: bool,
    pub opcodes: Vec<String>,
    pub lines: LineTable,
}

/// Where every `.extern .shared` array starts, above all other shared variables.
pub(crate) fn dynamic_shared_address() -> u64 {
    Space::Shared.addresses().end - (1 << 24)
}

/// Where an entry's parameters start in the parameter space.
pub(crate) fn parameter_address() -> u64 {
    Space::Param.addresses().start + (1 << 24)
}

pub(crate) struct Kernel {
    pub function: usize,
    pub max_threads: Option<u64>,
    pub required_block: Option<[u64; 3]>,
    /// What its deepest chain of calls takes, without recursion and `alloca`.
    pub stack_bytes: usize,
}

#[derive(Default)]
pub(crate) struct LineTable {
    pub files: HashMap<u32, String>,
    /// Each with the index of the position that it was inlined at.
    pub positions: Vec<(Position, Option<u32>)>,
}

impl LineTable {
    /// A position and those that it was inlined at. Line 0 is a compiler's way to say that it does not know.
    pub fn sources(&self, index: Option<u32>) -> impl Iterator<Item = SourceLocation> {
        let at = |index: Option<u32>| Some(self.positions[index? as usize]);
        std::iter::successors(at(index), move |&(_, outer)| at(outer)).filter_map(
            |(Position { file, line, column }, _)| {
                self.files.get(&file).filter(|_| line != 0).map(|file| SourceLocation {
                    file: file.clone(),
                    line,
                    column,
                })
            },
        )
    }
}

/// The sizes in bytes of what a function takes and returns.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub parameters: Vec<usize>,
    pub results: Vec<usize>,
}

/// Its first registers are its parameters, 8 bytes in each, and the next are its results.
#[derive(Default)]
pub(crate) struct Function {
    pub name: String,
    pub is_entry: bool,
    pub signature: Signature,
    pub code: Vec<Instruction>,
    pub constants: Vec<Row>,
    pub register_count: usize,
    pub first_result: Register,
    /// The registers that may be read before they are written, and so must start as junk.
    pub junk_registers: Vec<Register>,
    pub locals: Vec<Local>,
    /// Holds the top of the stack as the function found it, if it moves it.
    pub stack_mark: Option<Register>,
}

pub(crate) struct Local {
    /// Is given its address.
    pub pointer: Register,
    pub size: usize,
    pub align: usize,
    /// The parameter that it is a copy of.
    pub initial: Option<Register>,
}

pub(crate) type Register = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Register(Register),
    Constant(u32),
}

pub(crate) struct Instruction {
    pub operation: Operation,
    pub guard: Option<Guard>,
    /// An index into [`Program::opcodes`]. Where PTX's instruction became several, only one of them has it.
    pub opcode: Option<u32>,
    /// Of a warp's diverged lanes, those at the lowest rank run first, so that they catch up with the others.
    pub rank: u32,
    pub ptx_line: u32,
    /// An index into [`LineTable::positions`].
    pub position: Option<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Guard {
    pub predicate: Source,
    pub negated: bool,
}

pub(crate) enum Operation {
    Compute {
        result: Register,
        operands: [Source; 4],
        function: Lanewise,
    },
    Special {
        result: Register,
        register: Special,
    },
    /// An element with no register is not read.
    Load {
        access: Access,
        results: Vec<Option<Register>>,
        sign: u64,
    },
    Store {
        access: Access,
        values: Vec<Option<Source>>,
    },
    Atomic(Box<Atomic>),
    Fence {
        acquires: bool,
        releases: bool,
    },
    Alloca {
        result: Register,
        size: Source,
        align: usize,
    },
    StackSave(Register),
    StackRestore(Source),
    Builtin {
        builtin: Builtin,
        arguments: Vec<Source>,
        result: Option<Register>,
    },
    Nothing,
    /// `trap`, or an instruction that the simulator lacks.
    Fail(Error),
    Branch(usize),
    Control(Control),
}

/// What may split a warp's lanes, join them or make them wait.
pub(crate) enum Control {
    IndexedBranch { index: Source, targets: Vec<usize> },
    Call(Box<Call>),
    Return,
    Exit,
    Barrier(Box<Barrier>),
    Collective(Box<Collective>),
}

#[derive(Clone, Copy)]
pub(crate) enum Special {
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    Warp,
    DynamicSharedBytes,
    Clock,
    ActiveMask,
}

/// The functions that the CUDA driver gives to kernels.
#[derive(Clone, Copy)]
pub(crate) enum Builtin {
    AssertFail,
    Malloc,
    Free,
}

#[derive(Clone, Copy)]
pub(crate) struct Access {
    /// `None` is generic.
    pub space: Option<Space>,
    pub base: Source,
    pub offset: u64,
    /// The bits of `base + offset` that count, which are 32 if the base is a 32-bit register.
    pub address_mask: u64,
    pub element_size: usize,
    /// The size of all elements together, which is also the alignment that is needed.
    pub size: usize,
    pub order: Order,
}

#[derive(Clone, Copy)]
pub(crate) struct Order {
    pub is_strong: bool,
    pub acquires: bool,
    pub releases: bool,
}

/// Takes the old value, the two operands, and the space that they are in.
pub(crate) type Update = Box<dyn Fn(u128, [u128; 2], Space) -> u128 + Send + Sync>;

/// Values are given as their low and high 64 bits.
pub(crate) struct Atomic {
    pub access: Access,
    pub result: [Option<Register>; 2],
    pub operands: [[Source; 2]; 2],
    pub update: Update,
    pub is_compare_and_swap: bool,
}

pub(crate) struct Call {
    pub callee: Callee,
    pub arguments: Vec<Source>,
    pub results: Vec<Register>,
}

pub(crate) enum Callee {
    Direct(usize),
    Indirect { address: Source, signature: Signature },
}

pub(crate) struct Barrier {
    pub id: Source,
    /// `None` is the whole block.
    pub thread_count: Option<Source>,
    pub is_aligned: bool,
    pub waits: bool,
    pub reduction: Option<Reduction>,
}

pub(crate) struct Reduction {
    pub kind: Tally,
    pub predicate: Source,
    pub result: Register,
}

/// What to make of a set of predicates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tally {
    All,
    Any,
    Uniform,
    Count,
}

/// An instruction that the lanes named in a mask execute together.
pub(crate) struct Collective {
    pub kind: CollectiveKind,
    /// Lanes at different instructions go together if this is the same.
    pub opcode: u32,
    pub members: Source,
    pub operands: [Source; 3],
    pub result: Option<Register>,
    pub predicate: Option<Register>,
}

pub(crate) enum CollectiveKind {
    Sync,
    Shuffle(Shuffle),
    Vote(Tally),
    Ballot,
    /// Compares the bits under the mask.
    Match {
        all: bool,
        mask: u64,
    },
    Reduce(Box<dyn Fn(u64, u64) -> u64 + Send + Sync>),
    Elect,
}

#[derive(Clone, Copy)]
pub(crate) enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}
