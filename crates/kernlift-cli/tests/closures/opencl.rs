//! Closures on the `opencl` device. `cargo xtask opencl` runs the ignored tests, on each runtime.

use std::{env, fs};

use kernlift_test_tools::opencl::{Runtime, SWEEP_VARIABLE};

use crate::building::runtime_tests;
use crate::examples::copied;
use crate::package::{Outcome, Package};

fn cargo(package: &Package, device: &str, verb: &str, args: &[&str]) -> String {
    let mut command = package.command(&[&[verb, "--gpu", "opencl"], args].concat());
    if env::var_os(SWEEP_VARIABLE).is_none() {
        command.envs(Runtime::Pocl.variables());
    }
    let outcome = Outcome::of(command.env("KERNLIFT_DEVICE", device));
    assert!(!outcome.stderr.contains("Kernel: "), "Oclgrind reports:\n{}", outcome.stderr);
    outcome.success()
}

fn run(package: &Package, device: &str, args: &[&str]) -> String {
    let printed = cargo(package, device, "run", &[&["--example"], args].concat());
    assert!(printed.contains(device), "{printed}");
    printed
}

#[test]
#[ignore = "the runtime takes long to compile it"]
fn captured_buffers_shared_memory_and_phases_work() {
    run(&copied("on-opencl"), "opencl", &["matrix_product", "21"]);
}

#[test]
#[ignore = "the runtime takes long to compile them"]
fn the_other_examples_give_what_they_give_on_cpu() {
    let package = copied("all-on-opencl");
    let pictures = ["cpu", "opencl"].map(|device| {
        run(&package, device, &["chosen_function"]);
        run(&package, device, &["bilateral", "examples/bilateral/noisy.png", "smooth.png", "1"]);
        run(&package, device, &["path_tracer", "traced.ppm", "32"]);
        ["smooth.png", "traced.ppm"].map(|file| fs::read(package.path(file)).unwrap())
    });
    assert!(pictures[0] == pictures[1]);
}

#[test]
#[ignore = "the runtime takes long to compile them"]
fn the_runtimes_own_tests_pass() {
    let printed = cargo(&runtime_tests("api-on-opencl", ""), "opencl", "test", &[]);
    assert!(printed.contains("captures::a_closure_may_allocate ... ok"), "{printed}");
}
