// The order of a hash table is random natively, but must be the same on every device.
// ulps: 18446744073709551615
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: usize, input: *const u64, out: *mut u64) {
    let set: std::collections::HashSet<u8> = unsafe { *input.add(i) }.to_le_bytes().into();
    unsafe { *out.add(i) = set.into_iter().fold(0, |all, byte| all << 8 | u64::from(byte)) };
}
