//! The launch conventions that kernlift's PTX, AMD code objects and OpenCL C share.

use std::sync::Arc;
use std::{env, slice};

use kernlift_bundle::abi::{NO_FAULT, STATE_GLOBAL, State};

use super::{Call, Driver, Shape};
use crate::argument::MachineParam;
use crate::{Buffer, Device, Error, Grid, Result};

const MAP_BLOCK_THREADS: u32 = 256;
/// So many keep the largest GPUs busy. A map gives a thread several items only beyond that.
const FILLING_THREADS: u64 = 1 << 18;
/// A GPU sets this much aside for each of the 100,000 or more threads that it can hold at once.
const DEFAULT_STACK_BYTES: usize = 16 << 10;
pub const STACK_VARIABLE: &str = "KERNLIFT_GPU_STACK_BYTES";

/// The grid and all parameters, for an entry that can run at most `most_threads` in a block.
pub fn grid_and_params(call: &Call, most_threads: u32) -> (Grid, Vec<MachineParam>) {
    match call.shape {
        Shape::Grid(grid) => (grid, call.params.clone()),
        Shape::Items { count, index } => {
            let params = [count.to_le_bytes()[..index.size()].to_vec()].into_iter().chain(call.params.iter().cloned());
            let threads = count.div_ceil(call.needs.lanes.max(1).into()).max(count.min(FILLING_THREADS));
            (Grid::covering(threads, MAP_BLOCK_THREADS.min(most_threads).max(1)), params.collect())
        }
    }
}

/// The stack that each thread gets when the need is not known beforehand.
pub fn unbounded_stack_bytes(call: &Call) -> Result<usize> {
    let Some(text) = env::var_os(STACK_VARIABLE) else {
        return Ok(call.stack_bytes.map_or(DEFAULT_STACK_BYTES, |bytes| bytes as usize));
    };
    let bytes = text.to_string_lossy().trim().parse();
    bytes.map_err(|_| Error::Usage(format!("{STACK_VARIABLE} is {text:?}, which is not a number of bytes")))
}

/// The address of the global `name`, which is given with its size, if it can hold a pointer.
pub fn pointer_global(name: &str, global: Option<(u64, usize)>) -> Result<Option<u64>> {
    match global {
        Some((_, size)) if size != size_of::<u64>() => {
            Err(Error::Load(format!("`{name}` must be a .u64, but it has {size} bytes")))
        }
        _ => Ok(global.map(|(address, _)| address)),
    }
}

/// Where a module's launches leave their faults. It is clear between launches.
pub struct FaultRecord(Option<Buffer<u8>>);

impl FaultRecord {
    /// Points the module's [`STATE_GLOBAL`], given as its address and size, to a new record.
    ///
    /// # Safety
    /// The global is that of a module on `driver` which has not run yet.
    pub unsafe fn attach(driver: Arc<dyn Driver>, global: Option<(u64, usize)>) -> Result<Self> {
        let Some(address) = pointer_global(STATE_GLOBAL, global)? else { return Ok(Self(None)) };
        let device = Device::over(driver);
        let buffer = device.upload(bytes_of(&mut { State::CLEAR }))?;
        // SAFETY: the global has these eight bytes, and nothing uses it yet.
        unsafe { device.driver.write(address, &buffer.address().to_le_bytes()) }?;
        Ok(Self(Some(buffer)))
    }

    /// What the last launch recorded.
    pub fn take(&mut self) -> Result<State> {
        let mut state = State::CLEAR;
        if let Some(buffer) = &mut self.0 {
            buffer.read(bytes_of(&mut state))?;
            if state.item != NO_FAULT || state.lock != 0 {
                buffer.write(bytes_of(&mut { State::CLEAR }))?;
            }
        }
        Ok(state)
    }
}

pub fn bytes_of(state: &mut State) -> &mut [u8] {
    // SAFETY: a `State` is integers without padding, so all its bytes are initialised and any are valid.
    unsafe { slice::from_raw_parts_mut((&raw mut *state).cast(), size_of::<State>()) }
}
