// Each way in which Rust's standard library panics.
// prebuilt: -Copt-level=0 -Cdebug-assertions=off -g
// prebuilt: -Copt-level=3 -g
use std::cell::RefCell;

#[derive(Debug, PartialEq)]
struct Cell(u64);

#[inline(never)]
#[track_caller]
fn halve(n: u64) -> u64 {
    assert!(n % 2 == 0, "{n} is odd");
    n / 2
}

#[inline(never)]
fn store_then_check(out: &mut u64, table: &[u64], at: usize) {
    *out = 77;
    // fault 19, item 100: index out of bounds: the len is 100 but the index is 100
    *out = table[at];
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: u64, input: *const u64, out: *mut u64) {
    let (data, out) = unsafe { (std::slice::from_raw_parts(input, 256), &mut *out.add(i as usize)) };
    let at = i as usize;
    *out = match data[0] {
        // fault 1, item 183: index out of bounds: the len is 200 but the index is 217
        1 => data[..200][if at < 183 { at } else { at + 34 }],
        // fault 2, item 250: range end index 257 out of range for slice of length 256
        2 => data[at..at + 7][3],
        // fault 3, item 41: slice index starts at 41 but ends at 40
        3 => data[at..40].len() as u64,
        // fault 4, item 99: attempt to divide by zero
        4 => 1000 / (i ^ 99),
        // fault 5, item 6: called `Option::unwrap()` on a `None` value
        5 => 5u64.checked_sub(i).unwrap(),
        // fault 6, item 8: seven is enough
        6 => 7u64.checked_sub(i).expect("seven is enough"),
        // fault 7, item 128: called `Result::unwrap()` on an `Err` value: TryFromIntError(())
        7 => i8::try_from(i).unwrap() as u64,
        // fault 8, item 3: no value: -3
        8 => if i < 3 { Ok(i) } else { Err(-(i as i32)) }.expect("no value"),
        9 => {
            // fault 9, item 17: assertion `left == right` failed\n  left: 1\n right: 0
            assert_eq!(i / 17, 0);
            i
        }
        10 => {
            // fault 10, item 4: assertion `left != right` failed: at 4\n  left: 2.0\n right: 2.0
            assert_ne!(i as f32 / 2.0, 2.0, "at {i}");
            i
        }
        11 => {
            // fault 11, item 1: assertion `left == right` failed\n  left: «<Cell>»\n right: «<Cell>»
            assert_eq!(Cell(i), Cell(0));
            i
        }
        12 => {
            let cell = RefCell::new(i);
            let _held = (i >= 30).then(|| cell.borrow());
            // fault 12, item 30: RefCell already borrowed
            *cell.borrow_mut()
        }
        // fault 13, item 1: 1 is odd
        13 => halve(i),
        // fault 14, item 255: internal error: entered unreachable code
        14 if i == 255 => unreachable!(),
        15 => {
            let mut four = [0; 4];
            // fault 15, item 64: copy_from_slice: source slice length (5) does not match destination slice length (4)
            four.copy_from_slice(&data[..4 + at / 64]);
            four[at % 4]
        }
        // fault 16, item 2: «byte range 0..2 is out of bounds or not on char boundaries in a string of 4 bytes»
        16 => "aéb"[..at].len() as u64,
        // fault 17, item 9: «aborted»
        17 if i >= 9 => std::process::abort(),
        18 if i >= 11 => {
            eprintln!("giving up at {i}");
            // fault 18, item 11: giving up at 11« (exited with status 3)»
            std::process::exit(3)
        }
        19 => return store_then_check(out, &data[..100], at),
        // fault 20, item 12: Box<dyn Any>
        20 if i >= 12 => std::panic::panic_any(i),
        _ => data[at] ^ halve(i * 2),
    };
}
