//! Queues the launch of a closure that `cargo kernlift` compiled.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use kernlift_bundle::closures::{CHOICES_ENTRY, Line, Slot};

use super::embedded::Program;
use super::launch::Extent;
use super::snapshot::{Chooser, Snapshot};
use crate::drivers::{Shape, lock};
use crate::memory::Memory;
use crate::queue::{Job, Queue, Uses};
use crate::spares::Spares;
use crate::{Bundle, Device, Error, Fault, Module, Result, Scalar};

/// Captures up to this size go to the same memory in every launch, since allocating on a GPU is slow.
const SCRATCH_BYTES: usize = 256 << 10;

/// What a device and its clones share. Nothing that is queued refers to it, so it ends with the last of them.
#[derive(Default)]
pub struct Launcher {
    pub queue: Arc<Queue>,
    pub spares: Arc<Spares>,
    /// By the index of the bundle.
    loaded: Mutex<HashMap<usize, Arc<Loaded>>>,
}

struct Loaded {
    module: Module,
    /// What stands on this device for each function and vtable that the host may choose.
    choices: Vec<u64>,
    scratch: Mutex<Option<Memory>>,
}

impl Drop for Launcher {
    fn drop(&mut self) {
        if let Err(error) = self.queue.wait() {
            let _ = writeln!(io::stderr(), "warning: a launch failed, and nothing waited for its result: {error}");
        }
        self.queue.close();
    }
}

impl Device {
    /// # Safety
    /// `work` points to a closure of the type that has this key.
    pub(super) unsafe fn submit(
        &self,
        program: &'static Program,
        key: u64,
        extent: Extent,
        work: *const u8,
        mut uses: Uses,
    ) -> Result<()> {
        let launch = program.launch(key)?;
        let packed = &program.table.bundles[launch.bundle];
        let loaded = self.loaded(program, launch.bundle)?;
        let chooser = Chooser { program, slots: &packed.slots, values: &loaded.choices };
        // SAFETY: the shape is that of the closure's type.
        let snapshot = unsafe { Snapshot::take(work, &launch.captures, &chooser) }?;
        uses.read.extend(snapshot.buffers().cloned());
        self.check_owns(&uses)?;

        // Another opening of the same device has another queue, which neither waits for this one nor is waited for.
        let mut is_shared = false;
        for memory in uses.all().filter(|memory| !Arc::ptr_eq(&memory.queue, self.queue())) {
            memory.queue.drain();
            is_shared = true;
        }
        let captured_bytes = snapshot.len();
        let run = Box::new(move || {
            let result = loaded.run(launch.entry, extent, snapshot, program.table.stack_bytes);
            result.map_err(|error| at_present_line(error, &packed.moved))
        });
        self.queue().push(Job { uses, captured_bytes, run });
        if is_shared {
            self.queue().drain();
        }
        Ok(())
    }

    fn loaded(&self, program: &Program, index: usize) -> Result<Arc<Loaded>> {
        let mut all = lock(&self.launcher.loaded);
        if let Some(loaded) = all.get(&index) {
            return Ok(Arc::clone(loaded));
        }
        let slot = |slot: &Slot| if let Slot::At(item) = slot { item + 1 } else { 0 };
        let choices = program.table.bundles[index].slots.iter().map(slot).max().unwrap_or(0);
        // The module must not keep this device's queue alive.
        let mut launcher = Launcher::default();
        launcher.spares = Arc::clone(&self.launcher.spares);
        let device = Self { driver: Arc::clone(&self.driver), launcher: Arc::new(launcher) };
        let loaded = Loaded::new(device, program.bundle(index)?, choices)?;
        Ok(Arc::clone(all.entry(index).or_insert(Arc::new(loaded))))
    }
}

fn at_present_line(mut error: Error, moved: &[(Line, u32)]) -> Error {
    if let Error::Fault(Fault { location: Some(location), .. }) = &mut error
        && let Some((_, now)) = moved.iter().find(|(then, _)| *then == Line::new(&location.file, location.line))
    {
        location.line = *now;
    }
    error
}

impl Loaded {
    fn new(device: Device, bundle: &Bundle, choice_count: usize) -> Result<Self> {
        if !bundle.code.iter().any(|code| device.driver.runs(code.target)) {
            let (info, built) = (device.info(), bundle.code.iter().map(|code| code.target.to_string()));
            return Err(Error::Load(format!(
                "this program's closures cannot run on {}, since they were compiled for {}\n  = help: add \"{}\" to \
                 `targets` in `[package.metadata.kernlift]`",
                info.name,
                built.collect::<Vec<_>>().join(", "),
                info.target
            )));
        }
        // SAFETY: the bundle is this program's own code.
        let module = unsafe { device.load(bundle) }?;
        let mut choices = Vec::new();
        if choice_count > 0 {
            let values = device.zeroed::<u64>(choice_count)?;
            // SAFETY: each item writes its own word.
            unsafe { module.kernel(CHOICES_ENTRY)?.launch_map(choice_count as u64, &[(&values).into()]) }?;
            choices = values.to_vec()?;
        }
        Ok(Self { module, choices, scratch: Mutex::new(None) })
    }

    fn run(&self, entry: usize, extent: Extent, mut snapshot: Snapshot, stack_bytes: Option<u64>) -> Result<()> {
        let shape = match extent {
            _ if extent.count() == 0 => return Ok(()),
            Extent::Items(count) => Shape::Items { count: count as u64, index: Scalar::U64 },
            Extent::Blocks(grid) => Shape::Grid(grid),
        };
        let launch = |closure: u64| {
            // SAFETY: the entry is that of the closure, which is safe code, and the job holds its buffers.
            unsafe { self.module.launch_closure(entry, shape, closure, stack_bytes) }
        };
        let device = &self.module.0.device;
        if device.driver.is_host_memory() {
            return launch(snapshot.place_on_host());
        }
        let (mut scratch, mut large) = (lock(&self.scratch), None);
        let memory = match &mut *scratch {
            _ if snapshot.len() > SCRATCH_BYTES => large.insert(Memory::allocate(device, snapshot.len())?),
            Some(memory) => memory,
            none => none.insert(Memory::allocate(device, SCRATCH_BYTES)?),
        };
        snapshot.launch_in(memory, launch)
    }
}
