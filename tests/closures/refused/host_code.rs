fn process() -> u32 {
    std::process::id() //~ called from `process` (src/main.rs:2), from entry `main::{closure#0}` (src/main.rs:8)
}

fn main() -> kernlift::Result<()> {
    let device = kernlift::Device::default()?;
    device.map(0..1, |i| {
        process() + i
    })?;
    device.reduce(&[1], 0, |a, b| a + b + unsafe { missing() })?; //~ `main::{closure#1}` cannot run on a device
    let buffer = device.upload(&[1u8])?;
    device.map(0..1, |_| buffer.to_vec().is_ok())?; //~ copies a `Buffer`
    device.map(0..1, |_| buffer.address())?; //~ copies a `Buffer`
    device.map(0..1, |_| device.info().name.len())?; //~ it uses a `Device`
    device.map(0..1, |_| device.for_each(0..1, |_| ()).is_ok())?; //~ it uses a `Device`
    Ok(())
}

#[link(name = "c")]
unsafe extern "C" {
    #[link_name = "getuid"]
    fn missing() -> i32;
}
