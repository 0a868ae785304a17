//! The runtime's API on every device. `cuda` runs on the stand-in for NVIDIA's driver.

mod arguments;
mod cpu;
mod cuda;
mod every_device;
mod fixture;
mod plain_cargo;
mod ptx_sim;

use std::fmt::Debug;
use std::process::Command;
use std::time::Duration;
use std::{env, thread};

use kernlift::{Arg, Device, Grid, Kernel, Result};

fn kernel(device: &Device, name: &str) -> Kernel {
    load(device, &fixture::BUNDLE).unwrap().kernel(name).unwrap()
}

fn load(device: &Device, bundle: &kernlift::Bundle) -> Result<kernlift::Module> {
    // SAFETY: the tests' CPU code is that of `kernels.c`, or no ELF file at all.
    unsafe { device.load(bundle) }
}

fn launch_map(kernel: &Kernel, items: u64, args: &[Arg]) -> Result<Duration> {
    // SAFETY: the tests give buffers that are long enough, except on a simulated device.
    unsafe { kernel.launch_map(items, args) }
}

fn launch_grid(kernel: &Kernel, grid: Grid, args: &[Arg]) -> Result<Duration> {
    // SAFETY: as in `launch_map`.
    unsafe { kernel.launch_grid(grid, args) }
}

fn one_thread() -> Grid {
    Grid::new([1; 3], [1; 3])
}

/// What the bundle's code for this device writes in `identify`.
fn identity(device: &Device, bundle: &kernlift::Bundle) -> Result<u32> {
    let out = device.zeroed::<u32>(2)?;
    launch_grid(&load(device, bundle)?.kernel("identify")?, one_thread(), &[(&out).into()])?;
    Ok(out.to_vec()?[0])
}

#[track_caller]
fn assert_fails<T: Debug>(result: Result<T>, expected: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(expected), "`{expected}` is not in: {message}");
}

/// Runs the calling test again in a process with these variables, and with the stand-in as its driver.
fn in_child(variables: &[(&str, &str)], test: impl FnOnce()) {
    if env::var_os("KERNLIFT_TEST_CHILD").is_some() {
        return test();
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", thread::current().name().unwrap(), "--nocapture"]).env_remove("KERNLIFT_DEVICE");
    child.envs([kernlift_test_tools::NO_OPENCL]);
    child.env("KERNLIFT_TEST_CHILD", "1").env("LD_LIBRARY_PATH", kernlift_test_tools::cuda_stand_in());
    assert!(kernlift_test_tools::run(child.envs(variables.iter().copied())).contains(" 1 passed"));
}
