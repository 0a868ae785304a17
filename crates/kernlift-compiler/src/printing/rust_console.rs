//! Stands in for `std::io::stdio`. Each function has the signature of those that it replaces.

use std::cell::Cell;
use std::fmt;
use std::io::{IoSlice, Result};

unsafe extern "C" {
    #[link_name = "kernlift.print.text"]
    fn print_text(stream: *const (), text: *const u8, length: usize);
}

struct Stream(usize);

impl Stream {
    #[inline(never)]
    fn put(&self, text: &[u8]) -> usize {
        // SAFETY: it only reads the text.
        unsafe { print_text(std::ptr::without_provenance(self.0), text.as_ptr(), text.len()) };
        text.len()
    }
}

impl fmt::Write for Stream {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.put(text.as_bytes());
        Ok(())
    }
}

macro_rules! stream {
    ($module:ident, $number:literal) => {
        pub mod $module {
            use super::*;

            #[unsafe(export_name = concat!("kernlift.print.", $number, ".print"))]
            pub fn print(arguments: fmt::Arguments) {
                // The standard library panics if a formatter fails of itself.
                fmt::write(&mut Stream($number), arguments).unwrap_or_else(|_| std::process::abort());
            }

            #[unsafe(export_name = concat!("kernlift.print.", $number, ".write_fmt"))]
            pub fn write_fmt(_: &(), arguments: fmt::Arguments) -> Result<()> {
                print(arguments);
                Ok(())
            }

            #[unsafe(export_name = concat!("kernlift.print.", $number, ".write"))]
            pub fn write(_: &(), text: &[u8]) -> Result<usize> {
                Ok(Stream($number).put(text))
            }

            #[unsafe(export_name = concat!("kernlift.print.", $number, ".write_all"))]
            pub fn write_all(_: &(), text: &[u8]) -> Result<()> {
                Stream($number).put(text);
                Ok(())
            }

            #[unsafe(export_name = concat!("kernlift.print.", $number, ".write_vectored"))]
            pub fn write_vectored(_: &(), texts: &[IoSlice]) -> Result<usize> {
                Ok(texts.iter().map(|text| Stream($number).put(text)).sum())
            }
        }
    };
}

stream!(output, 1);
stream!(error, 2);

#[unsafe(export_name = "kernlift.print.flush")]
pub fn flush(_: &()) -> Result<()> {
    Ok(())
}

thread_local! {
    /// A guard's `drop` is inlined, and counts down somewhere in here. It never gets to 0, so nothing is unlocked.
    static LOCK: Cell<[u64; 16]> = const { Cell::new([u64::MAX; 16]) };
}

/// Nothing reads what `Stdout` and `Stderr` point to.
#[unsafe(export_name = "kernlift.print.open")]
pub fn open() -> &'static [u64; 16] {
    &[0; 16]
}

#[unsafe(export_name = "kernlift.print.lock")]
pub fn lock(_: &()) -> *const () {
    LOCK.with(Cell::as_ptr).cast()
}
