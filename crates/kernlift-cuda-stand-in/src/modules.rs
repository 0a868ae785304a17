//! Loading PTX and launching its entries.

use kernlift_ptx_sim::{Entry, Launch, Module};

use crate::context::Context;
use crate::driver::{self, Handle};
use crate::status::{Result, Status, require};

const DEFAULT_SHARED_BYTES: u32 = 48 << 10;
/// What sm_75 allows a kernel that asks, which is the least of any GPU.
const MAX_SHARED_BYTES: u32 = 64 << 10;

pub struct Function {
    module: Handle,
    pub entry: Entry,
    pub dynamic_shared_bytes: u32,
}

pub fn max_block_threads() -> u32 {
    driver::setting("BLOCK_THREADS", 1024)
}

impl Context {
    /// An error comes with the compiler's log.
    pub fn load(&mut self, ptx: &str) -> std::result::Result<Handle, (Status, String)> {
        // CUDA 11.0 came with PTX 7.0, and the two have counted up nearly in step since.
        let newest = ((driver::version() / 1000).saturating_sub(4), driver::version() % 1000 / 10);
        let version = directive(ptx, ".version").and_then(|version| version.split_once('.'));
        if version.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok())) > Some(newest) {
            return Err((Status::UnsupportedPtxVersion, format!("the newest .version is {}.{}", newest.0, newest.1)));
        }
        let target =
            directive(ptx, ".target").and_then(|target| target.trim_matches(|c: char| !c.is_numeric()).parse().ok());
        if target > Some(self.capability) {
            return Err((Status::InvalidPtx, format!("the .target is above sm_{}", self.capability)));
        }
        let module = self.simulator.load(ptx).map_err(|error| (Status::InvalidPtx, error.to_string()))?;
        let handle = driver::new_handle();
        self.modules.insert(handle, module);
        Ok(handle)
    }

    pub fn unload(&mut self, module: Handle) -> Result {
        self.functions.retain(|_, function| function.module != module);
        self.simulator.unload(self.modules.remove(&module).ok_or(Status::InvalidHandle)?);
        Ok(())
    }

    pub fn module(&self, module: Handle) -> Result<&Module> {
        self.modules.get(&module).ok_or(Status::InvalidHandle)
    }

    pub fn find_function(&mut self, module: Handle, name: &str) -> Result<Handle> {
        let entry = self.module(module)?.entry(name).ok_or(Status::NotFound)?.clone();
        let known = self.functions.iter().find(|(_, function)| function.module == module && function.entry == entry);
        let handle = known.map_or_else(driver::new_handle, |(handle, _)| *handle);
        self.functions.entry(handle).or_insert(Function { module, entry, dynamic_shared_bytes: DEFAULT_SHARED_BYTES });
        Ok(handle)
    }

    pub fn function(&mut self, function: Handle) -> Result<&mut Function> {
        self.functions.get_mut(&function).ok_or(Status::InvalidHandle)
    }

    pub fn allow_shared_bytes(&mut self, function: Handle, bytes: u32) -> Result {
        require(bytes <= MAX_SHARED_BYTES, Status::InvalidValue)?;
        self.function(function).map(|function| function.dynamic_shared_bytes = bytes)
    }

    pub fn launch(&mut self, function: Handle, launch: Launch, stream: Handle, parameters: Vec<u8>) -> Result {
        let &mut Function { module, ref entry, dynamic_shared_bytes } = self.function(function)?;
        let name = entry.name.clone();
        let within = |sizes: [u32; 3], limits: [u32; 3]| (0..3).all(|axis| (1..=limits[axis]).contains(&sizes[axis]));
        let fits = within(launch.grid, [i32::MAX as u32, 65535, 65535]) && within(launch.block, [1024, 1024, 64]);
        require(fits && launch.shared_bytes <= dynamic_shared_bytes, Status::InvalidValue)?;
        let threads = launch.block.iter().product::<u32>();
        require(threads <= 1024, Status::InvalidValue)?;
        require(threads <= max_block_threads(), Status::LaunchOutOfResources)?;
        let module = self.module(module)?.clone();
        self.enqueue(stream, Box::new(move |context| context.simulator.launch(&module, &name, launch, &parameters)))
    }
}

/// The first word after a directive at the start of a line.
fn directive<'a>(ptx: &'a str, name: &str) -> Option<&'a str> {
    ptx.lines().find_map(|line| line.trim_start().strip_prefix(name))?.split_whitespace().next()
}
