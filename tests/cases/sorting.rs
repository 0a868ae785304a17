// The standard library's sort, whose drop guards leave clean-up code, some of it unreachable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: u64, input: *const u64, out: *mut u64) {
    let data = unsafe { std::slice::from_raw_parts(input, 256) };
    let mut window = [0; 40];
    for (k, value) in window.iter_mut().enumerate() {
        *value = data[(i as usize + 7 * k) % 256] >> 50;
    }
    window.sort_unstable();
    unsafe { *out.add(i as usize) = window.iter().fold(0u64, |hash, value| hash.wrapping_mul(131) ^ value) };
}
