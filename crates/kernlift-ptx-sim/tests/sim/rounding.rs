//! Arithmetic and conversions in every format and rounding mode, against LLVM's software floats.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::gpu::{eval, random};

const MODES: [(&str, Round); 4] = [
    ("rn", Round::NearestTiesToEven),
    ("rz", Round::TowardZero),
    ("rm", Round::TowardNegative),
    ("rp", Round::TowardPositive),
];
const SAMPLES: usize = 4096;

/// Bit patterns that favour the hard cases: the ends of the range, short fractions that tie, and sums that cancel.
pub fn samples<F: Float>() -> Vec<[u64; 3]> {
    let (fraction_bits, exponents) = (F::PRECISION as u64 - 1, 1 << (F::BITS - F::PRECISION));
    let sample = |words: &[u64]| {
        let [choice, bits] = [words[0], words[1]];
        let exponent = match choice % 8 {
            0 => (choice >> 8) % 3,
            1 => exponents - 1 - (choice >> 8) % 3,
            2 | 3 => (choice >> 8) % exponents,
            4 => (exponents / 2 + (choice >> 8) % 66) % exponents,
            _ => exponents / 2 - 4 + (choice >> 8) % 8,
        };
        let fraction = match choice >> 4 & 7 {
            0 => 0,
            1 => u64::MAX,
            2 | 3 => bits << ((choice >> 32) % fraction_bits),
            _ => bits,
        };
        ((choice >> 63) * exponents + exponent) << fraction_bits | fraction & ((1 << fraction_bits) - 1)
    };
    let values: Vec<_> = random(F::BITS as u64, 6 * SAMPLES).chunks(2).map(sample).collect();
    let triple = |(index, values): (usize, &[u64])| match (index % 8, values[0], values[1]) {
        (0, a, b) => [a, b, bits_of(-(float::<F>(a) * float(b)).value)],
        (1, a, _) => [a, bits_of(-float::<F>(a)) ^ values[2] & 1, values[2]],
        (_, a, b) => [a, b, values[2]],
    };
    values.chunks(3).enumerate().map(triple).collect()
}

fn float<F: Float>(bits: u64) -> F {
    F::from_bits(bits.into())
}

fn bits_of<F: Float>(value: F) -> u64 {
    value.to_bits() as u64
}

fn check<F: Float>(code: &str, inputs: &[[u64; 3]], expected: impl Fn([u64; 3]) -> F) {
    for (&input, found) in inputs.iter().zip(eval(code, inputs)) {
        let expected = expected(input);
        let agrees = found == bits_of(expected) || (expected.is_nan() && float::<F>(found).is_nan());
        assert!(agrees, "{code} of {input:x?} gave {found:x}, not {:x}", expected.to_bits());
    }
}

fn arithmetic<F: Float>(ty: &str, modes: &[(&str, Round)]) {
    let (inputs, n) = (samples::<F>(), F::BITS);
    for &(name, mode) in modes {
        let two = format!("{name}.{ty} d{n}, a{n}, b{n}");
        check(&format!("add.{two}"), &inputs, |[a, b, _]| float::<F>(a).add_r(float(b), mode).value);
        check(&format!("sub.{two}"), &inputs, |[a, b, _]| float::<F>(a).sub_r(float(b), mode).value);
        check(&format!("mul.{two}"), &inputs, |[a, b, _]| float::<F>(a).mul_r(float(b), mode).value);
        check(&format!("fma.{two}, c{n}"), &inputs, |[a, b, c]| {
            float::<F>(a).mul_add_r(float(b), float(c), mode).value
        });
        if n > 16 {
            check(&format!("div.{two}"), &inputs, |[a, b, _]| float::<F>(a).div_r(float(b), mode).value);
            check(&format!("rcp.{name}.{ty} d{n}, a{n}"), &inputs, |[a, ..]| {
                F::from_u128(1).value.div_r(float(a), mode).value
            });
        }
    }
}

