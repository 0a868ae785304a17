//! Conversions of the 16-bit floats, which are held as bits. Their arithmetic is that of `f32`, rounded again.

const INFINITY: u32 = 0x7c00;
/// The difference between the biases of the exponents, in place in an `f32`.
const REBIAS: u32 = (127 - 15) << 23;
const LEAST_NORMAL: f32 = 1.0 / 16384.0;

export! {
    __kernlift_f16_to_f32(bits: u32) -> f32 = widen(bits);
    __kernlift_f32_to_f16(x: f32) -> u32 = narrow(x);
    __kernlift_bf16_to_f32(bits: u32) -> f32 = f32::from_bits(bits << 16);
    __kernlift_f32_to_bf16(x: f32) -> u32 = if x.is_nan() { x.to_bits() >> 16 | 0x40 } else { round_off(x.to_bits(), 16) };
    __kernlift_f64_to_odd_f32(x: f64) -> f32 = round_to_odd(x);
}

fn widen(bits: u32) -> f32 {
    let magnitude = bits & 0x7fff;
    let wide = match magnitude {
        ..0x400 => (magnitude as f32 * (LEAST_NORMAL / 1024.0)).to_bits(),
        0x400..INFINITY => (magnitude << 13) + REBIAS,
        _ => magnitude << 13 | f32::INFINITY.to_bits(),
    };
    f32::from_bits(wide | (bits & 0x8000) << 16)
}

fn narrow(x: f32) -> u32 {
    let magnitude = x.abs();
    let bits = if x.is_nan() {
        INFINITY | 0x200 | x.to_bits() >> 13 & 0x3ff
    } else if magnitude < LEAST_NORMAL {
        // The last place of 1/2 is that of a subnormal, so the sum does the rounding.
        (magnitude + 0.5).to_bits() - 0.5f32.to_bits()
    } else {
        round_off(magnitude.to_bits() - REBIAS, 13).min(INFINITY)
    };
    bits | x.to_bits() >> 16 & 0x8000
}

/// To nearest, with ties to even.
fn round_off(bits: u32, dropped: u32) -> u32 {
    (bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped
}

/// An inexact result is odd, so that rounding it again to fewer bits is as good as rounding once.
fn round_to_odd(x: f64) -> f32 {
    let nearest = x as f32;
    let (wanted, got) = (x.abs(), f64::from(nearest).abs());
    f32::from_bits((nearest.to_bits() - u32::from(got > wanted)) | u32::from(got != wanted && !x.is_nan()))
}
