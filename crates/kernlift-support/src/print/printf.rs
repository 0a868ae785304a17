//! C's format strings.

use core::slice;

use super::arguments::{Arguments, Class};
use super::field::{Align, Field};
use super::float::Float;
use super::sink::{Console, Sink, Staging};

/// In place of a label: the text goes to a string.
const TO_STRING: u64 = u64::MAX;

/// `vfprintf` with a record's `label`, or `vsnprintf` with [`TO_STRING`]. `has_extended` is false if the program passes
/// no `long double`.
///
/// # Safety
/// As for those functions, and `console` is null or as `kernlift_bundle::abi::Console` asks.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn __kernlift_print_format(
    console: *mut Console,
    label: u64,
    string: *mut u8,
    size: usize,
    format: *const u8,
    arguments: *const Arguments,
    has_extended: bool,
) -> i32 {
    let mut staging = Staging::uninit();
    // SAFETY: the caller's promises are the same.
    unsafe {
        let mut sink = match label {
            TO_STRING => Sink::to_string(string, size),
            _ => Sink::to_console(console, label, &mut staging),
        };
        let mut values = Values { format, first: *arguments, next: *arguments };
        let (mut text, mut is_valid) = (Text(format), true);
        while is_valid && text.peek() != 0 {
            let start = text.0;
            match text.take() {
                b'%' => {
                    let conversion = Conversion::read(&mut text);
                    let spelling = slice::from_raw_parts(start, text.0.offset_from_unsigned(start));
                    is_valid = conversion.write(&mut sink, &mut values, spelling, has_extended);
                }
                byte => sink.put(byte),
            }
        }
        sink.finish();
        i32::try_from(sink.count).ok().filter(|_| is_valid).unwrap_or(-1)
    }
}

/// The rest of a C string.
#[derive(Clone, Copy)]
struct Text(*const u8);

impl Text {
    fn peek(self) -> u8 {
        // SAFETY: it is made from a C string, and never moves past the terminator.
        unsafe { *self.0 }
    }

    fn take(&mut self) -> u8 {
        let byte = self.peek();
        self.0 = self.0.wrapping_add(usize::from(byte != 0));
        byte
    }

    fn skip(&mut self, byte: u8) -> bool {
        self.peek() == byte && self.take() == byte
    }

    #[inline(never)]
    fn number(&mut self) -> u32 {
        let mut number = 0u32;
        while self.peek().is_ascii_digit() {
            number = number.saturating_mul(10).saturating_add((self.take() - b'0').into());
        }
        number
    }

    /// The `2` of `2$`, or 0.
    fn position(&mut self) -> u32 {
        let mut ahead = *self;
        let number = ahead.number();
        if !ahead.skip(b'$') {
            return 0;
        }
        *self = ahead;
        number
    }

