//! C's `math.h`, less the functions that are exact instructions, and what Rust's float methods need beyond it.
//!
//! The common functions are straight-line code without tables, so that they widen to any number of lanes, and their
//! `float` forms compute in `f32`. The other `float` functions round the result of their `double` twin.
//! The order of operations carries the rounding errors, so none of this may be compiled with fast-math flags.

pub(crate) mod complex;
mod complex_functions;
mod erf;
mod exp;
mod gamma;
mod hyperbolic;
mod inverse_trig;
mod log;
mod parts;
mod pow;
mod real;
mod remainder;
mod soft_fma;
mod trig;
mod wide;

use core::ffi::c_char;

pub use complex::Complex;
pub use complex_functions::*;
pub(crate) use real::Arithmetic;
use real::Real;

export! {
    __kernlift_acos(x: f64) -> f64 = inverse_trig::acos(x);
    __kernlift_acosh(x: f64) -> f64 = hyperbolic::acosh(x);
    __kernlift_asin(x: f64) -> f64 = inverse_trig::asin(x);
    __kernlift_asinh(x: f64) -> f64 = hyperbolic::asinh(x);
    __kernlift_atan(x: f64) -> f64 = inverse_trig::atan(x);
    __kernlift_atan2(y: f64, x: f64) -> f64 = inverse_trig::atan2(y, x);
    __kernlift_atanh(x: f64) -> f64 = hyperbolic::atanh(x);
    __kernlift_cbrt(x: f64) -> f64 = pow::cbrt(x);
    __kernlift_cos(x: f64) -> f64 = trig::cos(x);
    __kernlift_cosh(x: f64) -> f64 = hyperbolic::cosh(x);
    __kernlift_erf(x: f64) -> f64 = erf::erf(x);
    __kernlift_erfc(x: f64) -> f64 = erf::erfc(x);
    __kernlift_exp(x: f64) -> f64 = exp::exp(x);
    __kernlift_exp10(x: f64) -> f64 = exp::exp10(x);
    __kernlift_exp2(x: f64) -> f64 = exp::exp2(x);
    __kernlift_expm1(x: f64) -> f64 = exp::expm1(x);
    __kernlift_fdim(x: f64, y: f64) -> f64 = parts::fdim(x, y);
    __kernlift_fmod(x: f64, y: f64) -> f64 = remainder::fmod(x, y);
    __kernlift_frexp(x: f64, exponent: &mut i32) -> f64 = store_second(parts::frexp(x), exponent);
    __kernlift_hypot(x: f64, y: f64) -> f64 = pow::hypot(x, y);
    __kernlift_ilogb(x: f64) -> i32 = parts::ilogb(x);
    __kernlift_j0(x: f64) -> f64 = libm::j0(x);
    __kernlift_j1(x: f64) -> f64 = libm::j1(x);
    __kernlift_jn(n: i32, x: f64) -> f64 = libm::jn(n, x);
    __kernlift_ldexp(x: f64, n: i32) -> f64 = x.scalbn(n);
    __kernlift_lgamma(x: f64) -> f64 = gamma::lgamma(x);
    __kernlift_lgamma_r(x: f64, sign: &mut i32) -> f64 = store_second(gamma::lgamma_r(x), sign);
    __kernlift_llrint(x: f64) -> i64 = x.rint() as i64;
    __kernlift_llround(x: f64) -> i64 = Real::round(x) as i64;
    __kernlift_log(x: f64) -> f64 = log::log(x);
    __kernlift_log10(x: f64) -> f64 = log::log10(x);
    __kernlift_log1p(x: f64) -> f64 = log::log1p(x);
    __kernlift_log2(x: f64) -> f64 = log::log2(x);
    __kernlift_logb(x: f64) -> f64 = parts::logb(x);
    __kernlift_lrint(x: f64) -> i64 = x.rint() as i64;
    __kernlift_lround(x: f64) -> i64 = Real::round(x) as i64;
    __kernlift_modf(x: f64, whole: &mut f64) -> f64 = store_second(parts::modf(x), whole);
    __kernlift_nan(_tag: *const c_char) -> f64 = f64::NAN;
    __kernlift_nextafter(x: f64, y: f64) -> f64 = parts::nextafter(x, y);
    __kernlift_pow(x: f64, y: f64) -> f64 = pow::pow(x, y);
    __kernlift_powi(x: f64, n: i32) -> f64 = pow::powi(x, n);
    __kernlift_remainder(x: f64, y: f64) -> f64 = remainder::remquo(x, y).0;
    __kernlift_remquo(x: f64, y: f64, quotient: &mut i32) -> f64 = store_second(remainder::remquo(x, y), quotient);
    __kernlift_scalbln(x: f64, n: i64) -> f64 = parts::scalbln(x, n);
    __kernlift_scalbn(x: f64, n: i32) -> f64 = x.scalbn(n);
    __kernlift_sin(x: f64) -> f64 = trig::sin(x);
    __kernlift_sincos(x: f64, sin: &mut f64, cos: &mut f64) -> () = (*sin, *cos) = trig::sincos(x);
    __kernlift_sinh(x: f64) -> f64 = hyperbolic::sinh(x);
    __kernlift_soft_fma(x: f64, y: f64, z: f64) -> f64 = soft_fma::fma(x, y, z);
    __kernlift_tan(x: f64) -> f64 = trig::tan(x);
    __kernlift_tanh(x: f64) -> f64 = hyperbolic::tanh(x);
    __kernlift_tgamma(x: f64) -> f64 = gamma::tgamma(x);
    __kernlift_y0(x: f64) -> f64 = libm::y0(x);
    __kernlift_y1(x: f64) -> f64 = libm::y1(x);
    __kernlift_yn(n: i32, x: f64) -> f64 = libm::yn(n, x);
    __kernlift___muldc3(a: f64, b: f64, c: f64, d: f64) -> Complex<f64> = complex::multiply(a, b, c, d);
    __kernlift___divdc3(a: f64, b: f64, c: f64, d: f64) -> Complex<f64> = complex::divide(a, b, c, d);
}

