//! Loaded OpenCL code, with its state buffer.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};

use kernlift_bundle::abi::{CONSOLE_GLOBAL, HEAP_GLOBAL, NO_FAULT, State};
use kernlift_bundle::opencl::{
    self, CONSOLE_OFFSET, Description, HEAP_OFFSET, Kernel, Need, STACK_MACRO, VARIABLES_OFFSET,
};

use super::OpenCl;
use super::api::{Object, Owned};
use super::context::Arg;
use crate::drivers::{Call, Driver, LoadedCode, Outcome, gpu_abi, lock};
use crate::memory::ALIGN;
use crate::{Error, Grid, Result};

/// A CPU's runtime may keep the private memory of a whole group on one thread's stack, which usually has 8 MiB.
const MOST_GROUP_PRIVATE_BYTES: u64 = 6 << 20;
/// What a map's groups aim for.
const MAP_GROUP_PRIVATE_BYTES: u64 = 1 << 20;

/// The address of an empty buffer is below this, and in no memory. The state stands in for it.
const FIRST_ADDRESS: u64 = 4096;

pub struct Code {
    driver: Arc<OpenCl>,
    source: String,
    description: Description,
    /// Holds the state buffer, and the padding before it.
    memory: u64,
    /// The address of the state buffer. It starts with a [`State`], which is clear between launches.
    state: u64,
    /// Launches share the state, so this is held during each.
    built: Mutex<Built>,
}

/// A program is built when it is first launched, since that gives the size of its stack.
#[derive(Default)]
struct Built {
    /// By that size, or 0 for code without a stack.
    programs: HashMap<u64, Owned>,
    kernels: HashMap<(u64, String), Owned>,
}

impl Code {
    pub fn load(driver: Arc<OpenCl>, code: &[u8]) -> Result<Self> {
        let source = String::from_utf8_lossy(code);
        let description = Description::read(&source)?;
        driver.context.hardware.check_needs(description.needs.iter().copied())?;
        let bytes = (description.state_bytes as usize).max(size_of::<State>());
        let align = description.state_align.max(1);
        let memory = driver.allocate(bytes.saturating_add((align as usize).saturating_sub(ALIGN)))?;
        let code = Self {
            memory,
            state: memory.next_multiple_of(align),
            driver,
            source: opencl::without_set_up(&source).into(),
            description,
            built: Mutex::default(),
        };
        // SAFETY: this is the new buffer.
        unsafe { code.driver.zero(code.state, bytes) }?;
        let values = opencl::first_values(&source, code.state)?;
        if !values.is_empty() {
            // SAFETY: as above, and OpenCL checks the range.
            unsafe { code.driver.write(code.state + VARIABLES_OFFSET, &values) }?;
        }
        code.clear_fault().map(|()| code)
    }

    fn clear_fault(&self) -> Result<()> {
        // SAFETY: the buffer starts with a state, and no launch is running.
        unsafe { self.driver.write(self.state, gpu_abi::bytes_of(&mut { State::CLEAR })) }
    }

    fn take_fault(&self) -> Result<State> {
        let mut state = State::CLEAR;
        // SAFETY: as in `clear_fault`.
        unsafe { self.driver.read(self.state, gpu_abi::bytes_of(&mut state)) }?;
        if state.item == NO_FAULT { Ok(state) } else { self.clear_fault().map(|()| state) }
    }

    fn buffer_at(&self, address: u64) -> Result<Arc<Owned>> {
        self.driver.place(address)?.as_argument(&self.driver.context)
    }

