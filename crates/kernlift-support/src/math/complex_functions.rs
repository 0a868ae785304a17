//! C's `complex.h` for `double`, with the infinities, signed zeros and branch cuts of Annex G.

use core::f64::consts::{FRAC_PI_2, LN_2};

use super::complex::multiply;
use super::real::Real;
use super::{Complex, exp, hyperbolic, inverse_trig::atan2, log, pow::hypot, trig};

type C = Complex<f64>;

const INFINITY: f64 = f64::INFINITY;
/// Beyond this, adding 1 changes nothing.
const LARGE: f64 = 1e18;

export! {
    __kernlift_cabs(x: f64, y: f64) -> f64 = hypot(x, y);
    __kernlift_carg(x: f64, y: f64) -> f64 = atan2(y, x);
    __kernlift_cproj(x: f64, y: f64) -> C = if is_infinite(x, y) { of(INFINITY, 0f64.copysign(y)) } else { of(x, y) };
    __kernlift_csqrt(x: f64, y: f64) -> C = sqrt(x, y);
    __kernlift_cexp(x: f64, y: f64) -> C = exponential(x, y);
    __kernlift_clog(x: f64, y: f64) -> C = of(log_of_length(x, y), atan2(y, x));
    __kernlift_cpow(x: f64, y: f64, u: f64, v: f64) -> C = {
        let exponent = multiply(u, v, log_of_length(x, y), atan2(y, x));
        exponential(exponent.re, exponent.im)
    };
    __kernlift_csinh(x: f64, y: f64) -> C = sinh(x, y);
    __kernlift_ccosh(x: f64, y: f64) -> C = cosh(x, y);
    __kernlift_ctanh(x: f64, y: f64) -> C = tanh(x, y);
    __kernlift_csin(x: f64, y: f64) -> C = swapped(sinh(y, x));
    __kernlift_ccos(x: f64, y: f64) -> C = cosh(-y, x);
    __kernlift_ctan(x: f64, y: f64) -> C = swapped(tanh(y, x));
    __kernlift_casin(x: f64, y: f64) -> C = asin(x, y);
    __kernlift_cacos(x: f64, y: f64) -> C = acos(x, y);
    __kernlift_catan(x: f64, y: f64) -> C = swapped(atanh(y, x));
    __kernlift_casinh(x: f64, y: f64) -> C = swapped(asin(y, x));
    __kernlift_catanh(x: f64, y: f64) -> C = atanh(x, y);
    __kernlift_cacosh(x: f64, y: f64) -> C = {
        let angle = acos(x, y);
        of(angle.im.abs(), angle.re.copysign(y))
    };
}

fn of(re: f64, im: f64) -> C {
    Complex { re, im }
}

fn swapped(z: C) -> C {
    of(z.im, z.re)
}

fn is_infinite(x: f64, y: f64) -> bool {
    x.is_infinite() || y.is_infinite()
}

/// A product in which an exact zero wins over an infinity or a NaN.
fn times(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0f64.copysign(a).times_sign_of(b) } else { a * b }
}

/// `factor`·eˣ, also where eˣ alone overflows.
fn times_exp(factor: f64, x: f64) -> f64 {
    if x > 700.0 {
        let quarter = exp::exp(x / 4.0);
        times(times(times(times(factor, quarter), quarter), quarter), quarter)
    } else {
        times(factor, exp::exp(x))
    }
}

fn sqrt(x: f64, y: f64) -> C {
    if y.is_infinite() || x == 0.0 && y == 0.0 {
        return of(y.abs(), y);
    }
    let size = x.abs().max(y.abs());
    let scale = f64::two_to(if size > 1e300 { -2 } else { 300 * i32::from(size < 1e-290) });
    let (a, b) = (x.abs() * scale * scale, y * scale * scale);
    let large = Real::sqrt((a + hypot(a, b)) / 2.0) / scale;
    let small = y.abs() / (2.0 * large);
    if x < 0.0 { of(small, large.copysign(y)) } else { of(large, small.copysign(y)) }
}

fn exponential(x: f64, y: f64) -> C {
    let (sin, cos) = trig::sincos(y);
    match x {
        INFINITY if !y.is_finite() => of(x, sin),
        _ if x.is_finite() && !y.is_finite() => of(cos, sin),
        _ => of(times_exp(cos, x), times_exp(sin, x)),
    }
}

