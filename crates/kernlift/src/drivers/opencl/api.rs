//! The part of OpenCL 1.2 that kernlift uses, as `CL/cl.h` declares it, loaded at run time.

use std::ffi::{c_char, c_void};
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::OnceLock;

use bytemuck::Pod;
use libloading::Library;

use crate::drivers::foreign::function_table;
use crate::{Error, Result};

/// A platform, a device, a context, a queue, a buffer, a program, a kernel or an event.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Object(pub *mut c_void);

// SAFETY: the API is thread-safe but for `clSetKernelArg`, which is called under a lock.
unsafe impl Send for Object {}
// SAFETY: as above.
unsafe impl Sync for Object {}

impl Object {
    pub const NULL: Self = Self(ptr::null_mut());
}

pub type Status = i32;

pub const SUCCESS: Status = 0;
pub const MEM_OBJECT_ALLOCATION_FAILURE: Status = -4;
pub const OUT_OF_HOST_MEMORY: Status = -6;
pub const INVALID_BUFFER_SIZE: Status = -61;

pub const PLATFORM_VERSION: u32 = 0x0901;
pub const PLATFORM_NAME: u32 = 0x0902;
pub const DEVICE_TYPE: u32 = 0x1000;
pub const DEVICE_MAX_WORK_ITEM_SIZES: u32 = 0x1005;
pub const DEVICE_ADDRESS_BITS: u32 = 0x100d;
pub const DEVICE_SINGLE_FP_CONFIG: u32 = 0x101b;
pub const DEVICE_LOCAL_MEM_SIZE: u32 = 0x1023;
pub const DEVICE_ENDIAN_LITTLE: u32 = 0x1026;
pub const DEVICE_NAME: u32 = 0x102b;
pub const DRIVER_VERSION: u32 = 0x102d;
pub const DEVICE_VERSION: u32 = 0x102f;
pub const DEVICE_EXTENSIONS: u32 = 0x1030;
pub const DEVICE_OPENCL_C_VERSION: u32 = 0x103d;
pub const PROGRAM_BINARY_SIZES: u32 = 0x1165;
pub const PROGRAM_BINARIES: u32 = 0x1166;
pub const PROGRAM_BUILD_LOG: u32 = 0x1183;
pub const KERNEL_WORK_GROUP_SIZE: u32 = 0x11b0;
pub const BUFFER_CREATE_TYPE_REGION: u32 = 0x1220;
pub const PROFILING_COMMAND_START: u32 = 0x1282;
pub const PROFILING_COMMAND_END: u32 = 0x1283;

pub const DEVICE_TYPE_CPU: u64 = 1 << 1;
pub const DEVICE_TYPE_ALL: u64 = 0xffff_ffff;
pub const FP_DENORM: u64 = 1;
pub const FP_CORRECTLY_ROUNDED_DIVIDE_SQRT: u64 = 1 << 7;
pub const QUEUE_PROFILING_ENABLE: u64 = 1 << 1;
pub const MEM_READ_WRITE: u64 = 1;

/// Where a query puts its answer: the room, the place, and the place for the answer's size.
pub type Answer = (usize, *mut c_void, *mut usize);