    fn kernel<'a>(&self, built: &'a mut Built, name: &str, stack_bytes: u64) -> Result<&'a mut Owned> {
        let context = &self.driver.context;
        if let Entry::Vacant(new) = built.programs.entry(stack_bytes) {
            let divides = self.description.needs.contains(&Need::ExactDivision);
            let division = context.hardware.division_option().filter(|_| divides).unwrap_or_default();
            new.insert(context.build(&self.source, &format!("-D{STACK_MACRO}={stack_bytes} {division}"))?);
        }
        Ok(match built.kernels.entry((stack_bytes, name.into())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(context.kernel(&built.programs[&stack_bytes], name)?),
        })
    }

    /// How many threads' private memory a group has room for, within `bytes`.
    fn threads_within(&self, bytes: u64, private_bytes: u64) -> u64 {
        if self.driver.context.hardware.is_cpu { bytes / private_bytes.max(1) } else { u64::MAX }
    }

    fn check(&self, kernel: &Kernel, grid: Grid, most_threads: u64, private_bytes: u64) -> Result<()> {
        let (hardware, threads) = (self.driver.context.hardware, grid.threads_in_block());
        let local_bytes = kernel.local_bytes.map_or(0, |bytes| bytes.saturating_add(grid.shared_bytes.into()));
        let is_too_long = grid.threads.iter().zip(&hardware.most_threads).any(|(&size, &most)| size as usize > most);
        let problem = if threads > most_threads || is_too_long {
            format!(
                "a block of {:?} threads: it takes {most_threads}, within {:?}",
                grid.threads, hardware.most_threads
            )
        } else if local_bytes > hardware.local_bytes {
            format!("{local_bytes} bytes of shared memory: it has {}", hardware.local_bytes)
        } else if threads > self.threads_within(MOST_GROUP_PRIVATE_BYTES, private_bytes) {
            format!("a stack of {private_bytes} bytes for each of {threads} threads: it has {MOST_GROUP_PRIVATE_BYTES}")
        } else {
            return Ok(());
        };
        Err(Error::Usage(format!("{} cannot run `{}` with {problem}", hardware.info.name, kernel.symbol)))
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        lock(&self.driver.buffers).free(self.memory);
    }
}

impl LoadedCode for Code {
    fn pointer_global(&self, name: &str) -> Result<Option<u64>> {
        let offset = match name {
            HEAP_GLOBAL if self.description.has_heap => HEAP_OFFSET,
            CONSOLE_GLOBAL if self.description.has_console => CONSOLE_OFFSET,
            _ => return Ok(None),
        };
        Ok(Some(self.state + offset))
    }

    unsafe fn launch(&self, call: &Call) -> Result<Outcome> {
        let (context, kernels) = (&self.driver.context, &self.description.kernels);
        let described = kernels.iter().find(|kernel| kernel.symbol == call.symbol);
        let described = described.ok_or_else(|| Error::Load(format!("the OpenCL code lacks `{}`", call.symbol)))?;
        let stack_bytes = if kernels.iter().any(|kernel| kernel.has_stack) {
            gpu_abi::unbounded_stack_bytes(call)? as u64
        } else {
            0
        };
        let private_bytes = described.private_bytes.saturating_add(if described.has_stack { stack_bytes } else { 0 });

        let mut built = lock(&self.built);
        let kernel = self.kernel(&mut built, &described.name, stack_bytes)?;
        let most_threads = context.most_threads(kernel) as u64;
        let fitting = most_threads.min(self.threads_within(MAP_GROUP_PRIVATE_BYTES, private_bytes));
        let (grid, mut params) = gpu_abi::grid_and_params(call, fitting as u32);
        self.check(described, grid, most_threads, private_bytes)?;

        let state_at = params.len();
        params.push(self.state.to_le_bytes().into());
        let mut buffers = HashMap::new();
        for (at, param) in params.iter().enumerate().filter(|(at, _)| described.buffers.contains(at) || *at == state_at)
        {
            let address = u64::from_le_bytes(param[..].try_into().unwrap_or_default());
            let start = if address < FIRST_ADDRESS { self.state } else { address };
            buffers.insert(at, Some(self.buffer_at(start)?).filter(|_| address != 0));
        }
        let object = |buffer: &Option<Arc<Owned>>| Arg::Buffer(buffer.as_ref().map_or(Object::NULL, |it| it.object));
        let arg = |(at, param)| buffers.get(&at).map_or(Arg::Bytes(param), object);
        let local = described.local_bytes.map(|bytes| Arg::Local((bytes as usize + grid.shared_bytes as usize).max(1)));
        let args: Vec<_> = params.iter().map(Vec::as_slice).enumerate().map(arg).chain(local).collect();
        // SAFETY: the caller vouches for the call.
        let time = unsafe { context.run(kernel, &args, grid.blocks, grid.threads) }?;
        Ok(Outcome { time, state: self.take_fault()? })
    }
}
