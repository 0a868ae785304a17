//! The simulated GPU.

use std::collections::BTreeMap;

use crate::error::{Error, ErrorKind, Result};
use crate::global_memory::GlobalMemory;
use crate::module::Module;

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
    stack_limit: usize,
}

impl Default for Device {
    fn default() -> Self {
        Self::new()
    }
}

impl Device {
    pub fn new() -> Self {
        Self { memory: GlobalMemory::default(), stack_limit: 1024 }
    }

    /// Allocates global memory, aligned to 256 bytes and filled with junk. The size may be 0.
    pub fn allocate(&mut self, size: usize) -> Result<u64> {
        self.memory.allocate(size)
    }

    pub fn free(&mut self, address: u64) -> Result<()> {
        self.memory.free(address)
    }

    /// Copies from any range within an allocation or a module's variable.
    pub fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<()> {
        bytes.copy_from_slice(self.memory.bytes(address, bytes.len())?);
        Ok(())
    }

    /// Copies to any range within an allocation or a module's variable.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        self.memory.bytes(address, bytes.len())?.copy_from_slice(bytes);
        Ok(())
    }

    /// Parses a module, and allocates and initialises its variables.
    pub fn load(&mut self, _ptx: &str) -> Result<Module> {
        Err(Error::new(ErrorKind::Unsupported, "the simulator cannot load PTX yet"))
    }

    /// Frees a module's variables.
    pub fn unload(&mut self, _module: Module) {}

    /// Runs an entry to its end. `parameters` holds each argument at its [`crate::Parameter::offset`].
    pub fn launch(&mut self, _module: &Module, _entry: &str, _launch: Launch, _parameters: &[u8]) -> Result<()> {
        Err(Error::new(ErrorKind::Unsupported, "the simulator cannot launch yet"))
    }

    /// Bytes of stack for each thread; 1024 at first, as in CUDA. As there, a launch gets more by itself where
    /// the need is known beforehand, so the limit binds only recursion, indirect calls and `alloca`.
    pub fn stack_limit(&self) -> usize {
        self.stack_limit
    }

    pub fn set_stack_limit(&mut self, bytes: usize) {
        self.stack_limit = bytes;
    }

    /// How many threads ran each opcode, such as `ld.global.f32`, since the last call.
    pub fn take_opcode_counts(&mut self) -> BTreeMap<String, u64> {
        BTreeMap::new()
    }
}