fn log_of_length(x: f64, y: f64) -> f64 {
    let length = hypot(x, y);
    if (0.75..1.5).contains(&length) {
        let (a, b) = (x.abs().max(y.abs()), x.abs().min(y.abs()));
        let (high, low) = (a * a, b * b);
        let excess = if high < 0.5 { (high - 0.5) + (low - 0.5) } else { (high - 1.0) + low };
        return log::log1p(excess + (a.fma(a, -high) + b.fma(b, -low))) / 2.0;
    }
    let shift = if length > 1e300 { -60 } else { 60 * i32::from(length < 1e-290) };
    log::log(hypot(x * f64::two_to(shift), y * f64::two_to(shift))) - f64::from(shift) * LN_2
}

/// `a`·sinh x and `b`·cosh x.
fn times_sinh_and_cosh(x: f64, a: f64, b: f64) -> C {
    if x.abs() > 700.0 {
        let root = exp::exp(x.abs() / 2.0 - 350.0);
        let half = |factor| times(times(times(factor, exp::exp(700.0) / 2.0), root), root);
        return of(half(a).times_sign_of(x), half(b));
    }
    of(times(a, hyperbolic::sinh(x)), times(b, hyperbolic::cosh(x)))
}

fn sinh(x: f64, y: f64) -> C {
    let (sin, cos) = trig::sincos(y);
    if x.is_infinite() && !y.is_finite() { of(x, sin) } else { times_sinh_and_cosh(x, cos, sin) }
}

fn cosh(x: f64, y: f64) -> C {
    let (sin, cos) = trig::sincos(y);
    if x.is_infinite() && !y.is_finite() { of(INFINITY, sin) } else { swapped(times_sinh_and_cosh(x, sin, cos)) }
}

fn tanh(x: f64, y: f64) -> C {
    let (sin, cos) = trig::sincos(y);
    if x.is_infinite() || x.abs() > 22.0 && y.is_finite() {
        return of(1f64.copysign(x), times(4.0 * sin * cos, exp::exp(-2.0 * x.abs())));
    }
    let (sinh, cosh) = (hyperbolic::sinh(x), hyperbolic::cosh(x));
    let norm = sinh * sinh + cos * cos;
    of(if x == 0.0 { x } else { sinh * cosh / norm }, if y == 0.0 { y } else { sin * cos / norm })
}

/// The imaginary part of asin, with √(1 − z) and √(1 + z), unless z is too large for those. Kahan's method.
fn arc(x: f64, y: f64) -> (f64, Option<(C, C)>) {
    if x.abs() > LARGE || y.abs() > LARGE {
        return ((log_of_length(x, y) + LN_2).copysign(y), None);
    }
    let (minus, plus) = (sqrt(1.0 - x, -y), sqrt(1.0 + x, y));
    (hyperbolic::asinh(minus.re * plus.im - minus.im * plus.re).copysign(y), Some((minus, plus)))
}

fn asin(x: f64, y: f64) -> C {
    let (im, roots) = arc(x, y);
    let across = roots.map_or(y.abs(), |(minus, plus)| minus.re * plus.re - minus.im * plus.im);
    of(if x == 0.0 { x } else { atan2(x, across) }, im)
}

fn acos(x: f64, y: f64) -> C {
    let (im, roots) = arc(x, y);
    let re = roots.map_or_else(|| atan2(y.abs(), x), |(minus, plus)| 2.0 * atan2(minus.re, plus.re));
    of(if x == 0.0 { FRAC_PI_2 } else { re }, -im)
}

fn atanh(x: f64, y: f64) -> C {
    let a = x.abs();
    if a > LARGE || y.abs() > LARGE {
        let length = hypot(x / 2.0, y / 2.0);
        let re = if is_infinite(x, y) { 0.0 } else { a / 4.0 / length / length };
        return of(re.copysign(x), if y.is_nan() || re.is_nan() { f64::NAN } else { FRAC_PI_2.copysign(y) });
    }
    let re = match a {
        0.0 => 0.0,
        1.0 if y.abs() < 1.0 / LARGE => (LN_2 - log::log(y.abs())) / 2.0,
        _ => log::log1p(4.0 * a / ((1.0 - a) * (1.0 - a) + y * y)) / 4.0,
    };
    of(re.copysign(x), atan2(2.0 * y, (1.0 - a) * (1.0 + a) - y * y) / 2.0)
}
