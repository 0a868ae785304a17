//! The process's GPUs, and each thread's stack of current contexts.

use std::cell::RefCell;
use std::env;
use std::ffi::c_int;
use std::str::FromStr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::context::Context;
use crate::status::{Result, Status, require};

/// Any of the API's opaque pointers.
pub type Handle = usize;

/// Empty until `cuInit`.
static GPUS: Mutex<Vec<Gpu>> = Mutex::new(Vec::new());

thread_local! {
    static CURRENT: RefCell<Vec<Handle>> = const { RefCell::new(Vec::new()) };
}

pub struct Gpu {
    pub capability: u32,
    handle: Handle,
    references: usize,
    /// Present while it is retained.
    context: Option<Context>,
}

/// Never reused, so that a stale handle is always caught.
pub fn new_handle() -> Handle {
    static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
    NEXT.fetch_add(0x10, Ordering::Relaxed)
}

pub fn setting<T: FromStr>(name: &str, default: T) -> T {
    let Ok(text) = env::var(format!("KERNLIFT_STAND_IN_{name}")) else { return default };
    text.parse().unwrap_or_else(|_| panic!("KERNLIFT_STAND_IN_{name} cannot be `{text}`"))
}

pub fn version() -> u32 {
    setting("VERSION", 13000)
}

pub fn memory_bytes() -> usize {
    setting("MEMORY", 8 << 30)
}

pub fn initialise() -> Result {
    let mut gpus = GPUS.lock().unwrap();
    if gpus.is_empty() {
        for capability in setting("GPUS", String::from("90")).split_terminator(',') {
            let capability = capability.parse().expect("KERNLIFT_STAND_IN_GPUS lists numbers");
            gpus.push(Gpu { capability, handle: new_handle(), references: 0, context: None });
        }
    }
    require(!gpus.is_empty(), Status::NoDevice)
}

pub fn with_gpus<T>(work: impl FnOnce(&mut [Gpu]) -> Result<T>) -> Result<T> {
    let mut gpus = GPUS.lock().unwrap();
    require(!gpus.is_empty(), Status::NotInitialized)?;
    work(&mut gpus)
}

pub fn with_gpu<T>(device: c_int, work: impl FnOnce(&mut Gpu) -> Result<T>) -> Result<T> {
    with_gpus(|gpus| work(gpus.get_mut(device as usize).ok_or(Status::InvalidDevice)?))
}

pub fn with_context<T>(work: impl FnOnce(&mut Context) -> Result<T>) -> Result<T> {
    with_gpus(|gpus| {
        let context = find(gpus, current())?;
        context.crash.map_or_else(|| work(context), Err)
    })
}

fn find(gpus: &mut [Gpu], handle: Handle) -> Result<&mut Context> {
    gpus.iter_mut().find(|gpu| gpu.handle == handle).and_then(|gpu| gpu.context.as_mut()).ok_or(Status::InvalidContext)
}

/// 0 when there is none.
pub fn current() -> Handle {
    CURRENT.with_borrow(|stack| stack.last().copied().unwrap_or(0))
}

pub fn push(handle: Handle) -> Result {
    with_gpus(|gpus| find(gpus, handle).map(|_| CURRENT.with_borrow_mut(|stack| stack.push(handle))))
}

pub fn pop() -> Result<Handle> {
    with_gpus(|_| CURRENT.with_borrow_mut(Vec::pop).ok_or(Status::InvalidContext))
}

impl Gpu {
    pub fn retain(&mut self) -> Handle {
        self.references += 1;
        self.context.get_or_insert_with(|| Context::new(self.capability));
        self.handle
    }

    pub fn release(&mut self) -> Result {
        self.references = self.references.checked_sub(1).ok_or(Status::InvalidContext)?;
        self.context.take_if(|_| self.references == 0);
        Ok(())
    }

    pub fn live_objects(&self) -> usize {
        self.references + self.context.as_ref().map_or(0, Context::live_objects)
    }
}
