//! C's `math.h`.

use core::ffi::c_char;

export! {
    __kernlift_acos(x: f64) -> f64 = libm::acos(x);
    __kernlift_acosh(x: f64) -> f64 = libm::acosh(x);
    __kernlift_asin(x: f64) -> f64 = libm::asin(x);
    __kernlift_asinh(x: f64) -> f64 = libm::asinh(x);
    __kernlift_atan(x: f64) -> f64 = libm::atan(x);
    __kernlift_atanh(x: f64) -> f64 = libm::atanh(x);
    __kernlift_cbrt(x: f64) -> f64 = libm::cbrt(x);
    __kernlift_cos(x: f64) -> f64 = libm::cos(x);
    __kernlift_cosh(x: f64) -> f64 = libm::cosh(x);
    __kernlift_erf(x: f64) -> f64 = libm::erf(x);
    __kernlift_erfc(x: f64) -> f64 = libm::erfc(x);
    __kernlift_exp(x: f64) -> f64 = libm::exp(x);
    __kernlift_exp10(x: f64) -> f64 = libm::exp10(x);
    __kernlift_exp2(x: f64) -> f64 = libm::exp2(x);
    __kernlift_expm1(x: f64) -> f64 = libm::expm1(x);
    __kernlift_j0(x: f64) -> f64 = libm::j0(x);
    __kernlift_j1(x: f64) -> f64 = libm::j1(x);
    __kernlift_lgamma(x: f64) -> f64 = libm::lgamma(x);
    __kernlift_log(x: f64) -> f64 = libm::log(x);
    __kernlift_log10(x: f64) -> f64 = libm::log10(x);
    __kernlift_log1p(x: f64) -> f64 = libm::log1p(x);
    __kernlift_log2(x: f64) -> f64 = libm::log2(x);
    __kernlift_sin(x: f64) -> f64 = libm::sin(x);
    __kernlift_sinh(x: f64) -> f64 = libm::sinh(x);
    __kernlift_tan(x: f64) -> f64 = libm::tan(x);
    __kernlift_tanh(x: f64) -> f64 = libm::tanh(x);
    __kernlift_tgamma(x: f64) -> f64 = libm::tgamma(x);
    __kernlift_y0(x: f64) -> f64 = libm::y0(x);
    __kernlift_y1(x: f64) -> f64 = libm::y1(x);
    __kernlift_atan2(x: f64, y: f64) -> f64 = libm::atan2(x, y);
    __kernlift_fdim(x: f64, y: f64) -> f64 = libm::fdim(x, y);
    __kernlift_fmod(x: f64, y: f64) -> f64 = libm::fmod(x, y);
    __kernlift_hypot(x: f64, y: f64) -> f64 = libm::hypot(x, y);
    __kernlift_nextafter(x: f64, y: f64) -> f64 = libm::nextafter(x, y);
    __kernlift_pow(x: f64, y: f64) -> f64 = libm::pow(x, y);
    __kernlift_remainder(x: f64, y: f64) -> f64 = libm::remainder(x, y);
    __kernlift_jn(n: i32, x: f64) -> f64 = libm::jn(n, x);
    __kernlift_yn(n: i32, x: f64) -> f64 = libm::yn(n, x);
    __kernlift_ldexp(x: f64, n: i32) -> f64 = libm::scalbn(x, n);
    __kernlift_scalbn(x: f64, n: i32) -> f64 = libm::scalbn(x, n);
    __kernlift_scalbln(x: f64, n: i64) -> f64 = libm::scalbn(x, n.clamp(-9999, 9999) as i32);
    __kernlift_ilogb(x: f64) -> i32 = libm::ilogb(x);
    __kernlift_logb(x: f64) -> f64 = if x == 0.0 { f64::NEG_INFINITY } else if x.is_finite() { libm::ilogb(x) as f64 } else { x * x };
    __kernlift_nan(_tag: *const c_char) -> f64 = f64::NAN;
    __kernlift_lround(x: f64) -> i64 = libm::round(x) as i64;
    __kernlift_llround(x: f64) -> i64 = libm::round(x) as i64;
    __kernlift_lrint(x: f64) -> i64 = libm::rint(x) as i64;
    __kernlift_llrint(x: f64) -> i64 = libm::rint(x) as i64;
    __kernlift_soft_fma(x: f64, y: f64, z: f64) -> f64 = libm::fma(x, y, z);
    __kernlift_sincos(x: f64, sin: &mut f64, cos: &mut f64) -> () = (*sin, *cos) = libm::sincos(x);
    __kernlift_frexp(x: f64, out: &mut i32) -> f64 = split(libm::frexp(x), out);
    __kernlift_modf(x: f64, out: &mut f64) -> f64 = split(libm::modf(x), out);
    __kernlift_remquo(x: f64, y: f64, out: &mut i32) -> f64 = split(libm::remquo(x, y), out);
    __kernlift_lgamma_r(x: f64, out: &mut i32) -> f64 = split(libm::lgamma_r(x), out);
    __kernlift_powi(x: f64, n: i32) -> f64 = powi(x, n);
    __kernlift_acosf(x: f32) -> f32 = libm::acosf(x);
    __kernlift_acoshf(x: f32) -> f32 = libm::acoshf(x);
    __kernlift_asinf(x: f32) -> f32 = libm::asinf(x);
    __kernlift_asinhf(x: f32) -> f32 = libm::asinhf(x);
    __kernlift_atanf(x: f32) -> f32 = libm::atanf(x);
    __kernlift_atanhf(x: f32) -> f32 = libm::atanhf(x);
    __kernlift_cbrtf(x: f32) -> f32 = libm::cbrtf(x);
    __kernlift_cosf(x: f32) -> f32 = libm::cosf(x);
    __kernlift_coshf(x: f32) -> f32 = libm::coshf(x);
    __kernlift_erff(x: f32) -> f32 = libm::erff(x);
    __kernlift_erfcf(x: f32) -> f32 = libm::erfcf(x);
    __kernlift_expf(x: f32) -> f32 = libm::expf(x);
    __kernlift_exp10f(x: f32) -> f32 = libm::exp10f(x);
    __kernlift_exp2f(x: f32) -> f32 = libm::exp2f(x);
    __kernlift_expm1f(x: f32) -> f32 = libm::expm1f(x);
    __kernlift_j0f(x: f32) -> f32 = libm::j0f(x);
    __kernlift_j1f(x: f32) -> f32 = libm::j1f(x);
    __kernlift_lgammaf(x: f32) -> f32 = libm::lgammaf(x);
    __kernlift_logf(x: f32) -> f32 = libm::logf(x);
    __kernlift_log10f(x: f32) -> f32 = libm::log10f(x);
    __kernlift_log1pf(x: f32) -> f32 = libm::log1pf(x);
    __kernlift_log2f(x: f32) -> f32 = libm::log2f(x);
    __kernlift_sinf(x: f32) -> f32 = libm::sinf(x);
    __kernlift_sinhf(x: f32) -> f32 = libm::sinhf(x);
    __kernlift_tanf(x: f32) -> f32 = libm::tanf(x);
    __kernlift_tanhf(x: f32) -> f32 = libm::tanhf(x);
    __kernlift_tgammaf(x: f32) -> f32 = libm::tgammaf(x);
    __kernlift_y0f(x: f32) -> f32 = libm::y0f(x);
    __kernlift_y1f(x: f32) -> f32 = libm::y1f(x);
    __kernlift_atan2f(x: f32, y: f32) -> f32 = libm::atan2f(x, y);
    __kernlift_fdimf(x: f32, y: f32) -> f32 = libm::fdimf(x, y);
    __kernlift_fmodf(x: f32, y: f32) -> f32 = libm::fmodf(x, y);
    __kernlift_hypotf(x: f32, y: f32) -> f32 = libm::hypotf(x, y);
    __kernlift_nextafterf(x: f32, y: f32) -> f32 = libm::nextafterf(x, y);
    __kernlift_powf(x: f32, y: f32) -> f32 = libm::powf(x, y);
    __kernlift_remainderf(x: f32, y: f32) -> f32 = libm::remainderf(x, y);
    __kernlift_jnf(n: i32, x: f32) -> f32 = libm::jnf(n, x);
    __kernlift_ynf(n: i32, x: f32) -> f32 = libm::ynf(n, x);
    __kernlift_ldexpf(x: f32, n: i32) -> f32 = libm::scalbnf(x, n);
    __kernlift_scalbnf(x: f32, n: i32) -> f32 = libm::scalbnf(x, n);
    __kernlift_scalblnf(x: f32, n: i64) -> f32 = libm::scalbnf(x, n.clamp(-9999, 9999) as i32);
    __kernlift_ilogbf(x: f32) -> i32 = libm::ilogbf(x);
    __kernlift_logbf(x: f32) -> f32 = if x == 0.0 { f32::NEG_INFINITY } else if x.is_finite() { libm::ilogbf(x) as f32 } else { x * x };
    __kernlift_nanf(_tag: *const c_char) -> f32 = f32::NAN;
    __kernlift_lroundf(x: f32) -> i64 = libm::roundf(x) as i64;
    __kernlift_llroundf(x: f32) -> i64 = libm::roundf(x) as i64;
    __kernlift_lrintf(x: f32) -> i64 = libm::rintf(x) as i64;
    __kernlift_llrintf(x: f32) -> i64 = libm::rintf(x) as i64;
    __kernlift_soft_fmaf(x: f32, y: f32, z: f32) -> f32 = libm::fmaf(x, y, z);
    __kernlift_sincosf(x: f32, sin: &mut f32, cos: &mut f32) -> () = (*sin, *cos) = libm::sincosf(x);
    __kernlift_frexpf(x: f32, out: &mut i32) -> f32 = split(libm::frexpf(x), out);
    __kernlift_modff(x: f32, out: &mut f32) -> f32 = split(libm::modff(x), out);
    __kernlift_remquof(x: f32, y: f32, out: &mut i32) -> f32 = split(libm::remquof(x, y), out);
    __kernlift_lgammaf_r(x: f32, out: &mut i32) -> f32 = split(libm::lgammaf_r(x), out);
    __kernlift_powif(x: f32, n: i32) -> f32 = powi(x, n);
}

fn split<A, B>((result, second): (A, B), out: &mut B) -> A {
    *out = second;
    result
}

fn powi<F: Copy + From<f32> + core::ops::Mul<Output = F> + core::ops::Div<Output = F>>(mut x: F, n: i32) -> F {
    let mut product = F::from(1.0);
    let mut bits = n.unsigned_abs();
    while bits != 0 {
        if bits & 1 != 0 {
            product = product * x;
        }
        bits >>= 1;
        x = x * x;
    }
    if n < 0 { F::from(1.0) / product } else { product }
}
