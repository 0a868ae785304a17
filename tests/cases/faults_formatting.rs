// A panic's values are recorded on the device and formatted on the host.
// prebuilt: -Copt-level=0 -Cdebug-assertions=off -g
// prebuilt: -Copt-level=3 -g
use std::fmt::{Arguments, Debug};

#[inline(never)]
fn fail(why: Arguments, value: &dyn Debug) -> ! {
    // fault 7, item 5: level 5: 'f'
    // fault 8, item 5: plain: -5
    panic!("{why}: {value:?}")
}

fn require(holds: bool, why: Arguments) {
    if !holds {
        // fault 9, item 5: need 5 < 5
        panic!("need {why}");
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: u64, input: *const u64, out: *mut u64) {
    let (selector, x) = unsafe { (*input, *input.add(i as usize)) };
    let name = ["even", "odd \"one\""][i as usize % 2];
    let letter = (b'a' + i as u8 % 26) as char;
    match if i < 5 { 0 } else { selector } {
        // fault 1, item 5: a literal with {braces}
        1 => panic!("a literal with {{braces}}"),
        // fault 2, item 5: -5 251 -5000 92233720368547758080 -92233720368547758080 true f
        2 => panic!("{} {} {} {} {} {} {letter}", -(i as i8), -(i as i8) as u8, i as i16 * -1000, (i as u128) << 64, -((i as i128) << 64), i == 5),
        // fault 3, item 5: 0x05 101 5 FFFFFFFB fb [    5] [5****] [ +5  ]
        3 => panic!("{i:#04x} {i:b} {0:o} {1:X} {2:x?} [{i:5}] [{i:*<5}] [{i:^+5}]", i, -(i as i32), -(i as i8)),
        // fault 4, item 5: 0.5 5.0 1.667 5e3 [    1.25]
        4 => panic!("{} {:?} {:.3} {:e} [{:w$.p$}]", i as f32 / 10.0, i as f64, i as f64 / 3.0, i as f32 * 1e3, i as f32 / 4.0, w = 8, p = 2),
        // fault 5, item 5: odd "one", "odd \"one\"", odd, 5
        5 => panic!("{name}, {:?}, {name:.3}, {}", &&name, &&&i),
        // fault 6, item 5: got «<Option<u64>>» and 5
        6 => panic!("got {:?} and {}", Some(i), std::num::Wrapping(i)),
        7 => fail(format_args!("level {i}"), &letter),
        8 => fail(format_args!("plain"), &-(i as i64)),
        9 => require(i < 5, format_args!("{i} < 5")),
        10 => {
            let bytes = [b'#', letter as u8, b'!'];
            // fault 10, item 5: on the stack: #f!
            panic!("on the stack: {}", unsafe { std::str::from_utf8_unchecked(&bytes) })
        }
        // fault 11, item 5: not yet implemented: a message of more than one hundred and twenty-seven bytes, which the template holds with a length of two bytes, for item 5
        11 => todo!("a message of more than one hundred and twenty-seven bytes, which the template holds with a length of two bytes, for item {i}"),
        // fault 12, item 5: 55555555555555555555555555555555«??»
        12 => panic!("{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}{i}"),
        _ => {}
    }
    unsafe { *out.add(i as usize) = x.rotate_left(7) };
}
