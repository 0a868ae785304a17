use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

struct Raw(*const u8);
unsafe impl Sync for Raw {}

struct Settings {
    gains: Vec<Option<Arc<f32>>>,
}

fn main() -> kernlift::Result<()> {
    let device = kernlift::Device::default()?;
    let (raw, count, names) = (Raw(&1), AtomicU32::new(0), HashMap::from([(1, 2)]));
    let (total, settings, texts) = (Mutex::new(0), &Settings { gains: Vec::new() }, device.upload(&["a"])?);
    device.map(0..1, |_| {
        let whole = &raw; //~ captures `raw`, which holds a pointer that a launch cannot follow, in `*const u8`
        unsafe { *whole.0 }
    })?;
    device.map(0..1, |_| count.fetch_add(1, Ordering::Relaxed))?; //~ captures `count`, which holds a `Atomic
    device.for_each(0..1, |i| *total.lock().unwrap() += i)?; //~ captures `total`, which holds a `Mutex<i32>`
    device.map(0..1, move |i| names[&i])?; //~ captures `names`, which holds a pointer
    device.map(0..1, move |_| settings.gains.len())?; //~ captures `settings.gains`, which holds a pointer
    device.map(0..1, |_| texts[0].len())?; //~ captures `texts`, which holds pointers in a buffer of `&str`
    device.map(&texts, |text| text.len())?; //~ its items hold pointers
    device.map(0..1, |i| if i > 0 { "yes" } else { "no" })?; //~ its results hold pointers
    Ok(())
}
