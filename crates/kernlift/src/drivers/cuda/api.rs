//! The part of CUDA's driver API that kernlift uses, as `cuda.h` declares it, loaded at run time.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::OnceLock;

use libloading::Library;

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

macro_rules! functions {
    ($(fn $name:ident($($param:ident: $type:ty),*);)*) => {
        #[allow(non_snake_case)]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($param: $type),*) -> Status,)*
            /// As 1000 times the major version plus 10 times the minor.
            pub version: c_int,
        }

        impl Api {
            fn resolve(library: &Library, version: c_int) -> std::result::Result<Self, libloading::Error> {
                // SAFETY: each type is that of the function's declaration in `cuda.h`.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name).as_bytes())?,)* version }) }
            }
        }
    };
}

// The names are those that the macros of `cuda.h` select. The exception is `cuEventElapsedTime`, whose `_v2` only
// drivers from CUDA 12.8 on have.
functions! {
    fn cuInit(flags: c_uint);
    fn cuGetErrorName(error: Status, name: *mut *const c_char);
    fn cuGetErrorString(error: Status, text: *mut *const c_char);
    fn cuDeviceGetCount(count: *mut c_int);
    fn cuDeviceGet(device: *mut c_int, ordinal: c_int);
    fn cuDeviceGetName(name: *mut c_char, length: c_int, device: c_int);
    fn cuDeviceGetAttribute(value: *mut c_int, attribute: c_uint, device: c_int);
    fn cuDeviceTotalMem_v2(bytes: *mut usize, device: c_int);
    fn cuDevicePrimaryCtxRetain(context: *mut Handle, device: c_int);
    fn cuDevicePrimaryCtxRelease_v2(device: c_int);
    fn cuCtxPushCurrent_v2(context: Handle);
    fn cuCtxPopCurrent_v2(context: *mut Handle);
    fn cuCtxGetLimit(value: *mut usize, limit: c_uint);
    fn cuCtxSetLimit(limit: c_uint, value: usize);
    fn cuMemAlloc_v2(address: *mut u64, bytes: usize);
    fn cuMemFree_v2(address: u64);
    fn cuMemcpyHtoDAsync_v2(to: u64, from: *const c_void, bytes: usize, stream: Handle);
    fn cuMemcpyDtoHAsync_v2(to: *mut c_void, from: u64, bytes: usize, stream: Handle);
    fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, bytes: usize, stream: Handle);
    fn cuMemsetD8Async(address: u64, value: u8, count: usize, stream: Handle);
    fn cuStreamCreate(stream: *mut Handle, flags: c_uint);
    fn cuStreamSynchronize(stream: Handle);
    fn cuStreamDestroy_v2(stream: Handle);
    fn cuEventCreate(event: *mut Handle, flags: c_uint);
    fn cuEventRecord(event: Handle, stream: Handle);
    fn cuEventElapsedTime(milliseconds: *mut f32, start: Handle, end: Handle);
    fn cuEventDestroy_v2(event: Handle);
    fn cuModuleLoadDataEx(
        module: *mut Handle, image: *const c_void, count: c_uint, options: *mut c_uint, values: *mut *mut c_void
    );
    fn cuModuleUnload(module: Handle);
    fn cuModuleGetFunction(function: *mut Handle, module: Handle, name: *const c_char);
    fn cuModuleGetGlobal_v2(address: *mut u64, bytes: *mut usize, module: Handle, name: *const c_char);
    fn cuFuncGetAttribute(value: *mut c_int, attribute: c_uint, function: Handle);
    fn cuFuncSetAttribute(function: Handle, attribute: c_uint, value: c_int);
    fn cuLaunchKernel(
        function: Handle, grid_x: c_uint, grid_y: c_uint, grid_z: c_uint, block_x: c_uint, block_y: c_uint,
        block_z: c_uint, shared_bytes: c_uint, stream: Handle, params: *mut *mut c_void, extra: *mut *mut c_void
    );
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
        Self::resolve(&library, version).map_err(|error| format!("the NVIDIA driver is incomplete: {error}"))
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
