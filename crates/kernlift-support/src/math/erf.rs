//! The error function and its complement.

use super::exp::{Exponential, exp};
use super::real::{Polynomial, Real, horner};
use super::wide::Wide;

/// erf(x) / x − 1 in x², for |x| ≤ 1.
const ERF: Polynomial<7, 12> = Polynomial {
    single: [0.12837917, -0.3761263, 0.11283618, -0.026855126, 0.0051907334, -0.0008030751, 7.92031e-5],
    double: [
        0.12837916709551256,
        -0.3761263890318334,
        0.11283791670936544,
        -0.026866170641870836,
        0.005223977595856691,
        -0.0008548325436945895,
        0.00012055278920114002,
        -1.4924433267691784e-5,
        1.6443731355994263e-6,
        -1.6180666615092896e-7,
        1.3601959269445985e-8,
        -7.579831990859656e-10,
    ],
};

/// ln erfc x in x − 1, for x from 1 to 4 (single) or 6 (double).
const LOG_ERFC: Polynomial<7, 17> = Polynomial {
    single: [-1.8496056, -2.6389627, -0.8431724, -0.041262202, 0.009452612, -0.0014808453, 8.993169e-5],
    double: [
        -1.8496055099332485,
        -2.6389675142347184,
        -0.8431072563625478,
        -0.041561097959316444,
        0.010033824474679941,
        -0.0019778967673261057,
        0.0002372984088002799,
        2.634580505615315e-5,
        -2.729430326920696e-5,
        9.803313337729179e-6,
        -2.2648690864350454e-6,
        3.027900309234749e-7,
        5.378284021300834e-9,
        -1.3074015597327661e-8,
        3.044398500967014e-9,
        -3.4410301450057003e-10,
        1.641071531692791e-11,
    ],
};

/// (1 + 2x)·exp(x²)·erfc x in (x − 4) / (x + 4), for x from 0 to 28: the first terms, then the rest.
const ERFC_HEAD: [Wide<f64>; 9] = [
    Wide::new(1.2329951186255526, -4.632930905549951e-17),
    Wide::new(-0.13962111684056253, 9.213418973665394e-18),
    Wide::new(0.015379652102620076, -8.547171013312012e-19),
    Wide::new(0.06809705425469306, -5.538608512922192e-18),
    Wide::new(-0.10103906603632724, -6.002462603126291e-18),
    Wide::new(0.093732834998333, -1.6824790993185628e-18),
    Wide::new(-0.06633036581160108, -1.9553382761690347e-18),
    Wide::new(0.037167515537873175, 3.4491891262303875e-18),
    Wide::new(-0.01619773406631249, 8.95669540466332e-19),
];
const ERFC_TAIL: [f64; 16] = [
    0.005031969972448468,
    -0.0007577732202441403,
    -0.0001992566455974963,
    0.00015062133760647702,
    -2.4399488342534018e-5,
    -1.122097819556107e-5,
    5.71070461303284e-6,
    2.917859774055007e-7,
    -8.276079440134363e-7,
    7.688127747820915e-8,
    1.1306725465875813e-7,
    -1.9032654695800725e-8,
    -1.6441891779331597e-8,
    1.698765858675978e-9,
    2.0473775240659953e-9,
    2.717899903615745e-10,
];

#[inline(always)]
pub fn erf<F: Real>(x: F) -> F {
    let a = x.abs().at_most(F::pick(4.0, 6.0));
    let near = (a * a).polynomial(ERF).fma(a, a);
    let far = F::ONE - exp((a - F::ONE).polynomial(LOG_ERFC));
    (if a < F::ONE { near } else { far }).copysign(x)
}

pub fn erfc(x: f64) -> f64 {
    let a = x.abs().at_most(if x < 0.0 { 6.0 } else { 28.0 });
    let t = Wide::sum(a, -4.0) / Wide::sum(a, 4.0);
    let series = ERFC_HEAD.iter().rev().fold(Wide::exact(horner(t.hi, ERFC_TAIL)), |sum, &term| sum * t + term);
    let gaussian = Exponential::of(Wide::product(a, -a));
    let scaled = series * gaussian.significand() / Wide::sum(1.0, a + a);
    if x < 0.0 {
        (Wide::exact(2.0) - scaled.scaled(f64::two_to(gaussian.exponent))).hi
    } else {
        scaled.rounded().scalbn(gaussian.exponent)
    }
}
