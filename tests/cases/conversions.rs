// Conversions and divisions that vector units lack, on values of every magnitude and at the ends of each range.
// words: 16
const EDGES: [f64; 12] = [0.0, -0.9, 255.5, 256.0, -128.5, 2147483647.5, -2147483649.0, 4294967296.0, 9.3e18, 1.9e19, f64::NAN, f64::INFINITY];

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: u64, input: *const u64, out: *mut u64) {
    let random = unsafe { *input.add(i as usize) };
    let (unsigned, signed) = (random >> (i % 64), random as i64 >> (i % 64));
    let double = if i < 24 { EDGES[i as usize / 2] * (1 - (i as i64 & 1) * 2) as f64 } else { signed as f64 * 1.5 };
    let single = double as f32;
    let (a, b) = (random as u32, (random >> 32) as u32 >> (i % 32) | 1);
    let words = [
        (unsigned as f64).to_bits(),
        (signed as f64).to_bits(),
        (unsigned as f32).to_bits().into(),
        (signed as f32).to_bits().into(),
        (i.wrapping_sub(100) as f64).to_bits() ^ ((i as i64 - 100) as f32).to_bits() as u64,
        double as u64,
        double as i64 as u64,
        single as u64,
        single as i64 as u64,
        (double as u32 as u64) << 32 | double as i32 as u32 as u64,
        (single as u32 as u64) << 32 | single as i32 as u32 as u64,
        u64::from_le_bytes([single as u8, single as i8 as u8, double as u8, double as i8 as u8, 0, 0, 0, 0]),
        ((a / b) as u64) << 32 | (a % b) as u64,
        ((a as i32).wrapping_div(b as i32) as u64) << 32 | (a as i32).wrapping_rem(b as i32) as u32 as u64,
        ((a as u8 / b as u8) as u64) << 32 | (a as i16).wrapping_rem(b as i16) as u16 as u64,
        random / (unsigned | 1) ^ (random as i64).wrapping_rem(signed | 1) as u64,
    ];
    unsafe { *out.add(16 * i as usize).cast() = words };
}
