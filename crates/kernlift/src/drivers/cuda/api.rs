//! The part of CUDA's driver API that kernlift uses, as `cuda.h` declares it, loaded at run time.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::OnceLock;

use libloading::Library;

use crate::drivers::foreign::function_table;
use crate::{Error, Result};

/// CUDA 11.0 is the first with every function below.
const OLDEST_DRIVER: c_int = 11000;

/// A `CUcontext`, `CUstream`, `CUevent`, `CUmodule` or `CUfunction`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Handle(pub *mut c_void);

// SAFETY: the driver API is thread-safe, and its handles may be used from any thread.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Handle {
    pub const NULL: Self = Self(ptr::null_mut());
}

/// A `CUresult`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
#[must_use]
pub struct Status(c_uint);

impl Status {
    pub const SUCCESS: Self = Self(0);
    pub const INVALID_VALUE: Self = Self(1);
    pub const OUT_OF_MEMORY: Self = Self(2);
    pub const STUB_LIBRARY: Self = Self(34);
    pub const NO_DEVICE: Self = Self(100);
    pub const UNSUPPORTED_PTX_VERSION: Self = Self(222);
    pub const NOT_FOUND: Self = Self(500);
    pub const LAUNCH_OUT_OF_RESOURCES: Self = Self(701);

    /// Whether a kernel died, which makes every later call in the process fail in the same way.
    pub fn is_crash(self) -> bool {
        matches!(self.0, 700 | 702 | 710 | 714..=719)
    }
}

pub const DEVICE_COMPUTE_CAPABILITY_MAJOR: c_uint = 75;
pub const DEVICE_COMPUTE_CAPABILITY_MINOR: c_uint = 76;
pub const FUNCTION_MAX_THREADS_PER_BLOCK: c_uint = 0;
pub const FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES: c_uint = 8;
pub const JIT_ERROR_LOG_BUFFER: c_uint = 5;
pub const JIT_ERROR_LOG_BUFFER_SIZE_BYTES: c_uint = 6;
pub const LIMIT_STACK_SIZE: c_uint = 0;

// The names are those that the macros of `cuda.h` select. The exception is `cuEventElapsedTime`, whose `_v2` only
// drivers from CUDA 12.8 on have.
function_table! {
    cuDriverGetVersion(*mut c_int) -> Status;
    cuInit(c_uint) -> Status;
    cuGetErrorName(Status, *mut *const c_char) -> Status;
    cuGetErrorString(Status, *mut *const c_char) -> Status;
    cuDeviceGetCount(*mut c_int) -> Status;
    cuDeviceGet(*mut c_int, c_int) -> Status;
    cuDeviceGetName(*mut c_char, c_int, c_int) -> Status;
    cuDeviceGetAttribute(*mut c_int, c_uint, c_int) -> Status;
    cuDeviceTotalMem_v2(*mut usize, c_int) -> Status;
    cuDevicePrimaryCtxRetain(*mut Handle, c_int) -> Status;
    cuDevicePrimaryCtxRelease_v2(c_int) -> Status;
    cuCtxPushCurrent_v2(Handle) -> Status;
    cuCtxPopCurrent_v2(*mut Handle) -> Status;
    cuCtxGetLimit(*mut usize, c_uint) -> Status;
    cuCtxSetLimit(c_uint, usize) -> Status;
    cuMemAlloc_v2(*mut u64, usize) -> Status;
    cuMemFree_v2(u64) -> Status;
    cuMemcpyHtoDAsync_v2(u64, *const c_void, usize, Handle) -> Status;
    cuMemcpyDtoHAsync_v2(*mut c_void, u64, usize, Handle) -> Status;
    cuMemcpyDtoDAsync_v2(u64, u64, usize, Handle) -> Status;
    cuMemsetD8Async(u64, u8, usize, Handle) -> Status;
    cuStreamCreate(*mut Handle, c_uint) -> Status;
    cuStreamSynchronize(Handle) -> Status;
    cuStreamDestroy_v2(Handle) -> Status;
    cuEventCreate(*mut Handle, c_uint) -> Status;
    cuEventRecord(Handle, Handle) -> Status;
    cuEventElapsedTime(*mut f32, Handle, Handle) -> Status;
    cuEventDestroy_v2(Handle) -> Status;
    cuModuleLoadDataEx(*mut Handle, *const c_void, c_uint, *mut c_uint, *mut *mut c_void) -> Status;
    cuModuleUnload(Handle) -> Status;
    cuModuleGetFunction(*mut Handle, Handle, *const c_char) -> Status;
    cuModuleGetGlobal_v2(*mut u64, *mut usize, Handle, *const c_char) -> Status;
    cuFuncGetAttribute(*mut c_int, c_uint, Handle) -> Status;
    cuFuncSetAttribute(Handle, c_uint, c_int) -> Status;
    cuLaunchKernel(
        Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *mut c_void, *mut *mut c_void
    ) -> Status;
}

