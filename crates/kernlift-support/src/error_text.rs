//! The text of an `errno`. Whatever shows one of Rust's `io::Error`s reaches this, even if it only writes to memory.

/// A line for each number from 0.
static TEXTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/errors.txt"));

const EINVAL: i32 = 22;
const ERANGE: i32 = 34;

/// POSIX's `strerror_r`, under glibc's name for it.
///
/// # Safety
/// `text` has room for `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __kernlift___xpg_strerror_r(number: i32, text: *mut u8, size: usize) -> i32 {
    let mut length = 0;
    let mut put = |byte: u8| {
        if length < size {
            // SAFETY: there is room, and the last byte is kept for the terminator.
            unsafe { *text.add(length) = if length + 1 == size { 0 } else { byte } };
        }
        length += 1;
    };
    let known = TEXTS.split(|&byte| byte == b'\n').nth(number as usize).filter(|line| !line.is_empty());
    known.unwrap_or(b"Unknown error ").iter().copied().for_each(&mut put);
    if known.is_none() {
        (number < 0).then(|| put(b'-'));
        let powers = (0..=number.unsigned_abs().checked_ilog10().unwrap_or(0)).rev();
        powers.for_each(|power| put(b'0' + ((0..power).fold(number.unsigned_abs(), |rest, _| rest / 10) % 10) as u8));
    }
    put(0);
    match known {
        None => EINVAL,
        Some(_) if length > size => ERANGE,
        Some(_) => 0,
    }
}
