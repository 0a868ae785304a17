//! A GPU's primary context, and the objects that live in it.

use std::ffi::{CStr, c_int};
use std::sync::Arc;

use kernlift_bundle::Target;

use super::api::{self, Api, Handle, Status};
use crate::{DeviceInfo, Error, Result};

/// The context that the CUDA runtime, and so nearly every other library, uses too.
pub struct Context {
    pub api: &'static Api,
    pub info: DeviceInfo,
    pub handle: Handle,
    device: c_int,
}

impl Context {
    pub fn retain(ordinal: u32) -> Result<Self> {
        let api = Api::get()?;
        let count = count(api)?;
        if ordinal >= count {
            let plural = if count == 1 { "" } else { "s" };
            return Err(Error::Unavailable(format!(
                "there is no cuda:{ordinal}: the driver finds {count} GPU{plural}"
            )));
        }
        let (device, info) = describe(api, ordinal)?;
        let mut handle = Handle::NULL;
        // SAFETY: the pointer is to a local.
        check(api, &info, unsafe { (api.cuDevicePrimaryCtxRetain)(&mut handle, device) }, "its context")?;
        Ok(Self { api, info, handle, device })
    }

    /// Makes the context current for the length of `work`, then puts back whichever was.
    pub fn enter<T>(&self, work: impl FnOnce(&Api) -> Result<T>) -> Result<T> {
        // SAFETY: the context is retained.
        self.check(unsafe { (self.api.cuCtxPushCurrent_v2)(self.handle) }, "its context")?;
        let result = work(self.api);
        // SAFETY: the pointer is to a temporary. This can fail only if the push did.
        let _ = unsafe { (self.api.cuCtxPopCurrent_v2)(&mut { Handle::NULL }) };
        result
    }

    /// `subject` is what the call was to make or do, such as "a stream".
    pub fn check(&self, status: Status, subject: &str) -> Result<()> {
        check(self.api, &self.info, status, subject)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: it was retained once, and all that was made in it holds it until destroyed.
        let _ = unsafe { (self.api.cuDevicePrimaryCtxRelease_v2)(self.device) };
    }
}

fn check(api: &Api, info: &DeviceInfo, status: Status, subject: &str) -> Result<()> {
    let name = &info.name;
    match status {
        Status::SUCCESS => Ok(()),
        Status::OUT_OF_MEMORY => Err(info.out_of_memory(subject.into())),
        _ if status.is_crash() => Err(Error::Crash(format!(
            "a kernel crashed on {name}: {}. CUDA cannot be used again in this process; the device ptx-sim shows the line",
            api.describe(status)
        ))),
        _ => Err(Error::Driver(format!("{name} failed on {subject}: {}", api.describe(status)))),
    }
}

fn query(api: &Api, status: Status) -> Result<()> {
    match status {
        Status::SUCCESS => Ok(()),
        _ => Err(Error::Unavailable(format!("the NVIDIA driver cannot list its GPUs: {}", api.describe(status)))),
    }
}

pub fn count(api: &Api) -> Result<u32> {
    let mut count = 0;
    // SAFETY: the pointer is to a local.
    query(api, unsafe { (api.cuDeviceGetCount)(&mut count) })?;
    Ok(count.cast_unsigned())
}

/// The `CUdevice` and its description. This makes no context, which would take time and memory.
pub fn describe(api: &Api, ordinal: u32) -> Result<(c_int, DeviceInfo)> {
    let (mut device, mut major, mut minor, mut bytes, mut model) = (0, 0, 0, 0, [0u8; 256]);
    // SAFETY: the pointers are to locals, and the name's length is that of its array.
    unsafe {
        query(api, (api.cuDeviceGet)(&mut device, ordinal.cast_signed()))?;
        query(api, (api.cuDeviceGetName)(model.as_mut_ptr().cast(), model.len() as c_int, device))?;
        query(api, (api.cuDeviceGetAttribute)(&mut major, api::DEVICE_COMPUTE_CAPABILITY_MAJOR, device))?;
        query(api, (api.cuDeviceGetAttribute)(&mut minor, api::DEVICE_COMPUTE_CAPABILITY_MINOR, device))?;
        query(api, (api.cuDeviceTotalMem_v2)(&mut bytes, device))?;
    }
    let model = CStr::from_bytes_until_nul(&model).unwrap_or_default().to_string_lossy();
    let description = format!("{model}, {} MiB, driver for {}", bytes >> 20, api::version_name(api.version()));
    let target = Target::Nvidia((major * 10 + minor).cast_unsigned());
    Ok((device, DeviceInfo { name: format!("cuda:{ordinal}"), description, target }))
}

/// A stream, event or module, destroyed in its context when dropped.
pub struct Owned {
    pub handle: Handle,
    context: Arc<Context>,
    destroy: unsafe extern "C" fn(Handle) -> Status,
}

impl Owned {
    /// # Safety
    /// When `create` succeeds, it has stored a handle that `destroy` takes.
    pub unsafe fn new(
        context: &Arc<Context>,
        create: impl FnOnce(&mut Handle) -> Result<()>,
        destroy: unsafe extern "C" fn(Handle) -> Status,
    ) -> Result<Self> {
        let mut handle = Handle::NULL;
        context.enter(|_| create(&mut handle))?;
        Ok(Self { handle, context: Arc::clone(context), destroy })
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: `new`'s caller promised that the two belong together.
        let _ = self.context.enter(|_| Ok(unsafe { (self.destroy)(self.handle) }));
    }
}
