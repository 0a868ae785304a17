//! A float taken apart, and rounded back into a format.

/// A binary format whose leading bit is implied.
#[derive(Clone, Copy)]
pub struct Format {
    fraction_bits: u32,
    exponent_bits: u32,
}

pub const SINGLE: Format = Format { fraction_bits: 23, exponent_bits: 8 };
pub const DOUBLE: Format = Format { fraction_bits: 52, exponent_bits: 11 };
/// x87's, less the leading bit that it stores.
pub const EXTENDED: Format = Format { fraction_bits: 63, exponent_bits: 15 };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Finite,
    Infinite,
    Nan,
}

/// If finite, ±`significand`·2^`exponent`. An inexact one has at least 66 bits, of which the last is set.
#[derive(Clone, Copy)]
pub struct Number {
    pub class: Class,
    pub is_negative: bool,
    pub significand: u128,
    pub exponent: i32,
}

impl Format {
    /// The exponent of the last place of the subnormals.
    pub fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1)) - self.fraction_bits as i32
    }

    fn infinity(self) -> u128 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits
    }

    fn sign(self) -> u128 {
        1 << (self.exponent_bits + self.fraction_bits)
    }
}

impl Number {
    /// x87's, which is negative.
    pub const NAN: Self = Self { class: Class::Nan, is_negative: true, significand: 0, exponent: 0 };

    pub fn new(is_negative: bool, significand: u128, exponent: i32) -> Self {
        Self { class: Class::Finite, is_negative, significand, exponent }
    }

    pub fn infinity(is_negative: bool) -> Self {
        Self { class: Class::Infinite, is_negative, ..Self::NAN }
    }

    pub fn is_zero(self) -> bool {
        self.class == Class::Finite && self.significand == 0
    }

    /// A significand that is not zero comes to have 64 bits.
    #[inline(always)]
    pub fn decode(bits: u128, format: Format) -> Self {
        let (is_negative, magnitude) = (bits & format.sign() != 0, bits & (format.sign() - 1));
        if magnitude >= format.infinity() {
            return Self {
                is_negative,
                ..if magnitude > format.infinity() { Self::NAN } else { Self::infinity(false) }
            };
        }
        let steps = (magnitude >> format.fraction_bits).saturating_sub(1);
        let significand = (magnitude - (steps << format.fraction_bits)) as u64;
        let shift = significand.leading_zeros() % 64;
        Self::new(is_negative, (significand << shift).into(), format.least_exponent() + steps as i32 - shift as i32)
    }

    /// To nearest, with ties to even.
    #[inline(always)]
    pub fn encode(self, format: Format) -> u128 {
        let magnitude = match self.class {
            Class::Nan => format.infinity() | 1 << (format.fraction_bits - 1),
            Class::Infinite => format.infinity(),
            Class::Finite if self.significand == 0 => 0,
            Class::Finite => {
                let leading = self.exponent + 127 - self.significand.leading_zeros() as i32;
                let last = (leading - format.fraction_bits as i32).max(format.least_exponent());
                let (kept, rest) = self.split_at(last);
                // A carry out of the fraction goes into the exponent.
                let steps = (last - format.least_exponent()) as u128;
                ((steps << format.fraction_bits) + kept + u128::from(rounds_up(kept, rest))).min(format.infinity())
            }
        };
        magnitude | if self.is_negative { format.sign() } else { 0 }
    }

    /// Whether rounding this finite number overflows, or is inexact and underflows. x86 judges that after rounding.
    pub fn is_out_of_range(self, format: Format) -> bool {
        let rounded = |scale| Self::new(false, self.significand, self.exponent + scale).encode(format);
        let is_tiny = rounded(1) < 2 << format.fraction_bits;
        rounded(0) == format.infinity() || is_tiny && self.split_at(format.least_exponent()).1 != 0
    }

    /// The whole multiples of 2^`exponent`, and the rest as a fraction of 128 bits, which is zero only if exact.
    pub fn split_at(self, exponent: i32) -> (u128, u128) {
        match exponent - self.exponent {
            shift @ ..=0 => (self.significand.unbounded_shl(shift.unsigned_abs()), 0),
            shift @ 1..=128 => (self.significand.unbounded_shr(shift as u32), self.significand << (128 - shift)),
            _ => (0, (self.significand != 0).into()),
        }
    }

    pub fn from_x87(bits: u128) -> Self {
        let (top, fraction) = (bits >> 64, bits & (u64::MAX >> 1) as u128);
        match (top & 0x7fff, bits >> 63 & 1) {
            // The processor takes these for invalid, and for having the least normal exponent.
            (1.., 0) => Self::NAN,
            (0, 1) => Self::decode((top | 1) << 63 | fraction, EXTENDED),
            _ => Self::decode(top << 63 | fraction, EXTENDED),
        }
    }

    pub fn to_x87(self) -> u128 {
        let bits = self.encode(EXTENDED);
        let top = bits >> 63;
        top << 64 | u128::from(top & 0x7fff != 0) << 63 | bits & (u64::MAX >> 1) as u128
    }
}

pub const HALF: u128 = 1 << 127;

pub fn rounds_up(kept: u128, rest: u128) -> bool {
    rest > HALF || rest == HALF && kept & 1 == 1
}
