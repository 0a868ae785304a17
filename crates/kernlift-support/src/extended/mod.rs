//! x87's `long double`, held as its 80 bits, with the processor's results but for the payloads of NaNs.

pub(crate) mod arithmetic;
pub(crate) mod number;

use core::cmp::Ordering;

use arithmetic::{add, compare, divide, log, multiply, sqrt, to_whole};
use number::{DOUBLE, HALF, Number, SINGLE, rounds_up};

pub(crate) const SIGN: u128 = 1 << 79;

export! {
    __kernlift_f80_add(a: u128, b: u128) -> u128 = add(read(a), read(b)).to_x87();
    __kernlift_f80_sub(a: u128, b: u128) -> u128 = add(read(a), read(b ^ SIGN)).to_x87();
    __kernlift_f80_mul(a: u128, b: u128) -> u128 = multiply(read(a), read(b)).to_x87();
    __kernlift_f80_div(a: u128, b: u128) -> u128 = divide(read(a), read(b)).to_x87();
    __kernlift_f80_sqrt(x: u128) -> u128 = sqrt(read(x)).to_x87();
    __kernlift_f80_log(x: u128) -> u128 = log(read(x)).to_x87();
    __kernlift_f80_compare(a: u128, b: u128) -> u32 = relation(compare(read(a), read(b)));
    __kernlift_f80_minimumnum(a: u128, b: u128) -> u128 = extreme(a, b, Ordering::Less);
    __kernlift_f80_maximumnum(a: u128, b: u128) -> u128 = extreme(a, b, Ordering::Greater);

    __kernlift_f80_trunc(x: u128) -> u128 = to_whole(read(x), |_, _| false).to_x87();
    __kernlift_f80_floor(x: u128) -> u128 = to_whole(read(x), |_, rest| rest != 0 && x & SIGN != 0).to_x87();
    __kernlift_f80_ceil(x: u128) -> u128 = to_whole(read(x), |_, rest| rest != 0 && x & SIGN == 0).to_x87();
    __kernlift_f80_round(x: u128) -> u128 = to_whole(read(x), |_, rest| rest >= HALF).to_x87();
    __kernlift_f80_rint(x: u128) -> u128 = to_whole(read(x), rounds_up).to_x87();

    __kernlift_f64_to_f80(x: f64) -> u128 = Number::decode(x.to_bits().into(), DOUBLE).to_x87();
    __kernlift_f80_to_f64(x: u128) -> f64 = f64::from_bits(read(x).encode(DOUBLE) as u64);
    __kernlift_f80_to_f32(x: u128) -> f32 = f32::from_bits(read(x).encode(SINGLE) as u32);
    __kernlift_u128_to_f80(n: u128) -> u128 = Number::new(false, n, 0).to_x87();
    __kernlift_i128_to_f80(n: i128) -> u128 = Number::new(n < 0, n.unsigned_abs(), 0).to_x87();
    __kernlift_f80_to_integer(x: u128) -> u128 = wrapping_integer(read(x));
}

fn read(bits: u128) -> Number {
    Number::from_x87(bits)
}

/// The bit that LLVM's `fcmp` predicates have if they hold for this outcome.
fn relation(order: Option<Ordering>) -> u32 {
    match order {
        Some(Ordering::Equal) => 1,
        Some(Ordering::Greater) => 2,
        Some(Ordering::Less) => 4,
        None => 8,
    }
}

/// Prefers a number to a NaN, and takes −0 for less than +0.
fn extreme(a: u128, b: u128, wanted: Ordering) -> u128 {
    match compare(read(a), read(b)) {
        Some(order) if order.then((b & SIGN).cmp(&(a & SIGN))) == wanted => a,
        None if read(b).class == number::Class::Nan => a,
        _ => b,
    }
}

fn wrapping_integer(x: Number) -> u128 {
    let whole = x.split_at(0).0;
    if x.is_negative { whole.wrapping_neg() } else { whole }
}
