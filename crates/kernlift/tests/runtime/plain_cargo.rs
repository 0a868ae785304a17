//! Closures in a program that plain cargo built, as this one is.

use kernlift::Device;

use crate::{assert_fails, in_child};

const HELP: &str = "use `cargo kernlift` in place of `cargo`";

#[test]
fn the_default_device_is_the_host_even_beside_a_gpu() {
    in_child(&[], || {
        assert_eq!((Device::default_name(), &*Device::default().unwrap().info().name), ("cuda:0".into(), "cpu"));
        assert_fails(Device::open("cuda").unwrap().map(0..1, |i| i), HELP);
    });
}

#[test]
fn asking_for_a_gpu_tells_how_to_build_for_one() {
    in_child(&[("KERNLIFT_DEVICE", "cuda:7")], || assert_fails(Device::default(), HELP));
}

#[test]
fn a_launch_refuses_another_devices_buffer() {
    let foreign = Device::open("ptx-sim").unwrap().upload(&[1]).unwrap();
    assert_fails(Device::open("cpu").unwrap().map(&foreign, |x| x), "belongs to another device (ptx-sim)");
}
