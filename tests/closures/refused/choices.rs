use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

trait Source: Sync {
    fn next(&self) -> u32;
}

struct Counter(AtomicU32);

impl Source for Counter {
    fn next(&self) -> u32 { //~ Counter` cannot be copied to a device
        self.0.fetch_add(1, Relaxed)
    }
}

impl Source for u32 {
    fn next(&self) -> u32 {
        *self
    }
}

fn main() {
    let device = kernlift::Device::default().unwrap();
    let functions: [fn(u32) -> u32; 2] = [
        |x| x + 1,
        |x| x + std::process::id(), //~ fails if the host chooses this one
    ];
    let sources: [&dyn Source; 2] = [&7, &Counter(AtomicU32::new(0))];
    for (function, source) in [(0, 0), (1, 0), (0, 1)].map(|(f, s)| (functions[f], sources[s])) {
        match device.map(0..1, |_| function(source.next())) {
            Ok(results) => println!("gave {}", results[0]),
            Err(error) => println!("{}", error.to_string().lines().nth(1).unwrap()),
        }
    }
}
