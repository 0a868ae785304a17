// A `match` that gives strings, which rustc's optimiser turns into a table of distances.
// prebuilt: -O
#[inline(never)]
fn name(n: u64) -> &'static str {
    match n % 5 {
        0 => "zero",
        1 => "one",
        2 => "two",
        3 => "three",
        _ => "many",
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: u64, input: *const u64, out: *mut u64) {
    let name = name(unsafe { *input.add(i as usize) });
    unsafe { *out.add(i as usize) = name.bytes().fold(i, |digest, byte| digest.wrapping_mul(31) ^ u64::from(byte)) };
}
