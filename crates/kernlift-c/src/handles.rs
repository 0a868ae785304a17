//! Opening devices and loading bundles.

use std::ffi::{CString, OsStr, c_char};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use kernlift::{Bundle, Device, Error, Module, Result};

use crate::pointers::{array, given, text};
use crate::status::{Status, status_of};

/// Where a call leaves a new handle.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<Box<T>>>;

pub struct NamedDevice {
    pub device: Device,
    name: CString,
}

pub fn make<T>(place: Out<T>, name: &str, new: impl FnOnce() -> Result<T>) -> Status {
    status_of(|| {
        given(place, name)?.write(Box::new(new()?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernlift_open(name: *const c_char, device: Out<NamedDevice>) -> Status {
    make(device, "device", || {
        // SAFETY: the caller vouches for it.
        let name = unsafe { text(name) };
        let device = name.map_or_else(Device::open_default, |name| Device::open(&name.to_string_lossy()))?;
        Ok(NamedDevice { name: CString::new(device.info().name.clone()).unwrap_or_default(), device })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn kernlift_device_name(device: Option<&NamedDevice>) -> *const c_char {
    device.map_or(c"", |device| &device.name).as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernlift_load(
    device: Option<&NamedDevice>,
    bundle: *const u8,
    bytes: usize,
    module: Out<Module>,
) -> Status {
    // SAFETY: the caller vouches for the bytes, and for their code.
    make(module, "module", || unsafe {
        given(device, "device")?.device.load(&Bundle::from_bytes(array(bundle, bytes, "bundle")?)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernlift_load_file(
    device: Option<&NamedDevice>,
    path: *const c_char,
    module: Out<Module>,
) -> Status {
    make(module, "module", || {
        // SAFETY: the caller vouches for it.
        let path = Path::new(OsStr::from_bytes(given(unsafe { text(path) }, "path")?.to_bytes()));
        let unreadable = |cause| Error::Load(format!("cannot read {}: {cause}", path.display()));
        let bundle = Bundle::from_file(path).map_err(unreadable)?;
        // SAFETY: the caller vouches for the code.
        unsafe { given(device, "device")?.device.load(&bundle) }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn kernlift_free_device(_: Option<Box<NamedDevice>>) {}

#[unsafe(no_mangle)]
pub extern "C" fn kernlift_free_module(_: Option<Box<Module>>) {}
