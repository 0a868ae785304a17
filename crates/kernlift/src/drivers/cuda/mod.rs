//! The `cuda` device, over NVIDIA's driver API.

mod api;
mod code;
mod context;

use std::ffi::c_void;
use std::sync::Arc;

use kernlift_bundle::Target;

use super::{Driver, LoadedCode};
use crate::{DeviceInfo, Result};
use api::{Api, Handle, Status};
use context::{Context, Owned};

/// `CU_STREAM_DEFAULT`: the stream waits for work that other libraries put on the default stream.
const STREAM_FLAGS: u32 = 0;

pub const NAME: &str = "cuda";

/// Empty where there is no usable driver.
pub fn list() -> Vec<DeviceInfo> {
    let Ok(api) = Api::get() else { return Vec::new() };
    let ordinals = 0..context::count(api).unwrap_or(0);
    ordinals.filter_map(|ordinal| context::describe(api, ordinal).ok()).map(|(_, info)| info).collect()
}

pub struct Gpu {
    context: Arc<Context>,
    stream: Handle,
    /// Absent when the stream is another library's.
    _owned_stream: Option<Owned>,
}

impl Gpu {
    pub fn open(ordinal: u32) -> Result<Self> {
        let context = Arc::new(Context::retain(ordinal)?);
        let api = context.api;
        // SAFETY: the two calls make and destroy a stream.
        let stream = unsafe {
            let create = |stream: &mut _| context.check((api.cuStreamCreate)(stream, STREAM_FLAGS), "a stream");
            Owned::new(&context, create, api.cuStreamDestroy_v2)
        }?;
        Ok(Self { context, stream: stream.handle, _owned_stream: Some(stream) })
    }

    /// Puts a copy on the stream, behind whatever its owner has put there, and waits for it.
    fn transfer(&self, enqueue: impl FnOnce(&Api) -> Status) -> Result<()> {
        self.context.enter(|api| {
            self.context.check(enqueue(api), "a copy")?;
            // SAFETY: the stream lives as long as `self`.
            self.context.check(unsafe { (api.cuStreamSynchronize)(self.stream) }, "a copy")
        })
    }
}

impl Driver for Gpu {
    fn info(&self) -> &DeviceInfo {
        &self.context.info
    }

    fn address_space(&self) -> usize {
        self.context.handle.0.addr()
    }

    fn runs(&self, target: Target) -> bool {
        target.runs_on(self.info().target)
    }

    fn allocate(&self, bytes: usize) -> Result<u64> {
        let mut address = 0;
        // SAFETY: the pointer is to a local.
        let status = self.context.enter(|api| Ok(unsafe { (api.cuMemAlloc_v2)(&mut address, bytes) }))?;
        self.context.check(status, &format!("{bytes} bytes")).map(|()| address)
    }

    unsafe fn free(&self, address: u64, _bytes: usize) {
        // SAFETY: the address came from `allocate`.
        let _ = self.context.enter(|api| Ok(unsafe { (api.cuMemFree_v2)(address) }));
    }

    unsafe fn read(&self, address: u64, bytes: &mut [u8]) -> Result<()> {
        let (host, length) = (bytes.as_mut_ptr().cast(), bytes.len());
        // SAFETY: the caller vouches for the range, and `transfer` returns only once the copy has ended.
        self.transfer(|api| unsafe { (api.cuMemcpyDtoHAsync_v2)(host, address, length, self.stream) })
    }

    unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        // SAFETY: the caller vouches for the range, and the bytes stay until the copy has ended.
        unsafe { self.start_write(address, bytes) }.and_then(|()| self.finish())
    }

    unsafe fn start_write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        let (host, length) = (bytes.as_ptr().cast(), bytes.len());
        // SAFETY: the caller vouches for the range, and keeps the bytes.
        let enqueue = |api: &Api| Ok(unsafe { (api.cuMemcpyHtoDAsync_v2)(address, host, length, self.stream) });
        self.context.check(self.context.enter(enqueue)?, "a copy")
    }

    fn finish(&self) -> Result<()> {
        self.transfer(|_| Status::SUCCESS)
    }

    unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for both ranges.
        self.transfer(|api| unsafe { (api.cuMemcpyDtoDAsync_v2)(to, from, bytes, self.stream) })
    }

    unsafe fn zero(&self, address: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        self.transfer(|api| unsafe { (api.cuMemsetD8Async)(address, 0, bytes, self.stream) })
    }

    unsafe fn load(self: Arc<Self>, code: &[u8]) -> Result<Box<dyn LoadedCode>> {
        Ok(Box::new(code::Code::load(self, code)?))
    }

    fn on_cuda_stream(&self, stream: *mut c_void) -> Option<Arc<dyn Driver>> {
        Some(Arc::new(Self { context: Arc::clone(&self.context), stream: Handle(stream), _owned_stream: None }))
    }
}
