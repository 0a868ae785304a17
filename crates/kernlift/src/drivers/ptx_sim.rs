//! The `ptx-sim` device.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use kernlift_bundle::Target;
use kernlift_bundle::abi::{NO_FAULT, STATE_GLOBAL};
use kernlift_ptx_sim::{self as sim, ErrorKind};

use super::gpu_abi::{self, FaultRecord};
use super::{Call, Driver, LoadedCode, Outcome, Shape, lock};
use crate::argument::MachineParam;
use crate::{DeviceInfo, Error, Grid, Result};

pub const NAME: &str = "ptx-sim";

pub fn info() -> DeviceInfo {
    DeviceInfo { name: NAME.into(), description: "strict PTX simulator".into(), target: Target::Nvidia(90) }
}

pub struct Simulator {
    info: DeviceInfo,
    device: Mutex<sim::Device>,
}

impl Simulator {
    pub fn new() -> Self {
        Self { info: info(), device: Mutex::default() }
    }
}

fn failed(error: sim::Error) -> Error {
    Error::Driver(format!("{NAME}: {error}"))
}

impl Driver for Simulator {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn address_space(&self) -> usize {
        (&raw const self.device).addr()
    }

    fn finds_use_after_free(&self) -> bool {
        true
    }

    fn runs(&self, target: Target) -> bool {
        matches!(target, Target::Nvidia(_))
    }

    fn allocate(&self, bytes: usize) -> Result<u64> {
        lock(&self.device).allocate(bytes).map_err(|_| self.info.out_of_memory(format!("{bytes} bytes")))
    }

    unsafe fn free(&self, address: u64, _bytes: usize) {
        let _ = lock(&self.device).free(address);
    }

    unsafe fn read(&self, address: u64, bytes: &mut [u8]) -> Result<()> {
        lock(&self.device).read(address, bytes).map_err(failed)
    }

    unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        lock(&self.device).write(address, bytes).map_err(failed)
    }

    unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        let (mut device, mut bytes) = (lock(&self.device), vec![0; bytes]);
        device.read(from, &mut bytes).and_then(|()| device.write(to, &bytes)).map_err(failed)
    }

    unsafe fn zero(&self, address: u64, bytes: usize) -> Result<()> {
        lock(&self.device).write(address, &vec![0; bytes]).map_err(failed)
    }

    unsafe fn load(self: Arc<Self>, code: &[u8]) -> Result<Box<dyn LoadedCode>> {
        let module = lock(&self.device).load(&String::from_utf8_lossy(code));
        let module = module.map_err(|error| Error::Load(format!("{NAME} cannot load the code: {error}")))?;
        let global = module.global(STATE_GLOBAL).map(|global| (global.address, global.size));
        let module = OwnedModule { simulator: Arc::clone(&self), module };
        // SAFETY: the global is the new module's.
        let record = Mutex::new(unsafe { FaultRecord::attach(self, global) }?);
        Ok(Box::new(Code { module, record }))
    }

    fn take_opcode_counts(&self) -> Option<BTreeMap<String, u64>> {
        Some(lock(&self.device).take_opcode_counts())
    }
}

struct OwnedModule {
    simulator: Arc<Simulator>,
    module: sim::Module,
}

impl Drop for OwnedModule {
    fn drop(&mut self) {
        lock(&self.simulator.device).unload(self.module.clone());
    }
}

struct Code {
    module: OwnedModule,
    record: Mutex<FaultRecord>,
}

impl LoadedCode for Code {
    fn pointer_global(&self, name: &str) -> Result<Option<u64>> {
        gpu_abi::pointer_global(name, self.module.module.global(name).map(|global| (global.address, global.size)))
    }

    unsafe fn launch(&self, call: &Call) -> Result<Outcome> {
        let OwnedModule { simulator, module } = &self.module;
        let (grid, params) = gpu_abi::grid_and_params(call, u32::MAX);
        let params = module.entry(call.symbol).and_then(|entry| parameter_block(entry, &params));
        let params =
            params.ok_or_else(|| Error::Load(format!("the PTX lacks `{}` as its manifest has it", call.symbol)))?;
        let launch = sim::Launch { grid: grid.blocks, block: grid.threads, shared_bytes: grid.shared_bytes };

        let mut record = lock(&self.record);
        let mut device = lock(&simulator.device);
        if call.needs.unbounded_stack {
            let bytes = gpu_abi::unbounded_stack_bytes(call)?.max(device.stack_limit());
            device.set_stack_limit(bytes);
        }
        let start = Instant::now();
        let result = device.launch(module, call.symbol, launch, &params);
        let time = start.elapsed();
        drop(device);

        let state = record.take()?;
        match result {
            // In a block, others go on without what a failed thread owed them, so the fault is the likely cause.
            Err(error) if state.item == NO_FAULT || matches!(call.shape, Shape::Items { .. }) => {
                Err(stopped(&error, grid, call))
            }
            _ => Ok(Outcome { time, state }),
        }
    }
}

fn parameter_block(entry: &sim::Entry, params: &[MachineParam]) -> Option<Vec<u8>> {
    entry.parameters.iter().map(|declared| declared.size).eq(params.iter().map(Vec::len)).then(|| {
        let mut block = vec![0; entry.parameter_bytes];
        for (declared, param) in entry.parameters.iter().zip(params) {
            block[declared.offset..][..declared.size].copy_from_slice(param);
        }
        block
    })
}

fn stopped(error: &sim::Error, grid: Grid, call: &Call) -> Error {
    let linear = |[x, y, z]: [u32; 3], [width, height, _]: [u32; 3]| {
        u128::from(x) + u128::from(width) * (u128::from(y) + u128::from(height) * u128::from(z))
    };
    let help = match error.kind() {
        ErrorKind::InvalidLaunch => return Error::Usage(format!("{NAME}: {error}")),
        ErrorKind::StackOverflow if call.needs.unbounded_stack => {
            format!("\n  {} sets the stack's size", gpu_abi::STACK_VARIABLE)
        }
        _ => String::new(),
    };
    Error::Crash(match error.block().zip(error.thread()) {
        Some((block, thread)) => {
            let item = linear(block, grid.blocks) * u128::from(grid.threads_in_block()) + linear(thread, grid.threads);
            format!("item {item} failed at {error}{help}")
        }
        None => format!("{NAME}: {error}{help}"),
    })
}
