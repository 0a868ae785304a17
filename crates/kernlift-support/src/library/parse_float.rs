//! `strtod` and its kin, correctly rounded. `core` reads neither `long double` nor hexadecimal.

use super::big::Big;
use super::cursor::{Cursor, End};
use super::errno;
use crate::extended::number::{Class, DOUBLE, EXTENDED, Format, Number, SINGLE};

stand_in! {
    strtof(text: *const u8, end: End) -> f32 =
        f32::from_bits(read::<16>(Cursor::new(text), end, SINGLE).encode(SINGLE) as u32);
    strtod(text: *const u8, end: End) -> f64 =
        f64::from_bits(read::<88>(Cursor::new(text), end, DOUBLE).encode(DOUBLE) as u64);
    strtold(text: *const u8, end: End) -> u128 = read::<1216>(Cursor::new(text), end, EXTENDED).to_x87();
    atof(text: *const u8) -> f64 = strtod(text, None);
}

/// `LIMBS` hold more digits than any tie between two numbers of `format` has, and the power of 5 that goes with them.
#[inline(never)]
fn read<const LIMBS: usize>(start: Cursor, end: End, format: Format) -> Number {
    let mut text = start;
    text.skip_space();
    let is_negative = text.take_sign();
    let number = if text.skip_word(b"inf") {
        text.skip_word(b"inity");
        Number::infinity(false)
    } else if text.skip_word(b"nan") {
        text.attempt(skip_payload);
        Number::NAN
    } else {
        let is_hexadecimal = text.attempt(|it| it.skip_word(b"0x") && is_at_number(*it, 16));
        if !is_hexadecimal && !is_at_number(text, 10) {
            start.report(end);
            return Number::new(false, 0, 0);
        }
        finite::<LIMBS>(&mut text, is_hexadecimal, format)
    };
    text.report(end);
    if number.class == Class::Finite && number.is_out_of_range(format) {
        errno::set(errno::OUT_OF_RANGE);
    }
    Number { is_negative, ..number }
}

fn skip_payload(text: &mut Cursor) -> bool {
    text.skip_word(b"(") && {
        while text.skip(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {}
        text.skip_word(b")")
    }
}

fn is_at_number(mut text: Cursor, base: u32) -> bool {
    text.skip_word(b".");
    text.is_at_digit(base)
}

fn finite<const LIMBS: usize>(text: &mut Cursor, is_hexadecimal: bool, format: Format) -> Number {
    let (base, marker) = if is_hexadecimal { (16, b"p") } else { (10, b"e") };
    let (mut digits, mut places, mut has_point, mut has_more) = (Big::<LIMBS>::new(0), 0i64, false, false);
    loop {
        match text.take_digit(base) {
            // Two limbs stay free for the division.
            Some(digit) if digits.bits() < 32 * (LIMBS as i32 - 2) => {
                digits.multiply_add(base, digit);
                places -= i64::from(has_point);
            }
            Some(digit) => {
                has_more |= digit != 0;
                places += i64::from(!has_point);
            }
            None if !has_point && text.skip_word(b".") => has_point = true,
            None => break,
        }
    }
    let exponent = (if is_hexadecimal { 4 * places } else { places } + exponent(text, marker)).clamp(-99999, 99999);
    let (twos, fives) = (exponent as i32, if is_hexadecimal { 0 } else { exponent as i32 });
    // Within 2 of the number's logarithm.
    let size = digits.bits() + twos + (i64::from(fives) * 2_321_928 / 1_000_000) as i32;
    if digits.is_zero() || size < format.least_exponent() - 4 || size > 4 - format.least_exponent() {
        return Number::new(false, (!digits.is_zero()).into(), size);
    }
    scaled(&mut digits, twos, fives, has_more)
}

fn exponent(text: &mut Cursor, marker: &[u8]) -> i64 {
    let mut exponent = 0;
    text.attempt(|text| {
        if !text.skip_word(marker) {
            return false;
        }
        let sign = if text.take_sign() { -1 } else { 1 };
        let has_digits = text.is_at_digit(10);
        while let Some(digit) = text.take_digit(10) {
            exponent = (10 * exponent + sign * i64::from(digit)).clamp(-1 << 50, 1 << 50);
        }
        has_digits
    });
    exponent
}

/// `rest`·2^`twos`·5^`fives`, by long division.
fn scaled<const LIMBS: usize>(rest: &mut Big<LIMBS>, twos: i32, fives: i32, has_more: bool) -> Number {
    const BITS: i32 = 68;
    let mut divisor = Big::<LIMBS>::new(1);
    rest.multiply_by_power(5, fives);
    divisor.multiply_by_power(5, -fives);
    let shift = divisor.bits() - rest.bits();
    rest.multiply_by_power(2, shift);
    divisor.multiply_by_power(2, -shift);
    let mut quotient = 0;
    for _ in 0..=BITS {
        quotient = quotient << 1 | u128::from(rest.take(&divisor));
        rest.multiply_add(2, 0);
    }
    Number::new(false, quotient | u128::from(has_more || !rest.is_zero()), twos - shift - BITS)
}
