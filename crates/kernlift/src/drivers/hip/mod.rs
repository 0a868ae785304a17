//! The `hip` device, over the runtime of AMD's HIP.

mod api;
mod code;
mod gpu;

use std::ptr;
use std::sync::Arc;

use kernlift_bundle::Target;

use super::{Driver, LoadedCode};
use crate::{DeviceInfo, Result};
use api::{Api, Handle, Status};
use gpu::{Gpu, Object};

pub const NAME: &str = "hip";

/// Empty where there is no usable runtime.
pub fn list() -> Vec<DeviceInfo> {
    let ordinals = 0..Api::get().and_then(gpu::count).unwrap_or(0);
    ordinals.filter_map(|ordinal| Gpu::find(ordinal).ok()).map(|gpu| gpu.info).collect()
}

pub struct Hip {
    gpu: Gpu,
    stream: Object,
}

impl Hip {
    pub fn open(ordinal: u32) -> Result<Self> {
        let gpu = Gpu::find(ordinal)?;
        // SAFETY: the two calls make and destroy a stream.
        let stream = unsafe { gpu.own("a stream", |out| (gpu.api.hipStreamCreate)(out), gpu.api.hipStreamDestroy) }?;
        Ok(Self { gpu, stream })
    }

    /// Puts work on the stream, and waits for it.
    fn complete(&self, subject: &str, enqueue: impl FnOnce(&Api, Handle) -> Status) -> Result<()> {
        self.gpu.call(subject, |api| {
            let queued = enqueue(api, self.stream.handle);
            // SAFETY: the stream lives as long as `self`. What did get onto it must end, whatever else failed.
            let ended = unsafe { (api.hipStreamSynchronize)(self.stream.handle) };
            if queued == Status::SUCCESS { ended } else { queued }
        })
    }
}

impl Driver for Hip {
    fn info(&self) -> &DeviceInfo {
        &self.gpu.info
    }

    /// An address inside the one `Api`, which no other kind of device has.
    fn address_space(&self) -> usize {
        ptr::from_ref(self.gpu.api).addr() + self.gpu.ordinal as usize
    }

    fn runs(&self, target: Target) -> bool {
        target.runs_on(self.gpu.info.target)
    }

    fn allocate(&self, bytes: usize) -> Result<u64> {
        let mut address = 0;
        // SAFETY: the pointer is to a local.
        self.gpu.call(&format!("{bytes} bytes"), |api| unsafe { (api.hipMalloc)(&mut address, bytes) })?;
        Ok(address)
    }

    unsafe fn free(&self, address: u64, _bytes: usize) {
        // SAFETY: `allocate` gave it.
        let _ = self.gpu.call("freeing", |api| unsafe { (api.hipFree)(address) });
    }

    unsafe fn read(&self, from: u64, to: &mut [u8]) -> Result<()> {
        // SAFETY: the caller vouches for the range, and `complete` outlasts the copy.
        self.complete("a copy", |api, stream| unsafe {
            (api.hipMemcpyDtoHAsync)(to.as_mut_ptr(), from, to.len(), stream)
        })
    }

    unsafe fn write(&self, to: u64, from: &[u8]) -> Result<()> {
        // SAFETY: as in `read`.
        self.complete("a copy", |api, stream| unsafe {
            (api.hipMemcpyHtoDAsync)(to, from.as_ptr(), from.len(), stream)
        })
    }

    unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for both ranges.
        self.complete("a copy", |api, stream| unsafe { (api.hipMemcpyDtoDAsync)(to, from, bytes, stream) })
    }

    unsafe fn zero(&self, address: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        self.complete("a fill", |api, stream| unsafe { (api.hipMemsetD8Async)(address, 0, bytes, stream) })
    }

    unsafe fn load(self: Arc<Self>, code: &[u8]) -> Result<Box<dyn LoadedCode>> {
        // SAFETY: the caller's promise is the same.
        Ok(Box::new(unsafe { code::Code::load(self, code) }?))
    }
}
