//! The C++ that NEURON's own `nmodl` writes, lifted unchanged.

use kernlift_test_tools::opencl::Runtime;
use kernlift_test_tools::{NMODL_DEFINES, clang, neuron_home, translate_mod_files};

use crate::{Folder, Outcome};

const DEVICES: [&str; 3] = ["cpu", "ptx-sim", "opencl"];

#[test]
fn state_and_current_kernels_match_native_code() {
    let (folder, home) = (Folder::new(), neuron_home());
    translate_mod_files(&["hh.mod", "expsyn.mod"], folder.0.path());

    let (clang, include) = (clang(), format!("-I{}", home.join("include").display()));
    let flags = [&[clang.to_str().unwrap(), "-std=c++17", &include][..], &NMODL_DEFINES].concat();
    folder.write("cases.py", include_str!("nmodl.py"));
    let launches = folder.numpy(&format!("import cases; cases.prepare({flags:?}, {DEVICES:?})"));
    let launches: Vec<_> = launches.lines().map(|line| line.split_once(' ').unwrap()).collect();
    assert_eq!(launches.len(), 5);

    let mut build = folder.command("build hh.cpp expsyn.cpp --target cpu-sse,sm_75,opencl -o all.klb");
    Outcome::of(build.args(&flags[1..]).args(launches.iter().flat_map(|&(_, entry)| ["--loop", entry]))).succeeds();
    for (device, (name, entry)) in DEVICES.iter().flat_map(|device| launches.iter().map(move |it| (device, it))) {
        let files = format!("inout={name}.{device}.nt.npz inout={name}.{device}.ml.npz");
        let mut launch = folder.command(&format!("run all.klb --loop {entry} --device {device} -- {files} 0"));
        launch.envs(Runtime::Pocl.variables()).env("KERNLIFT_OPENCL_CACHE", folder.path("cache"));
        Outcome::of(&mut launch).succeeds();
    }
    let names: Vec<_> = launches.iter().map(|(name, _)| name).collect();
    let error: f64 =
        folder.numpy(&format!("import cases; print(cases.largest_error({names:?}, {DEVICES:?}))")).parse().unwrap();
    println!("the largest relative error is {error:e}");
    assert!(error <= 1e-12, "{error:e}");
}
