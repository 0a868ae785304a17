//! Where text goes: the launch's console, or a string.

use core::mem::MaybeUninit;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

const LONGEST_RECORD: usize = 0x7ff8;

/// As `kernlift_bundle::abi::Console` describes it.
#[repr(C)]
pub struct Console {
    capacity: u64,
    used: AtomicU64,
    cut_item: AtomicU64,
}

/// Appends `length` bytes to the console. `label` is that of a record, but for the length.
///
/// # Safety
/// `console` is null or as `kernlift_bundle::abi::Console` asks, and `text` has that many bytes.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn __kernlift_print_text(
    console: *mut Console,
    label: u64,
    mut text: *const u8,
    mut length: usize,
) {
    // SAFETY: the caller vouches for both, and the addition gives this call its part of the console alone.
    unsafe {
        while let Some(header) = console.as_ref().filter(|_| length > 0) {
            let part = length.min(LONGEST_RECORD);
            let size = 8 + part.next_multiple_of(8) as u64;
            let start = header.used.fetch_add(size, Relaxed);
            let record = console.add(1).cast::<u64>().wrapping_byte_add(start as usize);
            if start < header.capacity {
                *record = label | part as u64;
            }
            if start + size <= header.capacity {
                text.copy_to_nonoverlapping(record.add(1).cast(), part);
            } else {
                header.cut_item.fetch_min(label >> 16, Relaxed);
            }
            (text, length) = (text.add(part), length - part);
        }
    }
}

/// Collects a call's text, so that it mostly makes one record.
pub type Staging = MaybeUninit<[u8; 120]>;

pub struct Sink {
    start: *mut u8,
    room: usize,
    held: usize,
    /// Where to empty it when it is full, with the label. Without one, the rest is only counted.
    console: Option<(*mut Console, u64)>,
    pub count: usize,
}

impl Sink {
    /// # Safety
    /// `console` is as [`__kernlift_print_text`] asks, and `staging` outlives the sink.
    pub unsafe fn to_console(console: *mut Console, label: u64, staging: &mut Staging) -> Self {
        let start = staging.as_mut_ptr().cast();
        Self { start, room: size_of::<Staging>(), held: 0, console: Some((console, label)), count: 0 }
    }

    /// # Safety
    /// `start` has room for as much of the text and its terminator as `size` allows.
    pub unsafe fn to_string(start: *mut u8, size: usize) -> Self {
        let start = if size == 0 { core::ptr::null_mut() } else { start };
        Self { start, room: size.saturating_sub(1), held: 0, console: None, count: 0 }
    }

    #[inline(never)]
    pub fn put(&mut self, byte: u8) {
        if self.held == self.room {
            self.flush();
        }
        if self.held < self.room {
            // SAFETY: the constructor was promised this room.
            unsafe { *self.start.add(self.held) = byte };
            self.held += 1;
        }
        self.count += 1;
    }

    #[inline(never)]
    pub fn repeat(&mut self, byte: u8, times: usize) {
        (0..times).for_each(|_| self.put(byte));
    }

    #[inline(never)]
    pub fn write(&mut self, text: &[u8]) {
        text.iter().for_each(|&byte| self.put(byte));
    }

    fn flush(&mut self) {
        if let Some((console, label)) = self.console {
            // SAFETY: the constructor was promised the console, and so many bytes were put.
            unsafe { __kernlift_print_text(console, label, self.start, self.held) };
            self.held = 0;
        }
    }

    pub fn finish(&mut self) {
        self.flush();
        if self.console.is_none() && !self.start.is_null() {
            // SAFETY: `room` leaves a byte for it.
            unsafe { *self.start.add(self.held) = 0 };
        }
    }
}
