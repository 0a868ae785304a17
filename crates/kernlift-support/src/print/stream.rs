//! What libstdc++'s `<<` writes, given a stream's flags.

use core::slice;

use super::field::{Align, Field};
use super::float::Float;
use super::sink::{Console, Sink, Staging};

const BOOLALPHA: u32 = 1 << 0;
const DEC: u32 = 1 << 1;
const FIXED: u32 = 1 << 2;
const HEX: u32 = 1 << 3;
const INTERNAL: u32 = 1 << 4;
const LEFT: u32 = 1 << 5;
const OCT: u32 = 1 << 6;
const RIGHT: u32 = 1 << 7;
const SCIENTIFIC: u32 = 1 << 8;
const SHOWBASE: u32 = 1 << 9;
const SHOWPOINT: u32 = 1 << 10;
const SHOWPOS: u32 = 1 << 11;
const UPPERCASE: u32 = 1 << 14;

/// The start of a `std::ostream`, with its `std::basic_ios`.
#[repr(C)]
pub struct Stream {
    _tables: [usize; 2],
    precision: i64,
    width: i64,
    flags: u32,
    _exceptions: u32,
    state: u32,
    _words: [usize; 23],
    fill: u8,
}

impl Stream {
    /// Calls `write` unless the stream has failed. That uses up the width.
    #[inline(always)]
    unsafe fn print(&mut self, console: *mut Console, label: u64, write: impl FnOnce(&mut Sink, Field, &Self)) {
        let align = match self.flags & (LEFT | RIGHT | INTERNAL) {
            LEFT => Align::Left,
            INTERNAL => Align::Inside,
            _ => Align::Right,
        };
        let plus = if self.has(SHOWPOS) { b'+' } else { 0 };
        let (width, is_upper) = (self.width.max(0) as usize, self.has(UPPERCASE));
        if self.state == 0 {
            let mut staging = Staging::uninit();
            // SAFETY: the caller vouches for the console.
            let mut sink = unsafe { Sink::to_console(console, label, &mut staging) };
            write(&mut sink, Field { width, align, fill: self.fill, plus, is_upper, ..Field::PLAIN }, self);
            sink.finish();
            self.width = 0;
        }
    }

    fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    fn integer(&self, sink: &mut Sink, field: Field, value: u64, signed_bits: u32) {
        let field = Field { is_alternate: self.has(SHOWBASE), ..field };
        let unsigned = value & u64::MAX >> ((64 - signed_bits) % 64);
        let (sign, magnitude, radix) = match self.flags & (DEC | HEX | OCT) {
            HEX => (0, unsigned, 16),
            OCT => (0, unsigned, 8),
            _ if signed_bits == 0 => (0, value, 10),
            _ => (field.sign((value as i64) < 0), (value as i64).unsigned_abs(), 10),
        };
        field.integer(sink, sign, magnitude, radix);
    }

    #[inline(always)]
    fn float(&self, sink: &mut Sink, field: Field, float: Float, is_extended: bool) {
        let style = match (self.has(FIXED), self.has(SCIENTIFIC)) {
            (true, true) => b'a',
            (true, false) => b'f',
            (false, true) => b'e',
            (false, false) => b'g',
        };
        let precision = self.precision.try_into().ok().filter(|_| style != b'a');
        let (is_alternate, is_upper) = (self.has(SHOWPOINT), field.is_upper && style != b'f');
        float.write(sink, &Field { precision, is_alternate, is_upper, ..field }, style, is_extended);
    }
}

macro_rules! inserters {
    ($($(#[$doc:meta])* $name:ident($($arg:ident: $type:ty),*) = $write:expr;)*) => {$(
        $(#[$doc])*
        /// # Safety
        /// `console` is null or as `kernlift_bundle::abi::Console` asks, and a text has its length.
        #[unsafe(no_mangle)]
        #[inline(never)]
        pub unsafe extern "C" fn $name(console: *mut Console, label: u64, stream: &mut Stream, $($arg: $type),*) {
            // SAFETY: the caller's promise is the same.
            unsafe { stream.print(console, label, $write) }
        }
    )*};
}

inserters! {
    __kernlift_print_padded(text: *const u8, length: usize) =
        |sink, field, _| field.text(sink, if length == 0 { &[] } else { slice::from_raw_parts(text, length) });
    /// `signed_bits` is the size of a signed type, and 0 for an unsigned one.
    __kernlift_print_integer(value: u64, signed_bits: u32) =
        |sink, field, stream| stream.integer(sink, field, value, signed_bits);
    __kernlift_print_bool(value: bool) = |sink, field, stream| match stream.has(BOOLALPHA) {
        true => field.text(sink, if value { b"true" } else { b"false" }),
        false => stream.integer(sink, field, value.into(), 64),
    };
    __kernlift_print_address(value: u64) =
        |sink, field, _| Field { is_alternate: true, is_upper: false, ..field }.integer(sink, 0, value, 16);
    __kernlift_print_double(value: f64) =
        |sink, field, stream| stream.float(sink, field, Float::double(value.to_bits()), false);
    __kernlift_print_extended(bits: u128) =
        |sink, field, stream| stream.float(sink, field, Float::extended(bits as u64, (bits >> 64) as u16), true);
}