#[test]
fn arithmetic_rounds_correctly() {
    arithmetic::<Half>("f16", &MODES[..1]);
    arithmetic::<BFloat>("bf16", &MODES[..1]);
    arithmetic::<Single>("f32", &MODES);
    arithmetic::<Double>("f64", &MODES);
}

/// The host gives the nearest root. Its exact square tells on which side of the true one it lies.
fn square_roots<F: Float + FloatConvert<Quad>>(ty: &str, nearest: fn(u64) -> u64) {
    let (exact, n) = (|value: F| value.convert(&mut false).value, F::BITS);
    for (name, _) in MODES {
        check(&format!("sqrt.{name}.{ty} d{n}, a{n}"), &samples::<F>(), |[a, ..]| {
            let root = float::<F>(nearest(a));
            let square: Quad = (exact(root) * exact(root)).value;
            match name {
                "rz" | "rm" if square > exact(float(a)) => root.next_down().value,
                "rp" if square < exact(float(a)) => root.next_up().value,
                _ => root,
            }
        });
    }
}

#[test]
fn square_roots_round_correctly() {
    square_roots::<Single>("f32", |a| f32::from_bits(a as u32).sqrt().to_bits().into());
    square_roots::<Double>("f64", |a| f64::from_bits(a).sqrt().to_bits());
}

fn between_floats<To: Float, From: Float + FloatConvert<To>>(types: &str) {
    for (name, mode) in MODES {
        let code = format!("cvt.{name}.{types} d{}, a{}", To::BITS, From::BITS);
        check(&code, &samples::<From>(), |[a, ..]| float::<From>(a).convert_r(mode, &mut false).value);
    }
}

fn to_and_from_integers<F: Float>(ty: &str) {
    let (floats, n) = (samples::<F>(), F::BITS);
    let numbers: Vec<_> = floats.iter().copied().filter(|&[a, ..]| !float::<F>(a).is_nan()).take(SAMPLES / 2).collect();
    let integers: Vec<_> =
        random(5, SAMPLES).into_iter().map(|word| [(word as i64 >> (word % 64)) as u64, 0, 0]).collect();
    for (name, mode) in MODES {
        check(&format!("cvt.{name}i.{ty}.{ty} d{n}, a{n}"), &floats, |[a, ..]| {
            float::<F>(a).round_to_integral(mode).value
        });
        check(&format!("cvt.{name}.{ty}.u64 d{n}, a64"), &integers, |[a, ..]| F::from_u128_r(a.into(), mode).value);
        check(&format!("cvt.{name}.{ty}.s32 d{n}, a32"), &integers, |[a, ..]| {
            F::from_i128_r((a as i32).into(), mode).value
        });
        for (integer, range) in
            [("s16", -0x8000..=0x7fff), ("u32", 0..=0xffff_ffff), ("s64", -1 << 63..=i64::MAX.into())]
        {
            let rounded = |&[a, ..]: &[u64; 3]| float::<F>(a).to_i128_r(128, mode, &mut false).value;
            let expected: Vec<_> =
                numbers.iter().map(|a| rounded(a).clamp(*range.start(), *range.end()) as u64).collect();
            assert!(
                eval(&format!("cvt.{name}i.{integer}.{ty} d64, a{n}"), &numbers) == expected,
                "{name} {integer} {ty}"
            );
        }
    }
}

#[test]
fn conversions_round_correctly() {
    between_floats::<Single, Double>("f32.f64");
    between_floats::<Half, Double>("f16.f64");
    between_floats::<Half, Single>("f16.f32");
    between_floats::<BFloat, Single>("bf16.f32");
    between_floats::<Half, BFloat>("f16.bf16");
    to_and_from_integers::<Half>("f16");
    to_and_from_integers::<BFloat>("bf16");
    to_and_from_integers::<Single>("f32");
    to_and_from_integers::<Double>("f64");
}
