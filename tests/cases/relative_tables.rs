// Rust's prebuilt standard library finds the words for an error in a table of distances.
use std::fmt::Write;

struct Digest(u64);

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0 = text.bytes().fold(self.0, |digest, byte| digest.wrapping_mul(31) ^ u64::from(byte));
        Ok(())
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: u64, input: *const u64, out: *mut u64) {
    let mut digest = Digest(unsafe { *input.add(i as usize) });
    let error = ["", "x", "300", "-300"][digest.0 as usize % 4].parse::<i8>().unwrap_err();
    write!(digest, "{error}").unwrap();
    unsafe { *out.add(i as usize) = digest.0 };
}
