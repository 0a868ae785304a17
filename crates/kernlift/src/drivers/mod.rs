//! What each kind of device implements. Arguments and launch shapes are checked before they get here.

pub mod cpu;
pub mod cuda;
mod foreign;
mod gpu_abi;
pub mod hip;
pub mod opencl;
pub mod ptx_sim;

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use kernlift_bundle::abi::State;
use kernlift_bundle::{LaunchNeeds, Scalar, Target};

use crate::argument::MachineParam;
use crate::{DeviceInfo, Error, Grid, Result};

/// Unless it says otherwise, each method returns once its work is done. No size is zero.
///
/// The caller of a method that takes an address promises that the range lies in live memory of this address
/// space, and that no other thread uses it in a conflicting way.
pub trait Driver: Send + Sync {
    fn info(&self) -> &DeviceInfo;

    /// Equal for two open drivers if they can use each other's buffers.
    fn address_space(&self) -> usize;

    /// Whether the device's addresses are the host's own.
    fn is_host_memory(&self) -> bool {
        false
    }

    /// Whether freed memory must go back at once, for a late access to be reported.
    fn finds_use_after_free(&self) -> bool {
        false
    }

    fn runs(&self, target: Target) -> bool;

    /// Memory with any contents, aligned to 256 bytes.
    fn allocate(&self, bytes: usize) -> Result<u64>;
    unsafe fn free(&self, address: u64, bytes: usize);
    unsafe fn read(&self, address: u64, bytes: &mut [u8]) -> Result<()>;
    unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<()>;
    unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()>;
    unsafe fn zero(&self, address: u64, bytes: usize) -> Result<()>;

    /// As `write`, but it may return at once. The bytes stay until a launch has succeeded, or `finish` has returned.
    unsafe fn start_write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.write(address, bytes) }
    }

    fn finish(&self) -> Result<()> {
        Ok(())
    }

    /// The caller promises that `code` is sound to load.
    unsafe fn load(self: Arc<Self>, code: &[u8]) -> Result<Box<dyn LoadedCode>>;

    fn on_cuda_stream(&self, _stream: *mut c_void) -> Option<Arc<dyn Driver>> {
        None
    }

    fn take_opcode_counts(&self) -> Option<BTreeMap<String, u64>> {
        None
    }
}

pub trait LoadedCode: Send + Sync {
    /// The address of the code's global `name`, which holds a pointer.
    fn pointer_global(&self, name: &str) -> Result<Option<u64>>;

    /// The caller promises that the code is sound to run with these parameters.
    unsafe fn launch(&self, call: &Call) -> Result<Outcome>;
}

pub struct Call<'a> {
    pub symbol: &'a str,
    pub needs: LaunchNeeds,
    pub shape: Shape,
    /// Without a map's item count.
    pub params: Vec<MachineParam>,
    /// What the build chose for a GPU thread whose need is not known.
    pub stack_bytes: Option<u64>,
    /// If not, the outcome's time may be zero.
    pub is_timed: bool,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Items { count: u64, index: Scalar },
    Grid(Grid),
}

pub struct Outcome {
    pub time: Duration,
    pub state: State,
}

impl DeviceInfo {
    pub(crate) fn out_of_memory(&self, needed: String) -> Error {
        Error::OutOfMemory { device: self.name.clone(), needed }
    }
}

/// Of the device that `name` stands for, if it is `kind` or `kind:N`.
pub fn ordinal(name: &str, kind: &str) -> Option<u32> {
    match name.strip_prefix(kind)? {
        "" => Some(0),
        rest => rest.strip_prefix(':')?.parse().ok(),
    }
}

/// Destructors lock too, and must not turn one panic into an abort.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
