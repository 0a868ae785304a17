//! A primary context, and its memory.

use std::collections::HashMap;

use kernlift_ptx_sim::{Device, Module};

use crate::driver::{self, Handle};
use crate::modules::Function;
use crate::status::{Result, Status, require};
use crate::streams::{Event, Work};

/// Each has its stack set aside in the GPU's memory.
const RESIDENT_THREADS: usize = 2048;
const MAX_STACK_BYTES: usize = 512 << 10;

#[derive(Default)]
pub struct Context {
    pub capability: u32,
    pub simulator: Device,
    /// What every call returns once a kernel has crashed.
    pub crash: Option<Status>,
    allocations: HashMap<u64, usize>,
    pub modules: HashMap<Handle, Module>,
    pub functions: HashMap<Handle, Function>,
    /// Whether each stream is ordered with the default stream.
    pub streams: HashMap<Handle, bool>,
    pub events: HashMap<Handle, Event>,
    /// All streams' work that has not run yet, in the order of its calls.
    pub queue: Vec<(Handle, Work)>,
}

impl Context {
    pub fn new(capability: u32) -> Self {
        Self { capability, ..Self::default() }
    }

    pub fn live_objects(&self) -> usize {
        self.allocations.len() + self.modules.len() + self.streams.len() + self.events.len()
    }

    pub fn allocate(&mut self, bytes: usize) -> Result<u64> {
        require(bytes > 0, Status::InvalidValue)?;
        self.require_room(bytes)?;
        let address = self.simulator.allocate(bytes).map_err(|_| Status::OutOfMemory)?;
        self.allocations.insert(address, bytes);
        Ok(address)
    }

    pub fn free(&mut self, address: u64) -> Result {
        self.allocations.remove(&address).and_then(|_| self.simulator.free(address).ok()).ok_or(Status::InvalidValue)
    }

    pub fn set_stack_limit(&mut self, bytes: usize) -> Result {
        require(bytes <= MAX_STACK_BYTES, Status::InvalidValue)?;
        self.require_room(bytes.saturating_sub(self.simulator.stack_limit()) * RESIDENT_THREADS)?;
        self.simulator.set_stack_limit(bytes);
        Ok(())
    }

    /// A copy's range is checked when it is queued.
    pub fn check_range(&mut self, address: u64, bytes: usize) -> Result {
        require(bytes <= driver::memory_bytes(), Status::InvalidValue)?;
        self.simulator.read(address, &mut vec![0; bytes]).map_err(|_| Status::InvalidValue)
    }

    fn require_room(&self, bytes: usize) -> Result {
        let used = self.allocations.values().sum::<usize>() + self.simulator.stack_limit() * RESIDENT_THREADS;
        require(bytes <= driver::memory_bytes().saturating_sub(used), Status::OutOfMemory)
    }
}
