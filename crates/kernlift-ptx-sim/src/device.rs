//! The simulated GPU.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::{Error, ErrorKind, Result};
use crate::memory::{GlobalMemory, JUNK, Space};
use crate::module::Module;
use crate::{load, run};

/// The shape of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// The size of the `.extern .shared` array.
    pub shared_bytes: u32,
}

/// A simulated GPU with an address space of its own. It stays usable after any error.
pub struct Device {
    memory: GlobalMemory,
    modules: HashSet<u64>,
    stack_limit: usize,
    opcode_counts: BTreeMap<String, u64>,
}

impl Default for Device {
    fn default() -> Self {
        Self::new()
    }
}

impl Device {
    pub fn new() -> Self {
        Self {
            memory: GlobalMemory::default(),
            modules: HashSet::new(),
            stack_limit: 1024,
            opcode_counts: BTreeMap::new(),
        }
    }

    /// Allocates global memory, aligned to 256 bytes and filled with junk. The size may be 0.
    pub fn allocate(&mut self, size: usize) -> Result<u64> {
        self.memory.allocate(Space::Global, size, 1, JUNK)
    }

    pub fn free(&mut self, address: u64) -> Result<()> {
        self.memory.free(address).map_err(|error| error.during("a free"))
    }

    /// Copies from any range within an allocation or a module's variable.
    pub fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<()> {
        bytes.copy_from_slice(self.copied_range(address, bytes.len())?);
        Ok(())
    }

    /// Copies to any range within an allocation or a module's variable.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        self.copied_range(address, bytes.len())?.copy_from_slice(bytes);
        Ok(())
    }

    fn copied_range(&mut self, address: u64, size: usize) -> Result<&mut [u8]> {
        self.memory.bytes(address, size).map_err(|error| error.during(format_args!("a copy of {size} bytes")))
    }

    /// Parses a module, and allocates and initialises its variables.
    pub fn load(&mut self, ptx: &str) -> Result<Module> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let program = Arc::new(load::load(ptx, &mut self.memory)?);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        self.modules.insert(id);
        Ok(Module { id, program })
    }

    /// Frees a module's variables. Its clones can no longer be launched.
    pub fn unload(&mut self, module: Module) {
        if self.modules.remove(&module.id) {
            load::unload(&module.program, &mut self.memory);
        }
    }

    /// Runs an entry to its end. `parameters` holds each argument at its [`crate::Parameter::offset`].
    pub fn launch(&mut self, module: &Module, entry: &str, launch: Launch, parameters: &[u8]) -> Result<()> {
        if !self.modules.contains(&module.id) {
            return Err(Error::new(ErrorKind::InvalidLaunch, "the module is not loaded on this device"));
        }
        let program = &*module.program;
        let index = program.entries.iter().position(|candidate| candidate.name == entry);
        let index =
            index.ok_or_else(|| Error::new(ErrorKind::NotFound, format!("the module has no entry `{entry}`")))?;
        let mut machine = run::Machine::new(program, index, launch, parameters, &mut self.memory, self.stack_limit)?;
        let result = run::run_grid(&mut machine);
        for (opcode, count) in program.opcodes.iter().zip(machine.opcode_counts).filter(|&(_, count)| count != 0) {
            *self.opcode_counts.entry(opcode.clone()).or_default() += count;
        }
        result
    }

    /// Bytes of stack for each thread; 1024 at first, as in CUDA. As there, a launch gets more by itself where
    /// the need is known beforehand, so the limit binds only recursion and `alloca`.
    pub fn stack_limit(&self) -> usize {
        self.stack_limit
    }

    pub fn set_stack_limit(&mut self, bytes: usize) {
        self.stack_limit = bytes;
    }

    /// How many threads ran each opcode, such as `ld.global.f32`, since the last call. A thread whose guard
    /// predicate is false does not count.
    pub fn take_opcode_counts(&mut self) -> BTreeMap<String, u64> {
        std::mem::take(&mut self.opcode_counts)
    }
}
