//! Programs in C and C++ against the library that cargo has just built.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use kernlift::{Device, Target};
use kernlift_compiler::{EntryRequest, Options, Program, Sources};
use kernlift_test_tools::opencl::Runtime;
use kernlift_test_tools::{NO_OPENCL, clang, cuda_stand_in, debian_install, run};

const HERE: &str = env!("CARGO_MANIFEST_DIR");

fn library() -> PathBuf {
    env::current_exe().unwrap().with_file_name("libkernlift_host.so")
}

#[test]
fn each_call_works_on_each_device_and_each_misuse_is_named() {
    let (compiler, folder) = (clang(), tempfile::tempdir().unwrap());
    let mut sources = Sources::default();
    sources.paths.push(Path::new(HERE).join("tests/kernels.c"));
    let entries = [
        EntryRequest::Map("add_scaled".into()),
        EntryRequest::Loop("negate".into()),
        EntryRequest::Kernel("add_by_block".into()),
    ];
    let targets = [Device::open("cpu").unwrap().info().target, Target::Nvidia(75), Target::OpenCl];
    let bundle = Program::lift(&sources, &entries, &Options::default()).unwrap().bundle(&targets).unwrap();
    let [program, file] = ["calls", "kernels.klb"].map(|name| folder.path().join(name));
    fs::write(&file, bundle.to_bytes()).unwrap();

    for (language, devices) in [("c", &["cpu", "ptx-sim", "cuda", "opencl"][..]), ("c++", &["cpu"])] {
        let mut build = Command::new(&compiler);
        build.args(["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Iinclude"]).arg(library()).current_dir(HERE);
        run(build.args(["-x", language, "tests/calls.c", "-o"]).arg(&program));
        for device in devices {
            let mut calls = Command::new(&program);
            calls.arg(&file).arg(device).envs(Runtime::Pocl.variables()).env("LD_LIBRARY_PATH", cuda_stand_in());
            assert_eq!(run(&mut calls), "done\n");
        }
    }
}

#[test]
#[ignore = "installs MPI, and builds the kernlift program"]
fn the_example_gives_the_same_plate_for_any_number_of_processes() {
    clang();
    debian_install(&["cmake", "make", "mpich", "libmpich-dev"]);
    run(Command::new(env!("CARGO")).args(["build", "--quiet", "--workspace", "--bin", "kernlift"]).current_dir(HERE));
    let compiler = library().ancestors().nth(2).unwrap().join("kernlift");
    let heat = |without_mpi: bool| {
        let folder = tempfile::Builder::new().prefix("plaque chaude é ").tempdir().unwrap();
        let mut configure = Command::new("cmake");
        configure.arg("-S").arg(Path::new(HERE).join("../../examples/c")).arg("-B").arg(folder.path());
        configure
            .args([format!("-DKERNLIFT={}", compiler.display()), format!("-DKERNLIFT_HOST={}", library().display())]);
        run(configure.arg(format!("-DCMAKE_DISABLE_FIND_PACKAGE_MPI={without_mpi}")));
        run(Command::new("cmake").arg("--build").arg(folder.path()));
        folder
    };
    let (alone, with_mpi) = (heat(true), heat(false));
    let expected = run(Command::new(alone.path().join("heat")).env("KERNLIFT_DEVICE", "cpu"));
    assert!(expected.lines().all(|line| (0.1..99.9).contains(&line.parse::<f32>().unwrap())), "{expected}");

    let mut mpirun = Command::new("mpirun.mpich");
    mpirun.args(["-n", "3"]).arg(with_mpi.path().join("heat")).env_remove("KERNLIFT_DEVICE").envs([NO_OPENCL]);
    let output =
        mpirun.env("LD_LIBRARY_PATH", cuda_stand_in()).env("KERNLIFT_STAND_IN_GPUS", "90,90").output().unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{messages}");
    for (rank, gpu) in [0, 1, 0].into_iter().enumerate() {
        assert!(messages.contains(&format!("process {rank} of 3 uses cuda:{gpu}")), "{messages}");
    }
}
