//! The functions that are computed to about 110 bits, and then rounded.

use super::Extended;
use super::precise::{LN_2, LN_10, ONE, Precise};
use crate::extended::number::Number;
use crate::math::complex::{Complex, Part};

stand_in! {
    expl(x: Extended) -> Extended = with(x, |x| Some(x.exp()));
    exp2l(x: Extended) -> Extended = with(x, |x| Some((x * LN_2).exp()));
    exp10l(x: Extended) -> Extended = with(x, |x| Some((x * LN_10).exp()));
    expm1l(x: Extended) -> Extended = with(x, |x| Some(x.exp_m1()));
    log2l(x: Extended) -> Extended = with(x, |x| Some(x.ln()? / LN_2));
    log10l(x: Extended) -> Extended = with(x, |x| Some(x.ln()? / LN_10));
    log1pl(x: Extended) -> Extended = with(x, Precise::ln_1p);
    powl(x: Extended, y: Extended) -> Extended = power(x, y);
    cbrtl(x: Extended) -> Extended = odd(x, |x| Some(x.ln()?.over(3).exp()));
    hypotl(x: Extended, y: Extended) -> Extended = match x.is_infinite() || y.is_infinite() {
        true => Extended::INFINITY,
        false => with(x, |x| Precise::of(y.parts()).map(|y| (x * x + y * y).sqrt())),
    };

    cabsl(z: Complex<Extended>) -> Extended = hypotl(z.re, z.im);
    cargl(z: Complex<Extended>) -> Extended = atan2l(z.im, z.re);

    sinl(x: Extended) -> Extended = with(x, |x| x.sin_after(0));
    cosl(x: Extended) -> Extended = with(x, |x| x.sin_after(1));
    sincosl(x: Extended, sine: *mut Extended, cosine: *mut Extended) = (*sine, *cosine) = (sinl(x), cosl(x));
    tanl(x: Extended) -> Extended = with(x, |x| Some(x.sin_after(0)? / x.sin_after(1)?));
    asinl(x: Extended) -> Extended = with(x, |x| Some(x.atan2(other_leg(x)?)));
    acosl(x: Extended) -> Extended = with(x, |x| Some(other_leg(x)?.atan2(x)));
    atanl(x: Extended) -> Extended = with(x, |x| Some(x.atan2(ONE)));
    atan2l(y: Extended, x: Extended) -> Extended = with(y, |y| Some(y.atan2(Precise::of(x.parts())?)));

    sinhl(x: Extended) -> Extended = odd(x, |x| Some(x.exp_m1()).map(|t| (t + t / (t + ONE)).times_two_to(-1)));
    coshl(x: Extended) -> Extended = with(x, |x| Some(x.exp()).map(|e| (e + ONE / e).times_two_to(-1)));
    tanhl(x: Extended) -> Extended = odd(x, |x| Some((x + x).exp_m1()).map(|t| t / (t + ONE + ONE)));
    asinhl(x: Extended) -> Extended = odd(x, |x| (x + x * x / (ONE + (ONE + x * x).sqrt())).ln_1p());
    acoshl(x: Extended) -> Extended =
        with(x, |x| Some(x - ONE).filter(|t| !t.is_negative).and_then(|t| (t + (t * (x + ONE)).sqrt()).ln_1p()));
    atanhl(x: Extended) -> Extended = odd(x, |x| Some(((x + x) / (ONE - x)).ln_1p()?.times_two_to(-1)));
}

/// `None` is NaN.
fn with(x: Extended, function: impl Fn(Precise) -> Option<Precise>) -> Extended {
    Precise::of(x.parts()).and_then(function).map_or_else(|| Number::NAN.into(), Precise::rounded)
}

fn odd(x: Extended, function: impl Fn(Precise) -> Option<Precise>) -> Extended {
    with(x.abs(), function).copysign(x)
}

/// Of a right triangle whose longest side is 1.
fn other_leg(x: Precise) -> Option<Precise> {
    (!x.exceeds_in_size(ONE)).then(|| ((ONE - x) * (ONE + x)).sqrt())
}

fn power(x: Extended, y: Extended) -> Extended {
    if y == Extended::ZERO || x == Extended::ONE || x == -Extended::ONE && y.is_infinite() {
        return Extended::ONE;
    }
    let (whole, fraction) = y.parts().split_at(0);
    with(x, |x| {
        if x.is_negative && fraction != 0 && !x.is_zero() && !x.is_infinite() {
            return None;
        }
        let is_odd = fraction == 0 && whole & 1 == 1;
        Some((Precise::of(y.parts())? * x.abs().ln()?).exp().with_sign(x.is_negative && is_odd))
    })
}
