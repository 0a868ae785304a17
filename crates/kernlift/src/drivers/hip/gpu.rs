//! One GPU, and the objects that live on it.

use std::ffi::{CStr, c_int};
use std::mem;

use kernlift_bundle::{Target, Wave};

use super::api::{Api, Handle, Properties, Status};
use crate::{DeviceInfo, Error, Result};

#[derive(Clone)]
pub struct Gpu {
    pub api: &'static Api,
    pub info: DeviceInfo,
    pub ordinal: c_int,
}

pub fn count(api: &Api) -> Result<u32> {
    let mut count = 0;
    // SAFETY: the pointer is to a local.
    match unsafe { (api.hipGetDeviceCount)(&mut count) } {
        Status::SUCCESS => Ok(count.cast_unsigned()),
        Status::NO_DEVICE => Ok(0),
        status => Err(Error::Unavailable(format!("HIP cannot list its GPUs: {}", api.describe(status)))),
    }
}

impl Gpu {
    pub fn find(ordinal: u32) -> Result<Self> {
        let (api, name) = (Api::get()?, format!("hip:{ordinal}"));
        let unavailable = |reason: String| Error::Unavailable(format!("there is no {name}: {reason}"));
        match count(api)? {
            1 if ordinal > 0 => return Err(unavailable("HIP finds 1 GPU".into())),
            count if ordinal >= count => return Err(unavailable(format!("HIP finds {count} GPUs"))),
            _ => {}
        }
        let ordinal = ordinal.cast_signed();
        // SAFETY: the properties are plain bytes, and the pointer is to a local.
        let (status, properties) = unsafe {
            let mut properties: Properties = mem::zeroed();
            ((api.hipGetDevicePropertiesR0600)(&mut properties, ordinal), properties)
        };
        if status != Status::SUCCESS {
            return Err(unavailable(api.describe(status)));
        }
        let [model, architecture] = [&properties.name, &properties.architecture]
            .map(|text| CStr::from_bytes_until_nul(text).unwrap_or_default().to_string_lossy());
        let digits = architecture.split(':').next().and_then(|processor| processor.strip_prefix("gfx"));
        let gfx = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let gfx = gfx.ok_or_else(|| unavailable(format!("its processor, `{architecture}`, is unknown")))?;
        let description = format!("{model}, {} MiB", properties.total_memory >> 20);
        let info = DeviceInfo { name, description, target: Target::Amd { gfx, wave: Wave::default_of(gfx) } };
        Ok(Self { api, info, ordinal })
    }

    /// Makes this the thread's device for the length of `work`, then puts back whichever was.
    pub fn enter<T>(&self, work: impl FnOnce(&Api) -> Result<T>) -> Result<T> {
        let mut before = 0;
        // SAFETY: the pointer is to a local.
        unsafe {
            self.check((self.api.hipGetDevice)(&mut before), "choosing it")?;
            self.check((self.api.hipSetDevice)(self.ordinal), "choosing it")?;
        }
        let result = work(self.api);
        // SAFETY: it takes no pointer.
        let _ = unsafe { (self.api.hipSetDevice)(before) };
        result
    }

    /// One call, on this device. `subject` is what it is to make or do, such as "a stream".
    pub fn call(&self, subject: &str, call: impl FnOnce(&Api) -> Status) -> Result<()> {
        self.enter(|api| self.check(call(api), subject))
    }

    pub fn check(&self, status: Status, subject: &str) -> Result<()> {
        if status == Status::SUCCESS {
            return Ok(());
        }
        // SAFETY: it takes no pointer. It clears the error, which another library would take for its own.
        let _ = unsafe { (self.api.hipGetLastError)() };
        let (name, cause) = (&self.info.name, self.api.describe(status));
        Err(match status {
            Status::OUT_OF_MEMORY => self.info.out_of_memory(subject.into()),
            _ if status.is_crash() => Error::Crash(format!(
                "a kernel crashed on {name}: {cause}. The GPU may be unusable in this process; the device ptx-sim shows the line"
            )),
            _ => Error::Driver(format!("{name} failed on {subject}: {cause}")),
        })
    }

    /// # Safety
    /// When `create` succeeds, it has stored a handle that `destroy` takes.
    pub unsafe fn own(
        &self,
        subject: &str,
        create: impl FnOnce(*mut Handle) -> Status,
        destroy: unsafe extern "C" fn(Handle) -> Status,
    ) -> Result<Object> {
        let mut handle = Handle::default();
        self.call(subject, |_| create(&mut handle)).map(|()| Object { handle, gpu: self.clone(), destroy })
    }
}

/// A stream, event or module.
pub struct Object {
    pub handle: Handle,
    gpu: Gpu,
    destroy: unsafe extern "C" fn(Handle) -> Status,
}

impl Drop for Object {
    fn drop(&mut self) {
        // SAFETY: the caller of `own` promised that the two belong together.
        let _ = self.gpu.call("cleaning up", |_| unsafe { (self.destroy)(self.handle) });
    }
}
