use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, OnceLock};

static mut GAIN: f32 = 1.0;
static LIMIT: OnceLock<u32> = OnceLock::new();
static COUNT: AtomicU32 = AtomicU32::new(0);
static SETTING: LazyLock<Mutex<u32>> = LazyLock::new(Mutex::default);

fn level() -> &'static AtomicU32 {
    static LEVEL: AtomicU32 = AtomicU32::new(0);
    &LEVEL
}

fn set_gain() {
    unsafe { GAIN = 2.0 }
}

fn main() -> kernlift::Result<()> {
    let device = kernlift::Device::default()?;
    set_gain();
    LIMIT.set(3).unwrap();
    level().store(4, Relaxed);
    *SETTING.lock().unwrap() = 5;
    device.map(0..1, |_| unsafe { GAIN })?; //~ the static `GAIN`, which may change
    device.map(0..1, |_| LIMIT.get().copied())?; //~ the static `LIMIT`
    device.map(0..1, |_| level().load(Relaxed))?; //~ the static `level::LEVEL`
    device.map(0..1, |_| *SETTING.lock().unwrap())?; //~ the static `SETTING`
    device.map(0..1, |_| COUNT.fetch_add(1, Relaxed))?; //~ the static `COUNT`
    println!("{}", COUNT.load(Relaxed));
    Ok(())
}
