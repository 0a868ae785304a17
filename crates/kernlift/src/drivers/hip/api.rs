//! The part of HIP's runtime that kernlift uses, as `hip_runtime_api.h` declares it, loaded at run time.

use std::env;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::OnceLock;

use libloading::Library;

use crate::drivers::foreign::function_table;
use crate::{Error, Result};

/// Those of HIP 7 and 6. Older ones have other [`Properties`].
const LIBRARIES: [&str; 2] = ["libamdhip64.so.7", "libamdhip64.so.6"];

/// A `hipStream_t`, `hipEvent_t`, `hipModule_t` or `hipFunction_t`. Each is a pointer that any thread may use.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Handle(usize);

/// A `hipError_t`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
#[must_use]
pub struct Status(c_uint);

impl Status {
    pub const SUCCESS: Self = Self(0);
    pub const OUT_OF_MEMORY: Self = Self(2);
    pub const NO_DEVICE: Self = Self(100);
    pub const NOT_FOUND: Self = Self(500);

    /// An illegal address, a time-out, an assertion, or another exception in a kernel.
    pub fn is_crash(self) -> bool {
        matches!(self.0, 700 | 702 | 710 | 719)
    }
}

pub const FUNCTION_MAX_THREADS_PER_BLOCK: c_uint = 0;
pub const FUNCTION_LOCAL_SIZE_BYTES: c_uint = 3;
pub const FUNCTION_MAX_DYNAMIC_SHARED_SIZE_BYTES: c_uint = 8;
pub const LIMIT_STACK_SIZE: c_uint = 0;

/// `hipDeviceProp_tR0600`. No other call tells the processor.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Properties {
    pub name: [u8; 256],
    _identifiers: [u8; 32],
    pub total_memory: usize,
    _limits: [u8; 864],
    /// Such as `gfx90a:sramecc+:xnack-`.
    pub architecture: [u8; 256],
    _rest: [u8; 56],
}

// A device's address is a pointer, and so passed as a `u64` is.
function_table! {
    hipGetErrorName(Status) -> *const c_char;
    hipGetErrorString(Status) -> *const c_char;
    hipGetLastError() -> Status;
    hipGetDeviceCount(*mut c_int) -> Status;
    hipGetDevicePropertiesR0600(*mut Properties, c_int) -> Status;
    hipGetDevice(*mut c_int) -> Status;
    hipSetDevice(c_int) -> Status;
    hipDeviceGetLimit(*mut usize, c_uint) -> Status;
    hipDeviceSetLimit(c_uint, usize) -> Status;
    hipMalloc(*mut u64, usize) -> Status;
    hipFree(u64) -> Status;
    hipMemcpyHtoDAsync(u64, *const u8, usize, Handle) -> Status;
    hipMemcpyDtoHAsync(*mut u8, u64, usize, Handle) -> Status;
    hipMemcpyDtoDAsync(u64, u64, usize, Handle) -> Status;
    hipMemsetD8Async(u64, u8, usize, Handle) -> Status;
    hipStreamCreate(*mut Handle) -> Status;
    hipStreamSynchronize(Handle) -> Status;
    hipStreamDestroy(Handle) -> Status;
    hipEventCreate(*mut Handle) -> Status;
    hipEventRecord(Handle, Handle) -> Status;
    hipEventElapsedTime(*mut f32, Handle, Handle) -> Status;
    hipEventDestroy(Handle) -> Status;
    hipModuleLoadData(*mut Handle, *const u8) -> Status;
    hipModuleUnload(Handle) -> Status;
    hipModuleGetFunction(*mut Handle, Handle, *const c_char) -> Status;
    hipModuleGetGlobal(*mut u64, *mut usize, Handle, *const c_char) -> Status;
    hipFuncGetAttribute(*mut c_int, c_uint, Handle) -> Status;
    hipModuleLaunchKernel(
        Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *mut c_void, *mut *mut c_void
    ) -> Status;
}

impl Api {
    /// The runtime starts on its first call. It is never unloaded, as it runs threads of its own.
    pub fn get() -> Result<&'static Self> {
        static API: OnceLock<std::result::Result<Api, String>> = OnceLock::new();
        API.get_or_init(Self::load).as_ref().map_err(|problem| Error::Unavailable(problem.clone()))
    }

    fn load() -> std::result::Result<Self, String> {
        // ROCm's packages do not always tell the loader of their folder.
        let rocm = env::var_os("ROCM_PATH").map_or("/opt/rocm".into(), PathBuf::from).join("lib");
        let mut failures = String::new();
        for path in [PathBuf::new(), rocm].iter().flat_map(|folder| LIBRARIES.map(|name| folder.join(name))) {
            // SAFETY: a library of this name is HIP's runtime, which is sound to load.
            match unsafe { Library::new(path).map(|library| Api::look_up(&ManuallyDrop::new(library))) } {
                Ok(api) => return api.map_err(|error| format!("HIP's runtime is incomplete: {error}")),
                Err(error) => failures += &format!("\n  {error}"),
            }
        }
        Err(format!("no runtime of HIP 6 or 7 is installed:{failures}"))
    }

    /// The runtime's own words, and the name to search for.
    pub fn describe(&self, status: Status) -> String {
        // SAFETY: both give a static C string, for an unknown error too.
        let [text, name] =
            [self.hipGetErrorString, self.hipGetErrorName].map(|get| unsafe { CStr::from_ptr(get(status)) });
        format!("{} ({})", text.to_string_lossy(), name.to_string_lossy())
    }
}
