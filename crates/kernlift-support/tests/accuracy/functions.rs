//! The inexact functions, with the error that each is allowed.

use std::f64::consts::FRAC_2_PI;

use kernlift_support::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Second {
    None,
    Float,
    Exponent,
    /// A Bessel function's order.
    Order,
}

pub struct Function {
    pub name: &'static str,
    pub single: fn(f32, f32) -> f32,
    pub double: fn(f64, f64) -> f64,
    pub second: Second,
    /// Most of what happens, happens for arguments of up to this size.
    pub reach: f64,
    /// In ulps, for `f32` and for `f64`.
    pub bounds: [f64; 2],
    /// Where the result is smaller than this, the error is counted in ulps of this.
    pub floor: fn(f64, f64) -> f64,
}

macro_rules! function {
    ($name:ident, $single:ident, $double:ident, $reach:expr, $bound:expr) => {
        function!($name, |x, _| $single(x), |x, _| $double(x), None, $reach, $bound)
    };
    ($name:ident, $single:expr, $double:expr, $second:ident, $reach:expr, $bound:expr) => {
        Function {
            name: stringify!($name),
            single: $single,
            double: $double,
            second: Second::$second,
            reach: $reach,
            bounds: [$bound; 2],
            floor: |_, _| 0.0,
        }
    };
}

/// The height of a Bessel function's waves, where it has them. It is never zero there, since the limit at infinity
/// has no sign.
fn wave_height(x: f64, order: f64) -> f64 {
    if x.abs() > order.abs() + 0.5 { FRAC_2_PI.sqrt() / x.abs().min(f64::MAX).sqrt() } else { 0.0 }
}

pub fn all() -> Vec<Function> {
    let bessel = |double, floor: fn(f64, f64) -> f64, function| Function { bounds: [1.0, double], floor, ..function };
    vec![
        function!(exp, __kernlift_expf, __kernlift_exp, 750.0, 1.0),
        function!(exp2, __kernlift_exp2f, __kernlift_exp2, 1080.0, 1.0),
        function!(exp10, __kernlift_exp10f, __kernlift_exp10, 330.0, 1.0),
        function!(expm1, __kernlift_expm1f, __kernlift_expm1, 750.0, 1.0),
        function!(log, __kernlift_logf, __kernlift_log, 4.0, 1.0),
        function!(log2, __kernlift_log2f, __kernlift_log2, 4.0, 1.0),
        function!(log10, __kernlift_log10f, __kernlift_log10, 4.0, 1.0),
        function!(log1p, __kernlift_log1pf, __kernlift_log1p, 4.0, 1.0),
        function!(pow, |x, y| __kernlift_powf(x, y), |x, y| __kernlift_pow(x, y), Exponent, 4.0, 2.0),
        function!(cbrt, __kernlift_cbrtf, __kernlift_cbrt, 8.0, 1.0),
        function!(hypot, |x, y| __kernlift_hypotf(x, y), |x, y| __kernlift_hypot(x, y), Float, 4.0, 1.0),
        function!(sin, __kernlift_sinf, __kernlift_sin, 1e6, 1.0),
        function!(cos, __kernlift_cosf, __kernlift_cos, 1e6, 1.0),
        function!(tan, __kernlift_tanf, __kernlift_tan, 1e6, 2.0),
        function!(asin, __kernlift_asinf, __kernlift_asin, 1.0, 1.0),
        function!(acos, __kernlift_acosf, __kernlift_acos, 1.0, 1.0),
        function!(atan, __kernlift_atanf, __kernlift_atan, 8.0, 1.0),
        function!(atan2, |y, x| __kernlift_atan2f(y, x), |y, x| __kernlift_atan2(y, x), Float, 4.0, 2.0),
        function!(sinh, __kernlift_sinhf, __kernlift_sinh, 712.0, 1.0),
        function!(cosh, __kernlift_coshf, __kernlift_cosh, 712.0, 1.0),
        function!(tanh, __kernlift_tanhf, __kernlift_tanh, 24.0, 2.0),
        function!(asinh, __kernlift_asinhf, __kernlift_asinh, 8.0, 1.0),
        function!(acosh, __kernlift_acoshf, __kernlift_acosh, 8.0, 1.0),
        function!(atanh, __kernlift_atanhf, __kernlift_atanh, 1.0, 1.0),
        function!(erf, __kernlift_erff, __kernlift_erf, 7.0, 2.0),
        function!(erfc, __kernlift_erfcf, __kernlift_erfc, 29.0, 1.0),
        function!(tgamma, __kernlift_tgammaf, __kernlift_tgamma, 200.0, 1.0),
        Function {
            floor: |x, _| if (-20.0..-2.0).contains(&x) { 0.25 } else { 0.0 },
            ..function!(lgamma, __kernlift_lgammaf, __kernlift_lgamma, 100.0, 1.0)
        },
        bessel(6.0, |x, _| wave_height(x, 0.0), function!(j0, __kernlift_j0f, __kernlift_j0, 60.0, 1.0)),
        bessel(6.0, |x, _| wave_height(x, 1.0), function!(j1, __kernlift_j1f, __kernlift_j1, 60.0, 1.0)),
        bessel(6.0, |x, _| wave_height(x, 0.0), function!(y0, __kernlift_y0f, __kernlift_y0, 60.0, 1.0)),
        bessel(6.0, |x, _| wave_height(x, 1.0), function!(y1, __kernlift_y1f, __kernlift_y1, 60.0, 1.0)),
        bessel(
            64.0,
            wave_height,
            function!(jn, |x, n| __kernlift_jnf(n as i32, x), |x, n| __kernlift_jn(n as i32, x), Order, 60.0, 1.0),
        ),
        bessel(
            64.0,
            wave_height,
            function!(yn, |x, n| __kernlift_ynf(n as i32, x), |x, n| __kernlift_yn(n as i32, x), Order, 60.0, 1.0),
        ),
    ]
}
