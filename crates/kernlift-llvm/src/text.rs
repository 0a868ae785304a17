//! Strings and arrays across the C boundary.

use std::ffi::{CStr, CString, c_char};

/// For the few functions that take no length. LLVM would stop at a NUL as well.
pub fn c_string(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).expect("cut at the first NUL")
}

pub fn bytes(start: *const c_char, length: usize) -> Vec<u8> {
    if start.is_null() {
        return Vec::new();
    }
    // SAFETY: LLVM returned the pointer together with this length.
    unsafe { std::slice::from_raw_parts(start.cast(), length) }.to_vec()
}

pub fn borrowed(start: *const c_char, length: usize) -> String {
    String::from_utf8_lossy(&bytes(start, length)).into_owned()
}

pub fn borrowed_c(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: LLVM returned a NUL-terminated string.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// Copies and frees a message that LLVM allocated.
pub fn owned(text: *mut c_char) -> String {
    let copy = borrowed_c(text);
    llvm!(LLVMDisposeMessage(text));
    copy
}

/// An array of `count` handles that `fill` writes.
pub fn filled<T>(count: u32, fill: impl FnOnce(*mut *mut T)) -> Vec<*mut T> {
    let mut handles = vec![std::ptr::null_mut(); count as usize];
    fill(handles.as_mut_ptr());
    handles
}

/// A linked list, copied so that the caller may change it while iterating.
pub fn list<T>(first: *mut T, next: impl Fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
    let present = |handle: *mut T| (!handle.is_null()).then_some(handle);
    std::iter::successors(present(first), |&handle| present(next(handle))).collect::<Vec<_>>().into_iter()
}
