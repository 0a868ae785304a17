//! Correctly rounded arithmetic in every format and rounding mode, which the host's own operators do not offer.
//! Operands come as `f64`, which holds every format's values exactly. Results are the format's bits.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    Nearest,
    NearestAway,
    Zero,
    Down,
    Up,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    pub bits: u8,
    fraction_bits: u8,
    /// Without them, the top exponent holds ordinary numbers and one NaN.
    has_infinities: bool,
}

/// `significand * 2^exponent`. Where bits were cut off, the lowest bit is set, far below any rounding position.
#[derive(Clone, Copy)]
struct Exact {
    negative: bool,
    significand: u128,
    exponent: i32,
}

impl Exact {
    fn of(finite: f64) -> Self {
        let (biased, fraction) = ((finite.to_bits() >> 52 & 0x7ff) as i32, finite.to_bits() & ((1 << 52) - 1));
        let significand = u128::from(fraction | u64::from(biased != 0) << 52);
        Self { negative: finite.is_sign_negative(), significand, exponent: biased.max(1) - 1075 }
    }

    fn with_top_bit_at(self, bit: u32) -> Self {
        let shift = bit - self.significand.ilog2();
        Self { significand: self.significand << shift, exponent: self.exponent - shift as i32, ..self }
    }

    fn add(self, other: Self) -> Self {
        let (mut large, mut small) = (self.with_top_bit_at(125), other.with_top_bit_at(125));
        if (large.exponent, large.significand) < (small.exponent, small.significand) {
            (large, small) = (small, large);
        }
        let shift = (large.exponent - small.exponent).min(127);
        let kept = small.significand >> shift;
        let aligned = kept | u128::from(kept << shift != small.significand);
        let same_sign = large.negative == small.negative;
        Self { significand: if same_sign { large.significand + aligned } else { large.significand - aligned }, ..large }
    }
}

impl Format {
    pub const E4M3: Self = Self { bits: 8, fraction_bits: 3, has_infinities: false };
    pub const E5M2: Self = Self::ieee(8, 2);
    pub const F16: Self = Self::ieee(16, 10);
    pub const BF16: Self = Self::ieee(16, 7);
    pub const TF32: Self = Self::ieee(19, 10);
    pub const F32: Self = Self::ieee(32, 23);
    pub const F64: Self = Self::ieee(64, 52);

    const fn ieee(bits: u8, fraction_bits: u8) -> Self {
        Self { bits, fraction_bits, has_infinities: true }
    }

    #[inline]
    pub fn sign(self) -> u64 {
        1 << (self.bits - 1)
    }

    /// PTX's canonical NaN, which is also the mask of all bits but the sign.
    #[inline]
    pub fn nan(self) -> u64 {
        self.sign() - 1
    }

    #[inline]
    pub fn mask(self) -> u64 {
        self.sign() | self.nan()
    }

    pub fn largest(self) -> u64 {
        self.nan() - if self.has_infinities { 1 << self.fraction_bits } else { 1 }
    }

    pub fn one(self) -> u64 {
        ((1 - self.least_exponent()) as u64) << self.fraction_bits
    }

