//! C's `string.h`, as byte loops. Every function has the contract of its namesake in C.
#![allow(clippy::missing_safety_doc)]

use core::ptr::null;

/// Compares up to `limit` bytes, and stops after a NUL if `is_text`.
#[inline(always)]
unsafe fn compare(a: *const u8, b: *const u8, limit: usize, is_text: bool) -> i32 {
    for i in 0..limit {
        // SAFETY: the caller vouches for the bytes up to the limit or, for text, the first NUL.
        let (x, y) = unsafe { (*a.add(i), *b.add(i)) };
        if x != y || (is_text && x == 0) {
            return i32::from(x) - i32::from(y);
        }
    }
    0
}

/// The index of the first byte that is `wanted`, or `limit`.
#[inline(always)]
pub(crate) unsafe fn position(bytes: *const u8, limit: usize, wanted: impl Fn(u8) -> bool) -> usize {
    let mut i = 0;
    // SAFETY: the caller vouches for the bytes up to the limit or the first wanted one.
    while i < limit && !wanted(unsafe { *bytes.add(i) }) {
        i += 1;
    }
    i
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kernlift_memcmp(a: *const u8, b: *const u8, len: usize) -> i32 {
    // SAFETY: both hold `len` bytes.
    unsafe { compare(a, b, len, false) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kernlift_bcmp(a: *const u8, b: *const u8, len: usize) -> i32 {
    // SAFETY: both hold `len` bytes.
    unsafe { compare(a, b, len, false) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kernlift_strcmp(a: *const u8, b: *const u8) -> i32 {
    // SAFETY: both end in a NUL.
    unsafe { compare(a, b, usize::MAX, true) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kernlift_strncmp(a: *const u8, b: *const u8, limit: usize) -> i32 {
    // SAFETY: each holds `limit` bytes or ends in a NUL.
    unsafe { compare(a, b, limit, true) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kernlift_memchr(bytes: *const u8, wanted: i32, len: usize) -> *const u8 {
    // SAFETY: `bytes` is readable up to the first match or for `len` bytes.
    let i = unsafe { position(bytes, len, |byte| byte == wanted as u8) };
    if i < len { bytes.wrapping_add(i) } else { null() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kernlift_memrchr(bytes: *const u8, wanted: i32, len: usize) -> *const u8 {
    // SAFETY: `bytes` holds `len` bytes.
    (0..len).rev().map(|i| bytes.wrapping_add(i)).find(|&at| unsafe { *at } == wanted as u8).unwrap_or(null())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kernlift_strnlen(text: *const u8, limit: usize) -> usize {
    // SAFETY: `text` holds `limit` bytes or ends in a NUL.
    unsafe { position(text, limit, |byte| byte == 0) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kernlift_strlen(text: *const u8) -> usize {
    // SAFETY: `text` ends in a NUL. The limit keeps LLVM from making the loop a call to `strlen`.
    unsafe { __kernlift_strnlen(text, isize::MAX as usize) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kernlift_strchr(text: *const u8, wanted: i32) -> *const u8 {
    // SAFETY: `text` ends in a NUL, where the search stops at the latest.
    unsafe {
        let at = text.add(position(text, usize::MAX, |byte| byte == wanted as u8 || byte == 0));
        if *at == wanted as u8 { at } else { null() }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kernlift_strrchr(text: *const u8, wanted: i32) -> *const u8 {
    // SAFETY: `text` ends in a NUL, which counts as part of it.
    unsafe { __kernlift_memrchr(text, wanted, __kernlift_strlen(text) + 1) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kernlift_strstr(mut text: *const u8, wanted: *const u8) -> *const u8 {
    // SAFETY: both end in a NUL, and `text` never moves past its own.
    unsafe {
        let len = __kernlift_strlen(wanted);
        while compare(text, wanted, len, true) != 0 {
            if *text == 0 {
                return null();
            }
            text = text.add(1);
        }
    }
    text
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kernlift_strcpy(to: *mut u8, from: *const u8) -> *mut u8 {
    let mut i = 0;
    loop {
        // SAFETY: `from` ends in a NUL, and `to` has room for all of it.
        unsafe {
            let byte = *from.add(i);
            *to.add(i) = byte;
            if byte == 0 {
                return to;
            }
        }
        i += 1;
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kernlift_strncpy(to: *mut u8, from: *const u8, len: usize) -> *mut u8 {
    let mut byte = 1;
    for i in 0..len {
        // SAFETY: `to` holds `len` bytes, and `from` is not read past its NUL.
        unsafe {
            if byte != 0 {
                byte = *from.add(i);
            }
            *to.add(i) = byte;
        }
    }
    to
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kernlift_strcat(to: *mut u8, from: *const u8) -> *mut u8 {
    // SAFETY: both end in a NUL, and `to` has room for both.
    unsafe { __kernlift_strcpy(to.add(__kernlift_strlen(to)), from) };
    to
}
