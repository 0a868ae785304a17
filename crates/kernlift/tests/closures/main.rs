//! Closures on the device that `KERNLIFT_DEVICE` names. Plain cargo runs these on host threads, and kernlift-cli's
//! test `closures` runs them under `cargo kernlift` on each device.

mod blocks;
mod captures;
mod faults;
mod folds;
mod items;

use std::sync::LazyLock;

use kernlift::{Buffer, Device, Plain, Result};

/// The tests share one, since the simulator takes long to load all their code.
fn device() -> Device {
    static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::default().unwrap());
    DEVICE.clone()
}

fn values<T: Plain>(buffer: Result<Buffer<T>>) -> Vec<T> {
    buffer.unwrap().to_vec().unwrap()
}
