//! The values of `CUresult` that the stand-in returns.

use std::ffi::{CStr, c_uint};

pub type Result<T = ()> = std::result::Result<T, Status>;

#[derive(Clone, Copy)]
pub enum Status {
    InvalidValue = 1,
    OutOfMemory = 2,
    NotInitialized = 3,
    NoDevice = 100,
    InvalidDevice = 101,
    InvalidContext = 201,
    InvalidPtx = 218,
    UnsupportedPtxVersion = 222,
    InvalidHandle = 400,
    NotFound = 500,
    NotReady = 600,
    IllegalAddress = 700,
    LaunchOutOfResources = 701,
    LaunchFailed = 719,
}

const NAMES: [(Status, &CStr, &CStr); 14] = [
    (Status::InvalidValue, c"CUDA_ERROR_INVALID_VALUE", c"a value is out of range"),
    (Status::OutOfMemory, c"CUDA_ERROR_OUT_OF_MEMORY", c"no memory is left"),
    (Status::NotInitialized, c"CUDA_ERROR_NOT_INITIALIZED", c"cuInit was not called"),
    (Status::NoDevice, c"CUDA_ERROR_NO_DEVICE", c"there is no GPU"),
    (Status::InvalidDevice, c"CUDA_ERROR_INVALID_DEVICE", c"there is no such GPU"),
    (Status::InvalidContext, c"CUDA_ERROR_INVALID_CONTEXT", c"no live context is current"),
    (Status::InvalidPtx, c"CUDA_ERROR_INVALID_PTX", c"the PTX does not compile"),
    (Status::UnsupportedPtxVersion, c"CUDA_ERROR_UNSUPPORTED_PTX_VERSION", c"the PTX is too new"),
    (Status::InvalidHandle, c"CUDA_ERROR_INVALID_HANDLE", c"the current context has no such handle"),
    (Status::NotFound, c"CUDA_ERROR_NOT_FOUND", c"the module has no such name"),
    (Status::NotReady, c"CUDA_ERROR_NOT_READY", c"the work was not waited for"),
    (Status::IllegalAddress, c"CUDA_ERROR_ILLEGAL_ADDRESS", c"an access was out of bounds"),
    (Status::LaunchOutOfResources, c"CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", c"the block needs too many registers"),
    (Status::LaunchFailed, c"CUDA_ERROR_LAUNCH_FAILED", c"the kernel was stopped"),
];

/// A code's name and description.
pub fn texts(code: c_uint) -> Result<(&'static CStr, &'static CStr)> {
    let known = NAMES.iter().find(|(status, ..)| *status as c_uint == code);
    known.map(|&(_, name, description)| (name, description)).ok_or(Status::InvalidValue)
}

pub fn require(condition: bool, otherwise: Status) -> Result {
    if condition { Ok(()) } else { Err(otherwise) }
}
