//! C's `abs`, and the 128-bit operations for which back ends would call compiler-rt, which devices lack.

const TWO_TO_64: f64 = 18446744073709551616.0;

export! {
    __kernlift_abs(n: i32) -> i32 = n.wrapping_abs();
    __kernlift_labs(n: i64) -> i64 = n.wrapping_abs();
    __kernlift_llabs(n: i64) -> i64 = n.wrapping_abs();

    __kernlift_udiv128(a: u128, b: u128) -> u128 = divide(a, b).0;
    __kernlift_urem128(a: u128, b: u128) -> u128 = divide(a, b).1;
    __kernlift_sdiv128(a: i128, b: i128) -> i128 = signed(divide(a.unsigned_abs(), b.unsigned_abs()).0, a ^ b < 0);
    __kernlift_srem128(a: i128, b: i128) -> i128 = signed(divide(a.unsigned_abs(), b.unsigned_abs()).1, a < 0);

    __kernlift_u128_to_f32(n: u128) -> f32 = to_f32(n);
    __kernlift_u128_to_f64(n: u128) -> f64 = to_f64(n);
    __kernlift_i128_to_f32(n: i128) -> f32 = to_f32(n.unsigned_abs()) * if n < 0 { -1.0 } else { 1.0 };
    __kernlift_i128_to_f64(n: i128) -> f64 = to_f64(n.unsigned_abs()) * if n < 0 { -1.0 } else { 1.0 };
    __kernlift_f64_to_u128(x: f64) -> u128 = from_f64(x);
    __kernlift_f64_to_i128(x: f64) -> i128 =
        signed(from_f64(x.abs()).min(i128::MAX as u128 + u128::from(x < 0.0)), x < 0.0);
}

fn signed(magnitude: u128, is_negative: bool) -> i128 {
    (if is_negative { magnitude.wrapping_neg() } else { magnitude }) as i128
}

/// Quotient and remainder. As with the instruction, dividing by zero has no meaningful result.
fn divide(mut rest: u128, divisor: u128) -> (u128, u128) {
    if divisor == 0 || divisor > rest {
        return (0, rest);
    }
    if let Ok(small) = u64::try_from(rest)
        && let Some(quotient) = small.checked_div(divisor as u64)
    {
        return (quotient.into(), (small - quotient * divisor as u64).into());
    }
    let shift = divisor.leading_zeros() - rest.leading_zeros();
    let mut multiple = divisor << shift;
    let mut quotient = 0;
    for _ in 0..shift + 1 {
        let fits = rest >= multiple;
        rest -= if fits { multiple } else { 0 };
        quotient = quotient << 1 | u128::from(fits);
        multiple >>= 1;
    }
    (quotient, rest)
}

/// The leading 64 bits and their shift. The last bit also stands for those dropped, so that they still break a tie.
fn leading_bits(n: u128) -> (u64, u32) {
    let shift = 64 - ((n >> 64) as u64).leading_zeros();
    let kept = n >> shift;
    (kept as u64 | u64::from(kept << shift != n), shift)
}

fn to_f32(n: u128) -> f32 {
    let (bits, shift) = leading_bits(n);
    bits as f32 * f32::from_bits((127 + shift) << 23)
}

fn to_f64(n: u128) -> f64 {
    let (bits, shift) = leading_bits(n);
    bits as f64 * f64::from_bits(u64::from(1023 + shift) << 52)
}

/// Saturates, and takes NaN to zero, like `as`.
fn from_f64(x: f64) -> u128 {
    if x >= TWO_TO_64 * TWO_TO_64 {
        u128::MAX
    } else if x >= TWO_TO_64 {
        let significand = x.to_bits() & ((1 << 52) - 1) | 1 << 52;
        u128::from(significand) << ((x.to_bits() >> 52) - 1075)
    } else {
        u128::from(x as u64)
    }
}
