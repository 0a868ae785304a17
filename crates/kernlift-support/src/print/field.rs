//! Padding, and whole numbers.

use super::sink::Sink;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
    /// Padded between a sign or a `0x` and the digits.
    Inside,
}

/// How one value is written.
#[derive(Clone, Copy)]
pub struct Field {
    pub width: usize,
    pub precision: Option<usize>,
    pub align: Align,
    pub fill: u8,
    /// What a number that is not negative starts with, or 0.
    pub plus: u8,
    /// C's `#`.
    pub is_alternate: bool,
    pub is_upper: bool,
}

impl Field {
    pub const PLAIN: Self = Self {
        width: 0,
        precision: None,
        align: Align::Right,
        fill: b' ',
        plus: 0,
        is_alternate: false,
        is_upper: false,
    };

    pub fn cased(&self, letter: u8) -> u8 {
        if self.is_upper { letter.to_ascii_uppercase() } else { letter }
    }

    pub fn digit(&self, value: u8) -> u8 {
        if value < 10 { b'0' + value } else { self.cased(b'a' + value - 10) }
    }

    pub fn sign(&self, is_negative: bool) -> u8 {
        if is_negative { b'-' } else { self.plus }
    }

    /// Writes all that comes before a body of `length` bytes, and returns the padding that must follow it. `base` is
    /// the letter of a `0x` or a `0b`, or 0.
    #[inline(never)]
    pub fn open(&self, sink: &mut Sink, sign: u8, base: u8, length: usize) -> usize {
        let padding = self.width.saturating_sub(usize::from(sign != 0) + 2 * usize::from(base != 0) + length);
        let padding_if = |align| if self.align == align { padding } else { 0 };
        sink.repeat(self.fill, padding_if(Align::Right));
        sink.repeat(sign, usize::from(sign != 0));
        if base != 0 {
            sink.put(b'0');
            sink.put(self.cased(base));
        }
        sink.repeat(self.fill, padding_if(Align::Inside));
        padding_if(Align::Left)
    }

    pub fn text(&self, sink: &mut Sink, text: &[u8]) {
        let padding = self.open(sink, 0, 0, text.len());
        sink.write(text);
        sink.repeat(self.fill, padding);
    }

    #[inline(never)]
    pub fn integer(&self, sink: &mut Sink, sign: u8, magnitude: u64, radix: u64) {
        let length = digit_count(magnitude, radix);
        let least = if self.is_alternate && radix == 8 { length + 1 } else { 0 }.max(self.precision.unwrap_or(1));
        let base = match radix {
            _ if !self.is_alternate || magnitude == 0 => 0,
            16 => b'x',
            2 => b'b',
            _ => 0,
        };
        let padding = self.open(sink, sign, base, length.max(least));
        self.digits(sink, magnitude, radix, least);
        sink.repeat(self.fill, padding);
    }

    /// At least `least` of them.
    #[inline(never)]
    pub fn digits(&self, sink: &mut Sink, value: u64, radix: u64, least: usize) {
        let length = digit_count(value, radix);
        sink.repeat(b'0', least.saturating_sub(length));
        let mut unit = radix.wrapping_pow(length.saturating_sub(1) as u32);
        for _ in 0..length {
            sink.put(self.digit((value / unit.max(1) % radix.max(2)) as u8));
            unit /= radix.max(2);
        }
    }
}

/// Zero has none.
pub fn digit_count(value: u64, radix: u64) -> usize {
    value.checked_ilog(radix).map_or(0, |log| log as usize + 1)
}
