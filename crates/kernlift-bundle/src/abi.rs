//! The memory that launchers and compiled code both read. `docs/outputs.md` describes it for other clients.

use std::ffi::c_void;

/// The module global that holds the device address of a [`State`]. While it is null, a fault traps.
pub const STATE_GLOBAL: &str = "kernlift_state";

/// The module global that holds the device address of a [`Heap`]. While it is null, allocating is a fault.
pub const HEAP_GLOBAL: &str = "kernlift_heap";

/// The module global that holds the device address of a [`Console`]. While it is null, printing does nothing.
pub const CONSOLE_GLOBAL: &str = "kernlift_console";

/// Added to an entry's symbol to name its [`CpuEntry`].
pub const CPU_ENTRY_SUFFIX: &str = "__kernlift_range";

/// [`State::item`] while nothing has failed.
pub const NO_FAULT: u64 = u64::MAX;
pub const FAULT_WORDS: usize = 32;
pub const FAULT_TEXT_BYTES: usize = 1024;

/// Where a launch leaves the fault of its lowest failing item.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct State {
    /// A map's item. For a kernel, the thread's linear index in its block, plus the block's linear index times
    /// the threads in a block; x varies fastest in both.
    pub item: u64,
    /// Held, as 1, by the thread that writes the fields below.
    pub lock: u32,
    pub site: u32,
    pub values: [u64; FAULT_WORDS],
    pub text: [u8; FAULT_TEXT_BYTES],
}

impl State {
    pub const CLEAR: Self =
        Self { item: NO_FAULT, lock: 0, site: 0, values: [0; FAULT_WORDS], text: [0; FAULT_TEXT_BYTES] };
}

/// The start of a heap, which is aligned to 16 bytes. The rest is the code's own.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Heap {
    /// Of the whole heap; at least [`Heap::LEAST_BYTES`].
    pub bytes: u64,
    /// Becomes 1 when a request finds no room.
    pub is_exhausted: u64,
}

impl Heap {
    pub const LEAST_BYTES: u64 = 4 << 10;
    pub const DEFAULT_BYTES: u64 = 256 << 20;

    /// How much of a new heap of `bytes` must be zero, apart from [`Heap::bytes`].
    pub fn zeroed_bytes(bytes: u64) -> u64 {
        bytes / 64 + (2 << 10)
    }
}

/// The start of the memory that a launch prints to. Records follow it: each is a `u64` for [`Console::label`],
/// then text, padded to 8 bytes. Those of one item are in the order in which it printed them.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Console {
    /// The room for records, which is a multiple of 8.
    pub capacity: u64,
    /// The bytes of all records, those that did not fit included. Set it to 0 before a launch.
    pub used: u64,
    /// The lowest item with a record that did not fit. Set it to `u64::MAX` before a launch.
    pub cut_item: u64,
}

impl Console {
    /// Reads a record's first word: the item, whether the text is for standard error, and the text's length.
    pub fn label(word: u64) -> (u64, bool, usize) {
        (word >> 16, word >> 15 & 1 != 0, word as usize & 0x7fff)
    }
}

/// Runs a map's items `begin..end`, or a kernel's threads `begin..end`, by linear index, of one block.
///
/// A kernel gets one call for its whole block. With [`crate::LaunchNeeds::barriers`], it instead gets a call, a context
/// and a stack for each group of [`crate::LaunchNeeds::lanes`] threads.
pub type CpuEntry = unsafe extern "C" fn(context: *mut CpuContext, begin: u64, end: u64);

/// Used by one call of a [`CpuEntry`] at a time.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CpuContext {
    /// Shared by all threads of the launch. When it is null, a fault traps.
    pub state: *mut State,
    /// One word for each machine parameter after a map's index, with the value in its low bytes.
    pub args: *const u64,
    /// The block's shared memory, aligned to [`CPU_SHARED_ALIGN`]: the declared part, then the dynamic part.
    pub shared: *mut u8,
    /// Called with `barrier_data`. Returns once every unfinished group of the block has called it.
    pub barrier: Option<unsafe extern "C" fn(data: *mut c_void)>,
    pub barrier_data: *mut c_void,
    /// Code with an unbounded stack faults rather than let the stack pointer go below this address.
    pub stack_limit: usize,
    pub grid_dim: [u32; 3],
    pub block_dim: [u32; 3],
    pub block_index: [u32; 3],
    /// The code's own flag. Pass 0.
    pub stopped: u32,
    /// Of a map's whole launch, or 0. The code stores past the cache when its output would not fit there.
    pub items: u64,
    /// 1 if the processor divides wide vectors quickly, as AMD's do, or else 0. The results are the same.
    pub has_quick_divider: u32,
}

/// CUDA's limit, which holds on every device.
pub const MAX_BLOCK_THREADS: u64 = 1024;

/// See [`crate::ParamKind::SharedBytes`].
pub const SHARED_PARAM_ALIGN: u32 = 128;

/// [`crate::LaunchNeeds::shared_bytes`] of CPU code is a multiple of this.
pub const CPU_SHARED_ALIGN: usize = 128;
