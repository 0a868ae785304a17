//! C's `%f`, `%e`, `%g` and `%a`.

use super::decimal::{DOUBLE_WORDS, Decimal, EXTENDED_WORDS};
use super::field::{Field, digit_count};
use super::sink::Sink;

const DEFAULT_PRECISION: usize = 6;

/// A float's parts. Its value is `mantissa` times 2 to the `exponent`.
#[derive(Clone, Copy)]
pub struct Float {
    is_negative: bool,
    /// The word for one that is not finite.
    pub special: Option<&'static [u8; 3]>,
    mantissa: u64,
    exponent: i32,
    /// How many of the mantissa's bits `%a` puts after the point.
    fraction_bits: u32,
}

impl Float {
    pub fn double(bits: u64) -> Self {
        let (biased, fraction) = ((bits >> 52) as i32 & 0x7ff, bits & ((1 << 52) - 1));
        Self {
            is_negative: bits >> 63 != 0,
            special: (biased == 0x7ff).then_some(if fraction == 0 { b"inf" } else { b"nan" }),
            mantissa: fraction | u64::from(biased != 0) << 52,
            exponent: biased.max(1) - 1075,
            fraction_bits: 52,
        }
    }

    pub fn extended(mantissa: u64, top: u16) -> Self {
        let biased = i32::from(top & 0x7fff);
        Self {
            is_negative: top >> 15 != 0,
            special: (biased == 0x7fff).then_some(if mantissa << 1 == 0 { b"inf" } else { b"nan" }),
            mantissa,
            exponent: biased.max(1) - 16446,
            fraction_bits: 60,
        }
    }

    /// `style` is the conversion's letter, in lower case. Where `is_extended` is known to be false, the large frame
    /// that a `long double` needs is optimised away.
    #[inline(always)]
    pub fn write(&self, sink: &mut Sink, field: &Field, style: u8, is_extended: bool) {
        if is_extended {
            self.write_with::<EXTENDED_WORDS>(sink, field, style);
        } else {
            self.write_with::<DOUBLE_WORDS>(sink, field, style);
        }
    }

    #[inline(never)]
    fn write_with<const WORDS: usize>(&self, sink: &mut Sink, field: &Field, style: u8) {
        self.write_using(sink, field, style, &mut [0; WORDS]);
    }

    #[inline(never)]
    fn write_using(&self, sink: &mut Sink, field: &Field, style: u8, words: &mut [u32]) {
        let sign = field.sign(self.is_negative);
        let padding = match self.special {
            Some(word) => {
                let padding = field.open(sink, sign, 0, word.len());
                sink.write(&word.map(|letter| field.cased(letter)));
                padding
            }
            None if style == b'a' => self.hexadecimal(sink, field, sign),
            None => decimal(sink, field, sign, style, Decimal::new(words, self.mantissa, self.exponent)),
        };
        sink.repeat(field.fill, padding);
    }

    /// Returns the padding that must follow.
    fn hexadecimal(&self, sink: &mut Sink, field: &Field, sign: u8) -> usize {
        let mut exponent = if self.mantissa == 0 { 0 } else { self.exponent + self.fraction_bits as i32 };
        let exact = self.fraction_bits.saturating_sub(self.mantissa.trailing_zeros()).div_ceil(4) as usize;
        let shown = field.precision.unwrap_or(exact);
        let kept = shown.min(exact) as u32;
        let dropped = self.fraction_bits - 4 * kept;
        let (mut value, rest) = (self.mantissa >> dropped, self.mantissa << (63 - dropped) << 1);
        value = value.wrapping_add(u64::from(rest > 1 << 63 || rest == 1 << 63 && value % 2 == 1));
        // Only a `long double` can be rounded past a first digit of f.
        if value >> (4 * kept) == 16 {
            (value, exponent) = (value >> 4, exponent + 4);
        }
        let has_point = shown > 0 || field.is_alternate;
        let power = Power { letter: b'p', exponent: exponent.into(), least: 1 };
        let padding = field.open(sink, sign, b'x', 1 + usize::from(has_point) + shown + power.length());
        sink.put(field.digit((value >> (4 * kept)) as u8));
        sink.repeat(b'.', has_point.into());
        field.digits(sink, value & ((1 << (4 * kept)) - 1), 16, kept as usize);
        sink.repeat(b'0', shown - kept as usize);
        power.write(sink, field);
        padding
    }
}

/// Returns the padding that must follow.
fn decimal(sink: &mut Sink, field: &Field, sign: u8, style: u8, mut number: Decimal) -> usize {
    let precision = field.precision.unwrap_or(DEFAULT_PRECISION) as i64;
    // `%g` counts the first digit too.
    let after_first = if style == b'g' { precision.max(1) - 1 } else { precision };
    number.round(if style == b'f' { -precision } else { number.highest() - after_first });

    let highest = number.highest();
    let is_fixed = style == b'f' || style == b'g' && (-4..=after_first).contains(&highest);
    let before_point = if is_fixed { 0 } else { highest };
    let last = match style {
        b'f' => -precision,
        b'g' if !field.is_alternate => number.last().min(before_point),
        _ => highest - after_first,
    };
    let (first, has_point) = (highest.max(before_point), last < before_point || field.is_alternate);
    let power = (!is_fixed).then_some(Power { letter: b'e', exponent: highest, least: 2 });
    let length = (first - last) as usize + 1 + usize::from(has_point) + power.as_ref().map_or(0, Power::length);
    let padding = field.open(sink, sign, 0, length);
    for place in (last..first + 1).rev() {
        sink.put(b'0' + number.digit(place));
        if place == before_point && has_point {
            sink.put(b'.');
        }
    }
    power.inspect(|power| power.write(sink, field));
    padding
}

struct Power {
    letter: u8,
    exponent: i64,
    /// Digits.
    least: usize,
}

impl Power {
    fn length(&self) -> usize {
        2 + digit_count(self.exponent.unsigned_abs(), 10).max(self.least)
    }

    fn write(&self, sink: &mut Sink, field: &Field) {
        sink.put(field.cased(self.letter));
        sink.put(if self.exponent < 0 { b'-' } else { b'+' });
        field.digits(sink, self.exponent.unsigned_abs(), 10, self.least);
    }
}
