//! Bytes on the host that go to a device or come from one, padding and all.

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::slice;

use crate::memory::ALIGN;

/// The bytes of `values`, to be copied. The optimiser cannot see which of them are padding.
pub fn bytes_of<T>(values: &[T]) -> &[u8] {
    // SAFETY: the range is that of the slice. Padding is only ever copied.
    unsafe { slice::from_raw_parts(black_box(values.as_ptr()).cast(), size_of_val(values)) }
}

/// Host memory that is aligned as a device's is.
pub struct HostBytes {
    lines: Box<[MaybeUninit<Line>]>,
    length: usize,
}

#[repr(align(256))]
struct Line {
    _bytes: [u8; ALIGN],
}

const _: () = assert!(align_of::<Line>() == ALIGN);

impl HostBytes {
    pub fn new(length: usize) -> Self {
        Self { lines: Box::new_uninit_slice(length.div_ceil(ALIGN)), length }
    }

    pub fn as_slice(&self) -> &[u8] {
        &bytes_of(&self.lines)[..self.length]
    }

    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.lines.as_mut_ptr().cast()
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) {
        assert!(offset + bytes.len() <= self.length);
        // SAFETY: the range was checked, and the exclusive borrow keeps it apart from `bytes`.
        unsafe { self.as_mut_ptr().add(offset).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }
}
