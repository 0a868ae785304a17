//! Loaded code, with the heap and the console that it uses.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use kernlift_bundle::Manifest;
use kernlift_bundle::abi::{self, CONSOLE_GLOBAL, HEAP_GLOBAL};

use crate::console::{Console, Printer};
use crate::drivers::{Call, LoadedCode, Outcome, lock};
use crate::heap::Heap;
use crate::{Device, Result};

pub(crate) enum Instance {
    /// It needs neither, so its launches may overlap.
    Plain(Box<dyn LoadedCode>),
    Served(Mutex<Served>),
}

pub(crate) struct Served {
    device: Device,
    bytes: Vec<u8>,
    heap_bytes: u64,
    /// `None` after the heap ran out. What failed items held is never freed, and globals may point to it, so the next
    /// launch starts from a fresh copy of the code.
    parts: Option<Parts>,
}

struct Parts {
    code: Box<dyn LoadedCode>,
    heap: Option<Heap>,
    console: Option<Console>,
}

impl Instance {
    /// # Safety
    /// `bytes` is sound to load.
    pub unsafe fn load(device: &Device, bytes: &[u8], heap_bytes: Option<u64>) -> Result<Self> {
        let heap_bytes = heap_bytes.unwrap_or(abi::Heap::DEFAULT_BYTES);
        // SAFETY: the caller's promise is the same.
        Ok(match unsafe { Parts::load(device, bytes, heap_bytes) }? {
            Parts { code, heap: None, console: None } => Self::Plain(code),
            parts => {
                let served = Served { device: device.clone(), bytes: bytes.to_vec(), heap_bytes, parts: Some(parts) };
                Self::Served(Mutex::new(served))
            }
        })
    }

    /// # Safety
    /// The code is sound to run with these parameters.
    pub unsafe fn launch(&self, call: &Call, manifest: &Manifest, printer: &Printer) -> Result<Duration> {
        // SAFETY: the caller's promise is the same.
        unsafe {
            match self {
                Self::Plain(code) => ending(code.launch(call)?, manifest),
                Self::Served(served) => lock(served).launch(call, manifest, printer),
            }
        }
    }
}

fn ending(Outcome { time, state }: Outcome, manifest: &Manifest) -> Result<Duration> {
    manifest.fault(&state).map_or(Ok(time), |fault| Err(fault.into()))
}

impl Served {
    unsafe fn launch(&mut self, call: &Call, manifest: &Manifest, printer: &Printer) -> Result<Duration> {
        let parts = match &mut self.parts {
            Some(parts) => parts,
            // SAFETY: these bytes were sound to load before.
            none => none.insert(unsafe { Parts::load(&self.device, &self.bytes, self.heap_bytes) }?),
        };
        // SAFETY: the caller vouches for the call.
        let mut result = unsafe { parts.code.launch(call) }.and_then(|outcome| ending(outcome, manifest));
        let printed = parts.console.as_mut().map_or(Ok(()), |console| console.drain(printer));
        if let (Err(error), Some(heap)) = (&mut result, &mut parts.heap)
            && heap.is_exhausted() == Ok(true)
        {
            if let crate::Error::Fault(fault) = error {
                fault.message += &format!("\n  = help: the heap has {} bytes; `--heap` sets that", heap.bytes());
            }
            self.parts = None;
        }
        result.and_then(|time| printed.map(|()| time))
    }
}

impl Parts {
    unsafe fn load(device: &Device, bytes: &[u8], heap_bytes: u64) -> Result<Self> {
        // SAFETY: the caller vouches for the code.
        let code = unsafe { Arc::clone(&device.driver).load(bytes) }?;
        // SAFETY: each global has eight bytes, and the code has not run yet.
        let point = |global: u64, address: u64| unsafe { device.driver.write(global, &address.to_le_bytes()) };
        let (mut heap, mut console) = (None, None);
        if let Some(global) = code.pointer_global(HEAP_GLOBAL)? {
            point(global, heap.insert(Heap::new(device, heap_bytes)?).address())?;
        }
        if let Some(global) = code.pointer_global(CONSOLE_GLOBAL)? {
            point(global, console.insert(Console::new(device, heap_bytes)?).address())?;
        }
        Ok(Self { code, heap, console })
    }
}
