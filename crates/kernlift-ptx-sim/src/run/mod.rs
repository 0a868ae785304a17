//! Runs a launch, on one host thread and the same way every time.
//!
//! Blocks run one after another, unless one waits for another. The warps of a block take turns. Within a warp, lanes
//! at the same instruction form a group and run together.

mod access;
mod barrier;
mod block;
mod builtins;
mod calls;
mod collective;
mod grid;
mod interpreter;
mod warp;

pub(crate) use grid::run_grid;

use crate::device::Launch;
use crate::error::{Error, ErrorKind, Result};
use crate::lanes::{Row, WARP_SIZE};
use crate::memory::GlobalMemory;
use crate::module::Entry;
use crate::program::{Kernel, Program};

const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
const MAX_BLOCK_THREADS: u64 = 1024;
const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
const MAX_SHARED_BYTES: u32 = 227 << 10;
/// The most local memory that CUDA gives a thread.
const MAX_STACK_BYTES: usize = 512 << 10;

/// What all threads of a launch share.
pub(crate) struct Machine<'a> {
    program: &'a Program,
    entry: &'a Entry,
    kernel: &'a Kernel,
    launch: Launch,
    parameters: Vec<u8>,
    memory: &'a mut GlobalMemory,
    stack_limit: usize,
    /// The index of each thread of a block along each axis, a warp at a time.
    thread_indices: Vec<[Row; 3]>,
    /// For each function, the registers of frames that have ended.
    spare_registers: Vec<Vec<Vec<Row>>>,
    pub opcode_counts: Vec<u64>,
    /// Counts the instructions that warps have run.
    clock: u64,
    /// Whether anything has happened that another thread could notice, since this was last cleared.
    has_changed: bool,
    /// Whether a thread has given up its turn to wait for a value in memory, since this was last cleared.
    has_polled: bool,
}

impl<'a> Machine<'a> {
    pub fn new(
        program: &'a Program,
        entry_index: usize,
        launch: Launch,
        parameters: &[u8],
        memory: &'a mut GlobalMemory,
        stack_limit: usize,
    ) -> Result<Self> {
        let (entry, kernel) = (&program.entries[entry_index], &program.kernels[entry_index]);
        check_launch(entry, kernel, launch, parameters).map_err(|reason| {
            Error::new(ErrorKind::InvalidLaunch, format!("cannot launch `{}`: {reason}", entry.name))
        })?;
        let warp_indices = |warp: usize| {
            std::array::from_fn(|axis| {
                std::array::from_fn(|lane| coordinates((warp * WARP_SIZE + lane) as u64, launch.block)[axis].into())
            })
        };
        Ok(Self {
            program,
            entry,
            kernel,
            launch,
            parameters: parameters.into(),
            memory,
            stack_limit: stack_limit.max(kernel.stack_bytes).min(MAX_STACK_BYTES),
            thread_indices: (0..(volume(launch.block) as usize).div_ceil(WARP_SIZE)).map(warp_indices).collect(),
            spare_registers: vec![Vec::new(); program.functions.len()],
            opcode_counts: vec![0; program.opcodes.len()],
            clock: 0,
            has_changed: false,
            has_polled: false,
        })
    }
}

fn check_launch(entry: &Entry, kernel: &Kernel, launch: Launch, parameters: &[u8]) -> std::result::Result<(), String> {
    let Launch { grid, block, shared_bytes } = launch;
    let fits = |shape: [u32; 3], limit: [u32; 3]| (0..3).all(|axis| (1..=limit[axis]).contains(&shape[axis]));
    let max_threads = kernel.max_threads.map_or(MAX_BLOCK_THREADS, |declared| declared.min(MAX_BLOCK_THREADS));
    if !fits(grid, MAX_GRID) {
        Err(format!("the grid {grid:?} is not between [1, 1, 1] and {MAX_GRID:?}"))
    } else if !fits(block, MAX_BLOCK) {
        Err(format!("the block {block:?} is not between [1, 1, 1] and {MAX_BLOCK:?}"))
    } else if volume(block) > max_threads {
        Err(format!("the block {block:?} has more than {max_threads} threads"))
    } else if let Some(required) = kernel.required_block.filter(|&required| required != block.map(u64::from)) {
        Err(format!("it requires the block {required:?}, not {block:?}"))
    } else if shared_bytes > MAX_SHARED_BYTES {
        Err(format!("{shared_bytes} bytes of shared memory are more than {MAX_SHARED_BYTES}"))
    } else if parameters.len() != entry.parameter_bytes {
        Err(format!("it takes {} bytes of parameters, not {}", entry.parameter_bytes, parameters.len()))
    } else {
        Ok(())
    }
}

fn volume(shape: [u32; 3]) -> u64 {
    shape.into_iter().map(u64::from).product()
}

fn coordinates(index: u64, shape: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = shape.map(u64::from);
    [index % width, index / width % height, index / width / height].map(|coordinate| coordinate as u32)
}

/// An error in one lane, before it is known where that lane stands.
struct Fault {
    lane: usize,
    error: Error,
}

type LaneResult<T> = std::result::Result<T, Fault>;

impl Fault {
    fn new(lane: usize, kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { lane, error: Error::new(kind, message) }
    }
}