    fn count(&mut self) -> Count {
        if self.skip(b'*') { Count::Argument(self.position()) } else { Count::Written(self.number()) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Count {
    Absent,
    Written(u32),
    /// With its position.
    Argument(u32),
}

/// What follows a `%`.
struct Conversion {
    /// Of the argument, from 1. 0 takes the next.
    position: u32,
    field: Field,
    pads_with_zeros: bool,
    width: Count,
    precision: Count,
    /// Of an integer.
    bits: u32,
    is_extended: bool,
    letter: u8,
}

impl Conversion {
    #[inline(never)]
    fn read(text: &mut Text) -> Self {
        let (position, mut field, mut pads_with_zeros) = (text.position(), Field::PLAIN, false);
        loop {
            match text.peek() {
                b'-' => field.align = Align::Left,
                sign @ (b'+' | b' ') => field.plus = field.plus.max(sign),
                b'#' => field.is_alternate = true,
                b'0' => pads_with_zeros = true,
                b'\'' => {}
                _ => break,
            }
            text.take();
        }
        let width = text.count();
        let precision = if text.skip(b'.') { text.count() } else { Count::Absent };
        let (mut bits, mut is_extended) = (32, false);
        loop {
            match text.peek() {
                b'h' => bits = (bits / 2).max(8),
                b'l' => (bits, is_extended) = (64, bits == 64),
                b'L' | b'q' => (bits, is_extended) = (64, true),
                b'j' | b'z' | b't' => bits = 64,
                _ => break,
            }
            text.take();
        }
        let letter = text.take();
        field.is_upper = letter.is_ascii_uppercase();
        Self { position, field, pads_with_zeros, width, precision, bits, is_extended, letter }
    }

    #[inline(never)]
    fn class(&self) -> Option<Class> {
        Some(match self.letter {
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' | b'B' if self.bits == 64 => Class::Long,
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' | b'B' | b'c' => Class::Int,
            b's' | b'p' | b'n' => Class::Long,
            letter if !matches!(letter | 0x20, b'a' | b'e' | b'f' | b'g') => return None,
            _ if self.is_extended => Class::Extended,
            _ => Class::Double,
        })
    }

    /// With the width and the precision that the arguments give.
    unsafe fn field(&self, values: &mut Values) -> Field {
        let mut value_of = |count| match count {
            Count::Absent => -1,
            Count::Written(count) => i64::from(count),
            // SAFETY: the caller vouches for the arguments.
            Count::Argument(position) => unsafe { *values.at(position, Class::Int).cast::<i32>() }.into(),
        };
        let (width, precision) = (value_of(self.width), value_of(self.precision));
        let align = if width < 0 { Align::Left } else { self.field.align };
        Field { width: width.unsigned_abs() as usize, precision: precision.try_into().ok(), align, ..self.field }
    }

    /// Returns false for what C's locale cannot write.
    #[inline(always)]
    unsafe fn write(&self, sink: &mut Sink, values: &mut Values, spelling: &[u8], has_extended: bool) -> bool {
        // SAFETY: the caller vouches that the arguments fit the format.
        unsafe {
            let mut field = self.field(values);
            let Some(class) = self.class() else {
                sink.write(if self.letter == b'%' { b"%" } else { spelling });
                return self.letter != 0;
            };
            let value = values.at(self.position, class);
            let word = if class == Class::Int { (*value.cast::<u32>()).into() } else { *value.cast::<u64>() };
            let pad_with_zeros_if = |field: &mut Field, is_allowed: bool| {
                if is_allowed && self.pads_with_zeros && field.align != Align::Left {
                    (field.align, field.fill) = (Align::Inside, b'0');
                }
            };
            match self.letter {
                b'c' if self.bits == 64 && word > 127 => return false,
                b'c' => field.text(sink, &[word as u8]),
                b's' => return write_string(sink, &field, *value.cast(), if self.bits == 64 { 4 } else { 1 }),
                b'n' => (&raw const sink.count).cast::<u8>().copy_to(*value.cast(), self.bits as usize / 8),
                b'p' if word == 0 => field.text(sink, b"(nil)"),
                _ if matches!(class, Class::Int | Class::Long) => {
                    let is_allowed = field.precision.is_none();
                    pad_with_zeros_if(&mut field, is_allowed);
                    self.write_integer(sink, field, word);
                }
                letter => {
                    let is_extended = has_extended && self.is_extended;
                    let float =
                        if is_extended { Float::extended(word, *value.add(8).cast()) } else { Float::double(word) };
                    pad_with_zeros_if(&mut field, float.special.is_none());
                    float.write(sink, &field, letter | 0x20, is_extended);
                }
            }
            true
        }
    }

    fn write_integer(&self, sink: &mut Sink, mut field: Field, word: u64) {
        let unused = 64 - self.bits;
        let (unsigned, signed) = (word << unused >> unused, (word << unused) as i64 >> unused);
        field.is_alternate |= self.letter == b'p';
        let (sign, magnitude, radix) = match self.letter {
            b'd' | b'i' => (field.sign(signed < 0), signed.unsigned_abs(), 10),
            b'u' => (0, unsigned, 10),
            b'o' => (0, unsigned, 8),
            b'b' | b'B' => (0, unsigned, 2),
            b'p' => (field.plus, word, 16),
            _ => (0, unsigned, 16),
        };
        field.integer(sink, sign, magnitude, radix);
    }
}

/// Its characters have `size` bytes each.
unsafe fn write_string(sink: &mut Sink, field: &Field, string: *const u8, size: usize) -> bool {
    let limit = field.precision.unwrap_or(usize::MAX);
    if string.is_null() {
        field.text(sink, if limit < 6 { b"" } else { b"(null)" });
        return true;
    }
    // SAFETY: the caller vouches for the string, up to its terminator or the limit.
    let at =
        |index| unsafe { if size == 1 { u32::from(*string.add(index)) } else { *string.cast::<u32>().add(index) } };
    let length = (0..limit).take_while(|&index| at(index) != 0).count();
    if size != 1 && (0..length).any(|index| at(index) > 127) {
        return false;
    }
    let padding = field.open(sink, 0, 0, length);
    (0..length).for_each(|index| sink.put(at(index) as u8));
    sink.repeat(field.fill, padding);
    true
}

struct Values {
    format: *const u8,
    first: Arguments,
    next: Arguments,
}

impl Values {
    #[inline(never)]
    fn at(&mut self, position: u32, class: Class) -> *const u8 {
        if position != 0 {
            self.next = self.first;
            for earlier in 1..position {
                self.next.next(self.class_at(earlier));
            }
        }
        self.next.next(class)
    }

    /// One that no conversion writes is a width or a precision.
    fn class_at(&self, position: u32) -> Class {
        let mut text = Text(self.format);
        while text.peek() != 0 {
            let conversion = (text.take() == b'%').then(|| Conversion::read(&mut text));
            if let Some(class) = conversion.filter(|it| it.position == position).and_then(|it| it.class()) {
                return class;
            }
        }
        Class::Int
    }
}