impl Api {
    /// The initialised driver. It is never unloaded, as it runs threads of its own.
    pub fn get() -> Result<&'static Self> {
        static API: OnceLock<std::result::Result<Api, String>> = OnceLock::new();
        API.get_or_init(|| Self::load()?.initialised()).as_ref().map_err(|problem| Error::Unavailable(problem.clone()))
    }

    fn load() -> std::result::Result<Self, String> {
        let missing = |error| format!("no NVIDIA driver is installed: {error}");
        let mut version = 0;
        // SAFETY: the driver is sound to load, and this function, which every version has, needs no `cuInit`.
        let library = unsafe {
            let library = ManuallyDrop::new(Library::new("libcuda.so.1").map_err(missing)?);
            let get_version = library.get::<unsafe extern "C" fn(*mut c_int) -> Status>(b"cuDriverGetVersion");
            if get_version.map_err(missing)?(&mut version) == Status::STUB_LIBRARY {
                return Err("no NVIDIA driver is in use: libcuda.so.1 is the CUDA toolkit's stub".into());
            }
            library
        };
        if version < OLDEST_DRIVER {
            let (found, needed) = (version_name(version), version_name(OLDEST_DRIVER));
            return Err(format!("the NVIDIA driver is too old: it supports {found}, and kernlift needs {needed}"));
        }
        // SAFETY: each type is that of the function's declaration in `cuda.h`.
        unsafe { Self::look_up(&library) }.map_err(|error| format!("the NVIDIA driver is incomplete: {error}"))
    }

    /// As 1000 times the major version plus 10 times the minor.
    pub fn version(&self) -> c_int {
        let mut version = 0;
        // SAFETY: it writes one number, and fails only for a null pointer.
        let _ = unsafe { (self.cuDriverGetVersion)(&mut version) };
        version
    }

    fn initialised(self) -> std::result::Result<Self, String> {
        // SAFETY: it takes no pointer.
        match unsafe { (self.cuInit)(0) } {
            Status::SUCCESS => Ok(self),
            Status::NO_DEVICE => Err("the NVIDIA driver finds no GPU".into()),
            status => Err(format!("the NVIDIA driver cannot start: {}", self.describe(status))),
        }
    }

    /// The driver's own words, and the name to search for.
    pub fn describe(&self, status: Status) -> String {
        let [text, name] = [self.cuGetErrorString, self.cuGetErrorName].map(|get| {
            let mut text = ptr::null();
            // SAFETY: on success, the driver leaves a pointer to a static C string.
            unsafe { (get(status, &mut text) == Status::SUCCESS).then(|| CStr::from_ptr(text).to_string_lossy()) }
        });
        text.zip(name).map_or_else(|| format!("error {}", status.0), |(text, name)| format!("{text} ({name})"))
    }
}

pub fn version_name(version: c_int) -> String {
    format!("CUDA {}.{}", version / 1000, version % 1000 / 10)
}
