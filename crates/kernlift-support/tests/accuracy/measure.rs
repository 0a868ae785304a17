//! Measures a function's error against `reference.c`.

use std::process::Command;
use std::sync::LazyLock;

use fastrand::Rng;
use libloading::Library;
use rayon::prelude::*;

use crate::functions::{Function, Second};
use crate::samples::Precision;

static REFERENCE: LazyLock<Library> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("reference.so");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/accuracy/reference.c");
    kernlift_test_tools::run(Command::new("gcc").args(["-O2", "-shared", "-fPIC", source, "-lm", "-o"]).arg(&library));
    // SAFETY: the library has no initialisers.
    unsafe { Library::new(library) }.unwrap()
});

/// `(hi + lo) * 2^exponent`, with `hi` in [½, 1) unless it is zero or not finite.
#[repr(C)]
struct Exact {
    hi: f64,
    lo: f64,
    exponent: i32,
}

/// The largest error seen, and the arguments that gave it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worst {
    pub ulps: f64,
    pub arguments: (f64, f64),
}

impl Worst {
    pub fn max(self, other: Self) -> Self {
        if other.ulps > self.ulps { other } else { self }
    }
}

pub struct Meter<'a> {
    function: &'a Function,
    precision: Precision,
    single: extern "C" fn(f64, f64) -> f64,
    double: extern "C" fn(f64, f64) -> Exact,
}

impl<'a> Meter<'a> {
    pub fn new(function: &'a Function, precision: Precision) -> Self {
        let symbol = |prefix| format!("{prefix}_{}", function.name).into_bytes();
        // SAFETY: the fields have the signatures in `reference.c`, and the library is never unloaded.
        let (single, double) =
            unsafe { (*REFERENCE.get(&symbol("single")).unwrap(), *REFERENCE.get(&symbol("double")).unwrap()) };
        Self { function, precision, single, double }
    }

    pub fn at(&self, x: f64, y: f64) -> Worst {
        let (result, exact) = match self.precision {
            Precision::Single => {
                let (hi, exponent) = libm::frexp((self.single)(x, y));
                ((self.function.single)(x as f32, y as f32).into(), Exact { hi, lo: 0.0, exponent })
            }
            Precision::Double => ((self.function.double)(x, y), (self.double)(x, y)),
        };
        Worst { ulps: ulps(result, &exact, (self.function.floor)(x, y), self.precision), arguments: (x, y) }
    }

    /// Tries the special values, in all pairs, then about `count` seeded samples.
    pub fn sample(&self, count: u64) -> Worst {
        let special = self.precision.special_values();
        let seconds = match self.function.second {
            Second::None => vec![0.0],
            Second::Order => (-3..=3).map(f64::from).collect(),
            Second::Float | Second::Exponent => special.clone(),
        };
        let special = special.par_iter().flat_map_iter(|&x| seconds.iter().map(move |&y| self.at(x, y)));
        let random = (0..count / 1000).into_par_iter().flat_map_iter(|seed| {
            let mut rng = Rng::with_seed(seed);
            (0..1000).map(move |_| {
                let x = self.precision.sample(&mut rng, self.function.reach);
                self.at(x, self.precision.round(self.second_argument(&mut rng, x)))
            })
        });
        special.chain(random).reduce(Worst::default, Worst::max)
    }

    fn second_argument(&self, rng: &mut Rng, x: f64) -> f64 {
        let spread = 2.0 * rng.f64() - 1.0;
        let keeping_power_in_range = spread * self.precision.pick(104.0, 746.0) / x.abs().ln();
        match (self.function.second, rng.u8(..4)) {
            (Second::None, _) => 0.0,
            (Second::Order, _) => rng.i32(-20..=20).into(),
            (Second::Float, 0 | 1) => x * spread * 4.0,
            (Second::Exponent, 0 | 1) => keeping_power_in_range,
            (Second::Exponent, 2) => keeping_power_in_range.round(),
            _ => self.precision.sample(rng, self.function.reach),
        }
    }
}

/// A wrong NaN, infinity, zero or sign is an infinite error.
fn ulps(result: f64, exact: &Exact, floor: f64, precision: Precision) -> f64 {
    let (digits, min_exponent, max_exponent) = precision.pick((24, -125, 128), (53, -1021, 1024));
    let all_or_nothing = |is_right| if is_right { 0.0 } else { f64::INFINITY };
    if exact.hi.is_nan() || result.is_nan() {
        return all_or_nothing(exact.hi.is_nan() && result.is_nan());
    }
    if exact.hi.is_infinite() || exact.exponent > max_exponent {
        return all_or_nothing(result == f64::INFINITY.copysign(exact.hi));
    }
    if floor == 0.0 && (exact.hi == 0.0 || exact.hi.is_sign_negative() != result.is_sign_negative()) {
        return all_or_nothing(result.to_bits() == exact.hi.to_bits());
    }
    let floor_exponent = if floor > 0.0 { libm::frexp(floor).1 } else { i32::MIN };
    let is_just_below_binade = exact.hi.abs() == 0.5 && exact.hi * exact.lo < 0.0;
    let unit = (exact.exponent - i32::from(is_just_below_binade)).max(min_exponent).max(floor_exponent) - digits;
    // Infinity counts as the step after the largest number.
    let result = if result.is_finite() {
        libm::scalbn(result, -unit)
    } else {
        libm::scalbn(result.signum(), max_exponent - unit)
    };
    (result - libm::scalbn(exact.hi, exact.exponent - unit) - libm::scalbn(exact.lo, exact.exponent - unit)).abs()
}