// Each `clEnqueue` function ends with the events to wait for, and the place for its own.
function_table! {
    clGetPlatformIDs(u32, *mut Object, *mut u32) -> Status;
    clGetPlatformInfo(Object, u32, usize, *mut c_void, *mut usize) -> Status;
    clGetDeviceIDs(Object, u64, u32, *mut Object, *mut u32) -> Status;
    clGetDeviceInfo(Object, u32, usize, *mut c_void, *mut usize) -> Status;
    clCreateContext(*const isize, u32, *const Object, *const c_void, *mut c_void, *mut Status) -> Object;
    clReleaseContext(Object) -> Status;
    clCreateCommandQueue(Object, Object, u64, *mut Status) -> Object;
    clReleaseCommandQueue(Object) -> Status;
    clCreateBuffer(Object, u64, usize, *mut c_void, *mut Status) -> Object;
    clCreateSubBuffer(Object, u64, u32, *const [usize; 2], *mut Status) -> Object;
    clReleaseMemObject(Object) -> Status;
    clEnqueueReadBuffer(Object, Object, u32, usize, usize, *mut u8, u32, *const Object, *mut Object) -> Status;
    clEnqueueWriteBuffer(Object, Object, u32, usize, usize, *const u8, u32, *const Object, *mut Object) -> Status;
    clEnqueueCopyBuffer(Object, Object, Object, usize, usize, usize, u32, *const Object, *mut Object) -> Status;
    clEnqueueFillBuffer(Object, Object, *const u8, usize, usize, usize, u32, *const Object, *mut Object) -> Status;
    clCreateProgramWithSource(Object, u32, *const *const u8, *const usize, *mut Status) -> Object;
    clCreateProgramWithBinary(
        Object, u32, *const Object, *const usize, *const *const u8, *mut Status, *mut Status
    ) -> Object;
    clBuildProgram(Object, u32, *const Object, *const c_char, *const c_void, *mut c_void) -> Status;
    clGetProgramInfo(Object, u32, usize, *mut c_void, *mut usize) -> Status;
    clGetProgramBuildInfo(Object, Object, u32, usize, *mut c_void, *mut usize) -> Status;
    clReleaseProgram(Object) -> Status;
    clCreateKernel(Object, *const c_char, *mut Status) -> Object;
    clGetKernelWorkGroupInfo(Object, Object, u32, usize, *mut c_void, *mut usize) -> Status;
    clSetKernelArg(Object, u32, usize, *const c_void) -> Status;
    clReleaseKernel(Object) -> Status;
    clEnqueueNDRangeKernel(
        Object, Object, u32, *const usize, *const usize, *const usize, u32, *const Object, *mut Object
    ) -> Status;
    clWaitForEvents(u32, *const Object) -> Status;
    clGetEventProfilingInfo(Object, u32, usize, *mut c_void, *mut usize) -> Status;
    clReleaseEvent(Object) -> Status;
}

impl Api {
    /// The ICD loader. It is never unloaded, as runtimes run threads of their own.
    pub fn get() -> Result<&'static Self> {
        static API: OnceLock<std::result::Result<Api, libloading::Error>> = OnceLock::new();
        // SAFETY: the loader is sound to load.
        let load = || unsafe { Api::look_up(&ManuallyDrop::new(Library::new("libOpenCL.so.1")?)) };
        API.get_or_init(load).as_ref().map_err(|error| Error::Unavailable(format!("OpenCL is not installed: {error}")))
    }
}

/// Releases its object when it is dropped.
pub struct Owned {
    pub object: Object,
    release: unsafe extern "C" fn(Object) -> Status,
}

impl Owned {
    /// # Safety
    /// `create` sets the status, and on success gives an object that `release` takes.
    pub unsafe fn new(
        create: impl FnOnce(&mut Status) -> Object,
        release: unsafe extern "C" fn(Object) -> Status,
    ) -> std::result::Result<Self, Status> {
        let mut status = SUCCESS;
        let object = create(&mut status);
        checked(status).map(|()| Self { object, release })
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: this is the reference that `new` was given. OpenCL keeps an object for as long as others use it.
        unsafe { (self.release)(self.object) };
    }
}

pub fn checked(status: Status) -> std::result::Result<(), Status> {
    if status == SUCCESS { Ok(()) } else { Err(status) }
}

/// The values that a query answers with, or none if it fails.
pub fn values<T: Pod>(query: impl Fn(Answer) -> Status) -> Vec<T> {
    let mut bytes = 0;
    query((0, ptr::null_mut(), &mut bytes));
    let mut values = vec![T::zeroed(); bytes / size_of::<T>()];
    let status = query((size_of_val(&values[..]), values.as_mut_ptr().cast(), ptr::null_mut()));
    if status == SUCCESS { values } else { Vec::new() }
}

/// Zero if the query fails.
pub fn value<T: Pod>(query: impl Fn(Answer) -> Status) -> T {
    let mut value = T::zeroed();
    query((size_of::<T>(), (&raw mut value).cast(), ptr::null_mut()));
    value
}

pub fn text(query: impl Fn(Answer) -> Status) -> String {
    String::from_utf8_lossy(&values(query)).trim_end_matches('\0').trim().to_owned()
}
