// println!, format!, dbg! and writing to stdout(), also from an item that then panics.
use std::fmt;
use std::io::Write;

#[derive(Debug)]
#[allow(dead_code)]
enum Shape {
    Dot,
    Line { length: f32, marks: Vec<u8> },
}

struct Nested(usize);

impl fmt::Display for Nested {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        print!("<inner {}>", self.0);
        f.pad("é")
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: usize, input: *const u64, out: *mut u64) {
    let (selector, seed) = unsafe { (*input, *input.add(i)) };
    print!("item {i:>3}: {seed:#x} {:+.3} ", seed as i64 as f64 / 1e15);
    println!("{:^5}", Nested(i));
    let shape = if i % 32 == 0 { Shape::Line { length: i as f32 / 3.0, marks: vec![1, i as u8] } } else { Shape::Dot };
    let text = format!("{shape:?}");
    match i % 16 {
        0 => eprintln!("{text} is {:#?}", dbg!(&shape)),
        1 => println!("{}", "long ".repeat(if i == 1 { 7000 } else { 2 })),
        2 => writeln!(std::io::stdout(), "written {i}").unwrap(),
        3 => {
            let mut locked = std::io::stdout().lock();
            locked.write_all(b"locked ").and_then(|()| writeln!(locked, "{i}")).and_then(|()| locked.flush()).unwrap();
        }
        _ => {}
    }
    unsafe { *out.add(i) = text.len() as u64 };
    if selector == 1 && i >= 20 {
        println!("about to fail: {shape:?}");
        // fault 1, item 20: at 20
        panic!("at {i}");
    }
}
