//! Runs the package's own tests, on the library that cargo has just built.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use kernlift_test_tools::{NO_OPENCL, clang, cuda_stand_in, pip_install};

#[test]
fn the_package_passes_its_tests() {
    clang();
    let (source, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    let package = folder.path().join("kernlift");
    fs::create_dir(&package).unwrap();
    for file in fs::read_dir(source.join("python/kernlift")).unwrap().flatten() {
        symlink(file.path(), package.join(file.file_name())).unwrap();
    }
    let library = env::current_exe().unwrap().with_file_name("libkernlift_python.so");
    symlink(library, package.join("_native.abi3.so")).unwrap();

    let path = env::join_paths([folder.path(), &pip_install("numpy-2.2", &["numpy==2.2.6"]), &pytest()]).unwrap();
    let mut python = Command::new("python3");
    python.args(["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]).arg(source.join("tests"));
    python.env("PYTHONPATH", path).env("LD_LIBRARY_PATH", cuda_stand_in()).envs([NO_OPENCL]);
    let output = python.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}

fn pytest() -> std::path::PathBuf {
    pip_install(
        "pytest-8",
        &["pytest==8.4.2", "pluggy==1.6.0", "iniconfig==2.1.0", "packaging==25.0", "pygments==2.19.2"],
    )
}
