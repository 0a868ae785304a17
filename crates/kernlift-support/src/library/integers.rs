//! Reading, dividing and byte-swapping integers.

use super::cursor::{Cursor, End};
use super::errno;

#[repr(C)]
struct Division<T> {
    quotient: T,
    remainder: T,
}

/// C23 added the prefix `0b`, so glibc has a second symbol for each function.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standard {
    C17,
    C23,
}

macro_rules! readers {
    ($read:ident, $standard:ident: $($name:ident)*) => {
        stand_in! {$(
            $name(text: *const u8, end: End, base: u32) -> u64 = $read(Cursor::new(text), end, base, Standard::$standard);
        )*}
    };
}

readers!(signed, C17: strtol strtoll strtoq strtoimax);
readers!(signed, C23: __isoc23_strtol __isoc23_strtoll __isoc23_strtoimax);
readers!(unsigned, C17: strtoul strtoull strtouq strtoumax);
readers!(unsigned, C23: __isoc23_strtoul __isoc23_strtoull __isoc23_strtoumax);

stand_in! {
    atoi(text: *const u8) -> u32 = strtol(text, None, 10) as u32;
    atol(text: *const u8) -> u64 = strtol(text, None, 10);
    atoll(text: *const u8) -> u64 = strtol(text, None, 10);

    div(a: i32, b: i32) -> Division<i32> = Division { quotient: a / b, remainder: a % b };
    ldiv(a: i64, b: i64) -> Division<i64> = Division { quotient: a / b, remainder: a % b };
    lldiv(a: i64, b: i64) -> Division<i64> = ldiv(a, b);
    imaxdiv(a: i64, b: i64) -> Division<i64> = ldiv(a, b);
    imaxabs(n: i64) -> i64 = n.wrapping_abs();

    ffs(n: u32) -> u32 = ffsl(n.into());
    ffsl(n: u64) -> u32 = if n == 0 { 0 } else { n.trailing_zeros() + 1 };
    ffsll(n: u64) -> u32 = ffsl(n);

    htons(n: u16) -> u16 = n.swap_bytes();
    ntohs(n: u16) -> u16 = n.swap_bytes();
    htonl(n: u32) -> u32 = n.swap_bytes();
    ntohl(n: u32) -> u32 = n.swap_bytes();
}

fn signed(text: Cursor, end: End, base: u32, standard: Standard) -> u64 {
    let (is_negative, magnitude) = read(text, end, base, standard);
    let limit = i64::MAX as u64 + u64::from(is_negative);
    with_sign(is_negative, magnitude.filter(|&magnitude| magnitude <= limit), limit)
}

fn unsigned(text: Cursor, end: End, base: u32, standard: Standard) -> u64 {
    let (is_negative, magnitude) = read(text, end, base, standard);
    with_sign(is_negative, magnitude, u64::MAX)
}

fn with_sign(is_negative: bool, magnitude: Option<u64>, limit: u64) -> u64 {
    let Some(magnitude) = magnitude else {
        errno::set(errno::OUT_OF_RANGE);
        return limit;
    };
    if is_negative { magnitude.wrapping_neg() } else { magnitude }
}

/// Whether the number is negative, and its magnitude if that fits.
fn read(start: Cursor, end: End, base: u32, standard: Standard) -> (bool, Option<u64>) {
    if base == 1 || base > 36 {
        errno::set(errno::INVALID);
        return (false, Some(0));
    }
    let mut text = start;
    text.skip_space();
    let is_negative = text.take_sign();
    let mut has_prefix =
        |prefix, own| (base == 0 || base == own) && text.attempt(|it| it.skip_word(prefix) && it.is_at_digit(own));
    let base = match base {
        _ if has_prefix(b"0x", 16) => 16,
        _ if standard == Standard::C23 && has_prefix(b"0b", 2) => 2,
        0 if text.is_at_digit(1) => 8,
        0 => 10,
        _ => base,
    };
    let (has_digits, mut magnitude) = (text.is_at_digit(base), Some(0u64));
    while let Some(digit) = text.take_digit(base) {
        magnitude = magnitude.and_then(|so_far| so_far.checked_mul(base.into())?.checked_add(digit.into()));
    }
    if has_digits { text } else { start }.report(end);
    (is_negative, magnitude)
}
