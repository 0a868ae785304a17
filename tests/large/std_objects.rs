// Shared ownership, boxed traits, closures and errors, `Any`, parsing, `format!`, and `io::Write` to memory.
// words: 5
use std::any::Any;
use std::cell::RefCell;
use std::error::Error;
use std::io::{BufRead, Cursor, Seek, Write};
use std::rc::{Rc, Weak};
use std::sync::Arc;

thread_local!(static LOG: RefCell<Vec<String>> = RefCell::new(Vec::new()));

struct Node(u64, RefCell<Weak<Node>>);

impl Drop for Node {
    fn drop(&mut self) {
        LOG.with_borrow_mut(|log| log.push(format!("{:x} {}", self.0, self.1.borrow().strong_count())));
    }
}

fn fold(bytes: impl AsRef<[u8]>) -> u64 {
    bytes.as_ref().iter().fold(1, |sum, &byte| (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

fn total(seed: u64) -> Result<f64, Box<dyn Error>> {
    let mut file = Cursor::new(Vec::new());
    writeln!(file, "{} = {:.3}", seed % 300, seed as f64 / 1e17)?;
    file.write_all([&b"7 = 1e-3"[..], b"7", b"7 = x", b"\xff"][(seed >> 8) as usize % 4])?;
    file.rewind()?;
    let mut sum = 0.0;
    for line in file.lines() {
        let line = line?;
        let (count, value) = line.split_once('=').ok_or("no value")?;
        sum += f64::from(count.trim().parse::<u8>()?) * value.trim().parse::<f64>()?;
    }
    Ok(sum)
}

fn words(seed: u64) -> [u64; 5] {
    let parent = Rc::new(Node(seed, RefCell::default()));
    drop([Rc::new(Node(!seed, RefCell::new(Rc::downgrade(&parent)))), parent.clone()]);
    let shared: Arc<str> = format!("é{seed}").to_uppercase().into();
    let steps: Vec<Box<dyn Fn(u64) -> u64>> = vec![Box::new(move |x| x ^ parent.0 >> 9), Box::new(|x| x ^ fold(&*shared))];
    let stepped = steps.into_iter().skip(seed as usize % 2).fold(seed, |x, step| step(x));
    let any: Box<dyn Any> = if seed & 2 == 0 { Box::new(seed as u32) } else { Box::new(shared.clone()) };
    [
        stepped,
        any.downcast::<u32>().map_or_else(|other| other.is::<Arc<str>>().into(), |number| u64::from(*number)),
        Arc::strong_count(&shared) as u64,
        total(seed).map_or_else(|error| fold(error.to_string()) + u64::from(error.is::<std::io::Error>()), f64::to_bits),
        fold(LOG.take().join(",") + &std::io::Error::from_raw_os_error(seed as u8 as i32 - 20).to_string()),
    ]
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernel(i: usize, input: *const u64, out: *mut [u64; 5]) {
    unsafe { *out.add(i) = words(*input.add(i)) };
}
