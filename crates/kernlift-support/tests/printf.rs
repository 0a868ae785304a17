//! Seeded formats and values, against the C library's own `vsnprintf`.

use std::ffi::{CStr, CString, c_char};
use std::ptr;

use fastrand::Rng;
use kernlift_support::__kernlift_print_format;

#[repr(C)]
#[derive(Clone, Copy)]
struct List {
    offsets: [u32; 2],
    stack: *const u128,
    registers: *const u8,
}

unsafe extern "C" {
    fn vsnprintf(string: *mut c_char, size: usize, format: *const c_char, list: *mut List) -> i32;
}

/// `words` are the arguments as they lie on the stack.
fn compare(format: &str, words: &[u64], size: usize) {
    let stack: Vec<_> =
        words.chunks(2).map(|pair| pair.iter().rev().fold(0, |all, &word| all << 64 | u128::from(word))).collect();
    let list = List { offsets: [48, 176], stack: stack.as_ptr(), registers: ptr::null() };
    let text = CString::new(format).unwrap();
    let (mut ours, mut theirs) = (vec![b'?'; size + 1], vec![b'?'; size + 1]);
    // SAFETY: each caller's words fit its format.
    let counts = unsafe {
        let (string, arguments) = (ours.as_mut_ptr(), ptr::from_ref(&list).cast());
        (
            __kernlift_print_format(ptr::null_mut(), u64::MAX, string, size, text.as_ptr().cast(), arguments, true),
            vsnprintf(theirs.as_mut_ptr().cast(), size, text.as_ptr(), &mut { list }),
        )
    };
    let shown = |bytes: &[u8]| CStr::from_bytes_until_nul(bytes).map(CStr::to_owned).ok();
    assert_eq!((counts.0, shown(&ours), ours[size]), (counts.1, shown(&theirs), b'?'), "{format} of {words:x?}");
}

fn start(random: &mut Rng) -> String {
    let flags: String = "-+ #0".chars().filter(|_| random.u8(..4) == 0).collect();
    let width = if random.bool() { random.u8(1..40).to_string() } else { String::new() };
    let precision = match random.u8(..8) {
        0..3 => String::new(),
        3 => ".".into(),
        4 => format!(".{}", random.u16(..1200)),
        _ => format!(".{}", random.u8(..20)),
    };
    format!("%{flags}{width}{precision}")
}

#[test]
fn integers() {
    let mut random = Rng::with_seed(1);
    for _ in 0..100_000 {
        let size = random.choice(["", "h", "hh", "l", "ll", "z", "j", "t"]).unwrap();
        let letter = random.choice(['d', 'i', 'u', 'o', 'x', 'X', 'b', 'B']).unwrap();
        let value = (random.i64(..) >> random.u8(..64)) as u64;
        compare(&format!("a{}{size}{letter}%%", start(&mut random)), &[value], random.usize(..80));
        compare(&format!("{}p", start(&mut random)), &[value], 2000);
    }
}

#[test]
fn doubles() {
    let mut random = Rng::with_seed(2);
    let special =
        [0.0, -0.0, f64::INFINITY, -f64::NAN, f64::MAX, f64::MIN_POSITIVE, 5e-324, 0.5, 9.5, 999_999_999.5, 1e9];
    for _ in 0..100_000 {
        let value = match random.u8(..5) {
            0 => f64::from_bits(random.u64(..)),
            1 => random.choice(special).unwrap(),
            // These end in ties.
            2 => f64::from(random.i16(..)) / 64.0,
            3 => (1.0 - random.f64() / 1e9) * 10f64.powi(random.i32(-8..20)),
            _ => random.f64() * 10f64.powi(random.i32(-8..20)),
        };
        let letter = random.choice("aAeEfFgG".chars().collect::<Vec<_>>()).unwrap();
        let format = format!("{}{letter}", start(&mut random));
        // glibc drops the zeros that `#` must keep when rounding takes `%g` to the next style.
        if !(format.contains('#') && "gG".contains(letter) && format!("{value:e}").contains("9.9")) {
            compare(&format, &[value.to_bits()], 2000);
        }
    }
}

#[test]
fn long_doubles() {
    let mut random = Rng::with_seed(3);
    for (mantissa, top) in
        [(1, 0), (u64::MAX, 1), (u64::MAX, 0x7ffe), (0, 0x8000), (1 << 63, 0x7fff), (3 << 62, 0xffff)]
    {
        for format in ["%Lf", "%.12000Le", "%Lg", "%La", "%.3La"] {
            compare(format, &[mantissa, top], 20_000);
        }
    }
    for _ in 0..10_000 {
        let top = if random.u8(..16) == 0 { random.u64(1..0x7fff) } else { random.u64(16_300..16_460) };
        let format = format!("{}L{}", start(&mut random), random.choice(['a', 'e', 'f', 'g']).unwrap());
        compare(&format, &[random.u64(..) | 1 << 63, top], 8000);
    }
}

#[test]
fn strings_stars_and_positions() {
    let (text, wide) = (c"some text".as_ptr() as u64, [104u32, 105, 0]);
    for format in ["%s", "%12s|", "%-12s|", "%.4s", "%012s", "%8.3s"] {
        compare(format, &[text], 40);
        compare(format, &[0], 40);
    }
    compare("%4ls %lc %-3c|", &[wide.as_ptr() as u64, 65, 66], 40);
    for (width, precision) in [(8, 2), (-8, 2), (0, -1)] {
        compare("%*.*f|%d", &[width as u64, precision as u64, 2.5f64.to_bits(), 7], 40);
    }
    compare("%4$s %2$*1$.*3$f %1$d", &[9, 2.5f64.to_bits(), 3, text], 40);
    compare("%y %d", &[1], 40);
}
