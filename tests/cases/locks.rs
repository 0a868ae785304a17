// `Mutex` and `RwLock`, local and shared by all items.
// words: 2
use std::hint::black_box;
use std::sync::{Mutex, RwLock};

static PAIR: Mutex<[u64; 2]> = Mutex::new([0; 2]);
static TABLE: RwLock<[u64; 2]> = RwLock::new([0; 2]);

/// The halves differ only while someone is between the two stores.
fn advance(pair: &mut [u64; 2], step: u64) -> u64 {
    pair[0] = black_box(pair[0].wrapping_add(step));
    pair[1] = black_box(pair[1].wrapping_add(step));
    pair[0] ^ pair[1]
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: usize, input: *const u64, out: *mut [u64; 2]) {
    let x = unsafe { *input.add(i) };
    let own = Mutex::new(x);
    let guard = black_box(&own).lock().unwrap();
    let is_held = own.try_lock().is_err();
    drop(guard);
    let mut torn = advance(&mut PAIR.lock().unwrap(), x);
    torn |= match x % 3 {
        0 => advance(&mut TABLE.write().unwrap(), x),
        _ => TABLE.read().map(|pair| pair[0] ^ pair[1]).unwrap(),
    };
    unsafe { *out.add(i) = [own.into_inner().unwrap() ^ u64::from(is_held), torn] };
}