export! {
    __kernlift_acosf(x: f32) -> f32 = inverse_trig::acos(x);
    __kernlift_acoshf(x: f32) -> f32 = hyperbolic::acosh(x.into()) as f32;
    __kernlift_asinf(x: f32) -> f32 = inverse_trig::asin(x);
    __kernlift_asinhf(x: f32) -> f32 = hyperbolic::asinh(x.into()) as f32;
    __kernlift_atan2f(y: f32, x: f32) -> f32 = inverse_trig::atan2(y, x);
    __kernlift_atanf(x: f32) -> f32 = inverse_trig::atan(x);
    __kernlift_atanhf(x: f32) -> f32 = hyperbolic::atanh(x.into()) as f32;
    __kernlift_cbrtf(x: f32) -> f32 = pow::cbrt(x.into()) as f32;
    __kernlift_cosf(x: f32) -> f32 = trig::cos(x);
    __kernlift_coshf(x: f32) -> f32 = hyperbolic::cosh(x.into()) as f32;
    __kernlift_erfcf(x: f32) -> f32 = erf::erfc(x.into()) as f32;
    __kernlift_erff(x: f32) -> f32 = erf::erf(x);
    __kernlift_exp10f(x: f32) -> f32 = exp::exp10(x);
    __kernlift_exp2f(x: f32) -> f32 = exp::exp2(x);
    __kernlift_expf(x: f32) -> f32 = exp::exp(x);
    __kernlift_expm1f(x: f32) -> f32 = exp::expm1(x.into()) as f32;
    __kernlift_fdimf(x: f32, y: f32) -> f32 = parts::fdim(x, y);
    __kernlift_fmodf(x: f32, y: f32) -> f32 = remainder::fmod(x, y);
    __kernlift_frexpf(x: f32, exponent: &mut i32) -> f32 = store_second(parts::frexp(x), exponent);
    __kernlift_hypotf(x: f32, y: f32) -> f32 = pow::hypot(x, y);
    __kernlift_ilogbf(x: f32) -> i32 = parts::ilogb(x);
    __kernlift_j0f(x: f32) -> f32 = libm::j0(x.into()) as f32;
    __kernlift_j1f(x: f32) -> f32 = libm::j1(x.into()) as f32;
    __kernlift_jnf(n: i32, x: f32) -> f32 = libm::jn(n, x.into()) as f32;
    __kernlift_ldexpf(x: f32, n: i32) -> f32 = x.scalbn(n);
    __kernlift_lgammaf(x: f32) -> f32 = gamma::lgamma(x.into()) as f32;
    __kernlift_lgammaf_r(x: f32, sign: &mut i32) -> f32 = store_second(gamma::lgamma_r(x.into()), sign) as f32;
    __kernlift_llrintf(x: f32) -> i64 = x.rint() as i64;
    __kernlift_llroundf(x: f32) -> i64 = Real::round(x) as i64;
    __kernlift_log10f(x: f32) -> f32 = log::log10(x);
    __kernlift_log1pf(x: f32) -> f32 = log::log1p(x.into()) as f32;
    __kernlift_log2f(x: f32) -> f32 = log::log2(x);
    __kernlift_logbf(x: f32) -> f32 = parts::logb(x);
    __kernlift_logf(x: f32) -> f32 = log::logf(x);
    __kernlift_lrintf(x: f32) -> i64 = x.rint() as i64;
    __kernlift_lroundf(x: f32) -> i64 = Real::round(x) as i64;
    __kernlift_modff(x: f32, whole: &mut f32) -> f32 = store_second(parts::modf(x), whole);
    __kernlift_nanf(_tag: *const c_char) -> f32 = f32::NAN;
    __kernlift_nextafterf(x: f32, y: f32) -> f32 = parts::nextafter(x, y);
    __kernlift_powf(x: f32, y: f32) -> f32 = pow::pow(x, y);
    __kernlift_powif(x: f32, n: i32) -> f32 = pow::powi(x, n);
    __kernlift_remainderf(x: f32, y: f32) -> f32 = remainder::remquo(x, y).0;
    __kernlift_remquof(x: f32, y: f32, quotient: &mut i32) -> f32 = store_second(remainder::remquo(x, y), quotient);
    __kernlift_scalblnf(x: f32, n: i64) -> f32 = parts::scalbln(x, n);
    __kernlift_scalbnf(x: f32, n: i32) -> f32 = x.scalbn(n);
    __kernlift_sincosf(x: f32, sin: &mut f32, cos: &mut f32) -> () = (*sin, *cos) = trig::sincos(x);
    __kernlift_sinf(x: f32) -> f32 = trig::sin(x);
    __kernlift_sinhf(x: f32) -> f32 = hyperbolic::sinh(x.into()) as f32;
    __kernlift_soft_fmaf(x: f32, y: f32, z: f32) -> f32 = soft_fma::fmaf(x, y, z);
    __kernlift_tanf(x: f32) -> f32 = trig::tan(x);
    __kernlift_tanhf(x: f32) -> f32 = hyperbolic::tanh(x);
    __kernlift_tgammaf(x: f32) -> f32 = gamma::tgamma(x.into()) as f32;
    __kernlift_y0f(x: f32) -> f32 = libm::y0(x.into()) as f32;
    __kernlift_y1f(x: f32) -> f32 = libm::y1(x.into()) as f32;
    __kernlift_ynf(n: i32, x: f32) -> f32 = libm::yn(n, x.into()) as f32;
    __kernlift___mulsc3(a: f32, b: f32, c: f32, d: f32) -> Complex<f32> = complex::multiply(a, b, c, d);
    __kernlift___divsc3(a: f32, b: f32, c: f32, d: f32) -> Complex<f32> = complex::divide_singles(a, b, c, d);
}

fn store_second<A, B>((first, second): (A, B), place: &mut B) -> A {
    *place = second;
    first
}
