//! The `opencl` device, over any runtime that the ICD loader finds.

mod api;
mod cache;
mod code;
mod context;
mod hardware;
mod memory;
mod program;

use std::collections::BTreeMap;
use std::ptr::null;
use std::sync::{Arc, Mutex, Weak};

use kernlift_bundle::Target;

use super::{Driver, LoadedCode, lock};
use crate::{DeviceInfo, Error, Result};
use context::Context;
use memory::{Buffers, Place};

pub const NAME: &str = "opencl";

/// Empty where OpenCL is not installed.
pub fn list() -> Vec<DeviceInfo> {
    hardware::all().unwrap_or_default().iter().map(|hardware| hardware.info.clone()).collect()
}

pub struct OpenCl {
    buffers: Mutex<Buffers>,
    context: Context,
}

impl OpenCl {
    /// The openings of a device share one context, so that they can use each other's buffers.
    pub fn open(ordinal: u32) -> Result<Arc<Self>> {
        static OPEN: Mutex<BTreeMap<u32, Weak<OpenCl>>> = Mutex::new(BTreeMap::new());
        let mut open = lock(&OPEN);
        if let Some(driver) = open.get(&ordinal).and_then(Weak::upgrade) {
            return Ok(driver);
        }
        let hardware = hardware::numbered(ordinal as usize)?;
        hardware.check_addresses()?;
        let context = Context::new(hardware)?;
        let driver = Arc::new(Self { buffers: Mutex::new(Buffers::new(&context)?), context });
        open.insert(ordinal, Arc::downgrade(&driver));
        Ok(driver)
    }

    fn place(&self, address: u64) -> Result<Place> {
        let place = lock(&self.buffers).find(address);
        place.ok_or_else(|| Error::Usage(format!("{address:#x} is in no buffer of {}", self.info().name)))
    }
}

impl Driver for OpenCl {
    fn info(&self) -> &DeviceInfo {
        &self.context.hardware.info
    }

    fn address_space(&self) -> usize {
        self.context.context.object.0.addr()
    }

    fn runs(&self, target: Target) -> bool {
        target == Target::OpenCl
    }

    fn allocate(&self, bytes: usize) -> Result<u64> {
        lock(&self.buffers).allocate(&self.context, bytes)
    }

    unsafe fn free(&self, address: u64, _bytes: usize) {
        lock(&self.buffers).free(address);
    }

    unsafe fn read(&self, address: u64, bytes: &mut [u8]) -> Result<()> {
        let from = self.place(address)?;
        memory::read(&self.context, from.buffer.object, from.offset, bytes)
    }

    unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        let (Place { buffer, offset, .. }, write) =
            (self.place(address)?, self.context.hardware.api.clEnqueueWriteBuffer);
        // SAFETY: the call blocks, and OpenCL checks the range of the buffer.
        let enqueue = |queue, event| unsafe {
            write(queue, buffer.object, 1, offset, bytes.len(), bytes.as_ptr(), 0, null(), event)
        };
        self.context.complete("a copy", enqueue).map(drop)
    }

    unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        let (to, from, copy) = (self.place(to)?, self.place(from)?, self.context.hardware.api.clEnqueueCopyBuffer);
        // SAFETY: OpenCL checks both ranges.
        let enqueue = |queue, event| unsafe {
            copy(queue, from.buffer.object, to.buffer.object, from.offset, to.offset, bytes, 0, null(), event)
        };
        self.context.complete("a copy", enqueue).map(drop)
    }

    unsafe fn zero(&self, address: u64, bytes: usize) -> Result<()> {
        let (Place { buffer, offset, .. }, fill) =
            (self.place(address)?, self.context.hardware.api.clEnqueueFillBuffer);
        if self.context.hardware.is_older_than_1_2 {
            // SAFETY: the caller's promise is the same.
            return unsafe { self.write(address, &vec![0; bytes]) };
        }
        let (zeros, unit) = ([0; 128], 1 << (offset | bytes | 128).trailing_zeros());
        // SAFETY: the pattern has at least `unit` bytes, and OpenCL checks the range.
        let enqueue =
            |queue, event| unsafe { fill(queue, buffer.object, zeros.as_ptr(), unit, offset, bytes, 0, null(), event) };
        self.context.complete("a fill", enqueue).map(drop)
    }

    unsafe fn load(self: Arc<Self>, code: &[u8]) -> Result<Box<dyn LoadedCode>> {
        Ok(Box::new(code::Code::load(self, code)?))
    }
}
