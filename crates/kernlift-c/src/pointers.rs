//! Pointers from C, any of which may be null.

use std::ffi::{CStr, c_char};
use std::slice;

use kernlift::{Error, Result};

pub fn given<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Error::Usage(format!("`{name}` is null")))
}

/// `start` is null, or a string of C.
pub unsafe fn text<'a>(start: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the caller vouches for it.
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) })
}

/// `start` is null, or leads to `count` elements.
pub unsafe fn array<'a, T>(start: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: the caller vouches for it.
    given((!start.is_null()).then(|| unsafe { slice::from_raw_parts(start, count) }), name)
}
