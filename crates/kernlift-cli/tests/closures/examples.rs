//! The examples, each of which checks its own result.

use std::fs;

use kernlift_test_tools::photograph;

use crate::DEVICES;
use crate::package::{Outcome, Package, cargo_kernlift, checkout};

const EXAMPLES: [&str; 4] = ["bilateral", "chosen_function", "matrix_product", "path_tracer"];

pub fn copied(name: &str) -> Package {
    let filter = checkout().join("examples/bilateral/filter");
    let package = Package::new(name, &format!("png = '0.18'\nbilateral-filter.path = {filter:?}"));
    let files =
        ["bilateral/main.rs", "bilateral/noisy.png", "chosen_function.rs", "matrix_product.rs", "path_tracer.rs"];
    files.map(|file| format!("examples/{file}")).iter().for_each(|file| package.copy(file, file));
    package
}

#[test]
fn in_a_new_package_they_give_the_same_results_on_each_device() {
    let package = copied("copied");
    let run = |device, args: &[&str]| package.cargo_on(device, &[&["run", "--example"], args].concat()).success();
    let pictures = DEVICES.map(|device| {
        assert!(run(device, &["matrix_product", "21"]).contains(device));
        assert!(run(device, &["bilateral", "examples/bilateral/noisy.png", "smooth.png", "1"]).contains(device));
        assert!(run(device, &["path_tracer", "traced.ppm", "32"]).contains(device));
        ["smooth.png", "traced.ppm"].map(|file| fs::read(package.path(file)).unwrap())
    });
    assert!(pictures[0] == pictures[1]);
    assert!(run("cpu", &["bilateral", photograph().to_str().unwrap(), "smooth.png", "1"]).contains("512x512"));

    assert_eq!(run("cpu", &["chosen_function", "fence"]), "fence: 64 items ran on cpu\n");
    assert_eq!(
        run("ptx-sim", &["chosen_function"]),
        "sleep: 64 items ran on ptx-sim, with 64 sleeps and 0 fences\n\
         fence: 64 items ran on ptx-sim, with 0 sleeps and 64 fences\n"
    );
}

#[test]
#[ignore = "builds the runtime twice more"]
fn with_no_arguments_they_run_in_release_here_and_in_a_new_package() {
    let (package, manifest) = (copied("released"), checkout().join("Cargo.toml"));
    for (example, device) in EXAMPLES.into_iter().flat_map(|example| DEVICES.map(|device| (example, device))) {
        let args = ["run", "--release", "--example", example];
        assert!(package.cargo_on(device, &args).success().contains(device));
        let mut here = cargo_kernlift(&package.path(""), &args);
        here.arg("--manifest-path").arg(&manifest).env("KERNLIFT_DEVICE", device);
        assert!(Outcome::of(&mut here).success().contains(device));
    }
}