    /// Of a normal number.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.bits - self.fraction_bits - 2))
    }

    /// Turns a subnormal number into a zero of its sign.
    #[inline]
    pub fn flush(self, bits: u64) -> u64 {
        if (bits & self.nan()) >> self.fraction_bits == 0 { bits & self.sign() } else { bits }
    }

    #[inline]
    pub fn widen(self, bits: u64) -> f64 {
        match self.bits {
            64 => f64::from_bits(bits),
            32 => f32::from_bits(bits as u32).into(),
            _ => self.widen_small(bits),
        }
    }

    #[inline]
    fn widen_small(self, bits: u64) -> f64 {
        let magnitude = bits & self.nan();
        let value = if magnitude <= self.largest() {
            let biased = (magnitude >> self.fraction_bits).max(1) - 1;
            let exponent = biased as i32 + self.least_exponent() - i32::from(self.fraction_bits);
            f64::from((magnitude - (biased << self.fraction_bits)) as u32)
                * f64::from_bits(((exponent + 1023) as u64) << 52)
        } else if self.has_infinities && magnitude == self.largest() + 1 {
            f64::INFINITY
        } else {
            f64::NAN
        };
        f64::from_bits(value.to_bits() | bits >> (self.bits - 1) << 63)
    }

    /// Only `f64` keeps the payload of a NaN.
    #[inline]
    pub fn narrow(self, value: f64, rounding: Rounding) -> u64 {
        match self.bits {
            64 => value.to_bits(),
            _ if value.is_nan() => self.nan(),
            32 if rounding == Rounding::Nearest => (value as f32).to_bits().into(),
            _ if value.is_infinite() => self.signed(value < 0.0, self.largest() + 1),
            _ => {
                let Exact { negative, significand, exponent } = Exact::of(value);
                self.round_word(negative, significand as u64, exponent, rounding)
            }
        }
    }

    pub fn narrow_integer(self, value: i128, rounding: Rounding) -> u64 {
        self.round(Exact { negative: value < 0, significand: value.unsigned_abs(), exponent: 0 }, rounding)
    }

    pub fn add(self, a: f64, b: f64, rounding: Rounding) -> u64 {
        self.fma(a, 1.0, b, rounding)
    }

    pub fn mul(self, a: f64, b: f64, rounding: Rounding) -> u64 {
        self.fma(a, b, if a.is_sign_negative() == b.is_sign_negative() { 0.0 } else { -0.0 }, rounding)
    }

    pub fn fma(self, a: f64, b: f64, c: f64, rounding: Rounding) -> u64 {
        if !(a.is_finite() && b.is_finite() && c.is_finite()) {
            return self.narrow(a.mul_add(b, c), rounding);
        }
        if self.bits <= 32 {
            // The product is exact as an f64. Most often the sum is too, and then both differences give their term back.
            let (product, sum) = (a * b, a * b + c);
            if sum != 0.0 && sum - product == c && sum - c == product {
                return self.narrow(sum, rounding);
            }
        }
        let (a, b, c) = (Exact::of(a), Exact::of(b), Exact::of(c));
        let product = Exact {
            negative: a.negative != b.negative,
            significand: a.significand * b.significand,
            exponent: a.exponent + b.exponent,
        };
        let mut sum = match (product.significand, c.significand) {
            (_, 0) => product,
            (0, _) => c,
            _ => product.add(c),
        };
        if sum.significand == 0 && product.negative != c.negative {
            sum.negative = rounding == Rounding::Down;
        }
        self.round(sum, rounding)
    }

    pub fn div(self, a: f64, b: f64, rounding: Rounding) -> u64 {
        // An f64 has more than twice the digits of the other formats, so rounding twice to nearest does no harm.
        if rounding == Rounding::Nearest || !(a.is_finite() && b.is_finite()) || a == 0.0 || b == 0.0 {
            return self.narrow(a / b, rounding);
        }
        let (a, b) = (Exact::of(a).with_top_bit_at(125), Exact::of(b).with_top_bit_at(52));
        let significand = (a.significand / b.significand) | u128::from(a.significand % b.significand != 0);
        self.round(
            Exact { negative: a.negative != b.negative, significand, exponent: a.exponent - b.exponent },
            rounding,
        )
    }

    pub fn sqrt(self, a: f64, rounding: Rounding) -> u64 {
        if rounding == Rounding::Nearest || !a.is_finite() || a <= 0.0 {
            return self.narrow(a.sqrt(), rounding);
        }
        let a = Exact::of(a).with_top_bit_at(124);
        let square = a.significand << (a.exponent & 1);
        let root = square.isqrt();
        self.round(
            Exact { significand: root | u128::from(root * root != square), exponent: a.exponent >> 1, ..a },
            rounding,
        )
    }

    fn signed(self, negative: bool, magnitude: u64) -> u64 {
        magnitude | u64::from(negative) << (self.bits - 1)
    }

    fn round(self, Exact { negative, significand, exponent }: Exact, rounding: Rounding) -> u64 {
        let excess = 65_u32.saturating_sub(significand.leading_zeros());
        let kept = significand >> excess;
        self.round_word(
            negative,
            kept as u64 | u64::from(kept << excess != significand),
            exponent + excess as i32,
            rounding,
        )
    }

    /// The significand is below 2^63.
    #[inline]
    fn round_word(self, negative: bool, significand: u64, exponent: i32, rounding: Rounding) -> u64 {
        let Some(top_bit) = significand.checked_ilog2() else { return self.signed(negative, 0) };
        let result_exponent = (exponent + top_bit as i32).max(self.least_exponent());
        let cut = result_exponent - i32::from(self.fraction_bits) - exponent;
        // The bits that are cut off, as a fraction of 2^64.
        let (kept, rest) = match cut {
            ..=0 => (significand << -cut, 0),
            1..64 => (significand >> cut, significand << (64 - cut)),
            _ => (0, 1),
        };
        let towards_zero =
            rounding == Rounding::Zero || rounding == if negative { Rounding::Up } else { Rounding::Down };
        let increment = match rounding {
            Rounding::Nearest => rest > (1 << 63) - (kept & 1),
            Rounding::NearestAway => rest >= 1 << 63,
            _ => rest != 0 && !towards_zero,
        };
        // The leading one of `kept`, and a carry out of it, add themselves to the exponent field.
        let biased = (result_exponent - self.least_exponent()) as u64;
        let magnitude = (biased << self.fraction_bits) + kept + u64::from(increment);
        self.signed(negative, magnitude.min(self.largest() + u64::from(!towards_zero)))
    }
}

impl Rounding {
    #[inline]
    pub fn to_integral(self, value: f64) -> f64 {
        match self {
            Self::Nearest => value.round_ties_even(),
            Self::NearestAway => value.round(),
            Self::Zero => value.trunc(),
            Self::Down => value.floor(),
            Self::Up => value.ceil(),
        }
    }
}

/// PTX's `min` or `max`: a NaN loses unless `keep_nan`, and -0 is less than +0.
#[inline]
pub(crate) fn extreme(a: f64, b: f64, wanted: Ordering, keep_nan: bool) -> f64 {
    let picks_first = if a.is_nan() || b.is_nan() { a.is_nan() == keep_nan } else { a.total_cmp(&b) == wanted };
    if picks_first { a } else { b }
}
