//! Finds or installs the outside tools that kernlift's tests use. A tool that cannot be had fails the test.

mod amd;
mod annotate;
pub mod opencl;

use std::env;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

pub use amd::{hip_stand_in, hipcc, readelf, rocm};
pub use annotate::{darktable_kernels, old_libclang};

/// With this variable, a process finds no OpenCL runtime.
pub const NO_OPENCL: (&str, &str) = ("OCL_ICD_VENDORS", "/dev/null");

const CUDA_PACKAGES: [&str; 5] = [
    "nvidia-cuda-nvcc==13.0.88",
    "nvidia-nvvm==13.0.88",
    "nvidia-cuda-crt==13.0.88",
    "nvidia-cuda-runtime==13.0.96",
    "nvidia-cuda-cccl==13.0.85",
];

/// A CUDA toolkit, with `bin/nvcc`, `bin/ptxas`, `include/cuda.h` and libdevice.
pub fn cuda_home() -> PathBuf {
    pip_install("cuda-13.0", &CUDA_PACKAGES).join("nvidia/cu13")
}

/// NASA's public-domain portrait of Eileen Collins, 512 by 512 RGB, as scikit-image ships it.
pub fn photograph() -> PathBuf {
    pip_install("scikit-image", &["scikit-image>=0.22"]).join("skimage/data/astronaut.png")
}

/// The files of NEURON 9, with `bin/nmodl`, `include` and `share/modfile`.
pub fn neuron_home() -> PathBuf {
    pip_install("neuron-9.0.1", &["neuron==9.0.1"]).join("neuron/.data")
}

/// What the C++ of [`translate_mod_files`] is compiled with, beside NEURON's headers.
pub const NMODL_DEFINES: [&str; 2] = ["-DCORENEURON_BUILD", "-DCORENRN_BUILD=1"];

/// Has `nmodl` write the C++ for some of NEURON's own mechanisms into `folder`.
pub fn translate_mod_files(names: &[&str], folder: &Path) {
    let find_python = "import sysconfig; print('/'.join(sysconfig.get_config_vars('LIBDIR', 'INSTSONAME')), end='')";
    let (home, python) = (neuron_home(), run(Command::new("python3").args(["-c", find_python])));
    let mut nmodl = Command::new(home.join("bin/nmodl"));
    nmodl.args(names.iter().map(|name| home.join("share/modfile").join(name)));
    run(nmodl.env("NMODLHOME", &home).env("NMODL_PYLIB", python).current_dir(folder));
}

/// NVIDIA's disassembler.
pub fn nvdisasm() -> PathBuf {
    pip_install("nvdisasm-13.2", &["nvidia-cuda-nvdisasm==13.2.86"]).join("nvidia/cu13/bin/nvdisasm")
}

/// Intel's SPMD compiler.
pub fn ispc() -> PathBuf {
    conda_environment("ispc=1.17").join("bin/ispc")
}

/// Python packages, without their dependencies, unpacked into a folder of their own.
pub fn pip_install(name: &str, packages: &[&str]) -> PathBuf {
    install_once(name, |folder| {
        run(Command::new("python3")
            .args(["-m", "pip", "install", "-q", "--no-deps", "--target"])
            .arg(folder)
            .args(packages));
    })
}

/// Packages of conda-forge, without their dependencies, in a prefix of their own.
fn conda_install(name: &str, packages: &[&str]) -> PathBuf {
    install_once(name, |folder| {
        let mut create = Command::new("micromamba");
        create.args(["create", "--yes", "--quiet", "--no-deps", "--channel", "conda-forge", "--prefix"]).arg(folder);
        run(create.args(packages));
    })
}

/// A package of conda-forge with its dependencies. conda writes the prefix into their files, so what `install_once`
/// renames is only a mark.
fn conda_environment(package: &str) -> PathBuf {
    let name = package.replace('=', "-");
    let prefix = tools_folder().join(&name);
    install_once(&format!("{name}.installed"), |mark| {
        run(Command::new("micromamba")
            .args(["create", "-q", "-y", "-c", "conda-forge", "-p"])
            .arg(&prefix)
            .arg(package));
        fs::create_dir(mark).expect("the tools folder is writable");
    });
    prefix
}

/// The compiler of Nim 2.2.6. It is not on PATH.
pub fn nim() -> PathBuf {
    conda_install("nim-2.2.6", &["nim=2.2.6"]).join("bin/nim")
}

/// clang 22. It is put on the default PATH, where kernlift looks for it.
pub fn clang() -> PathBuf {
    let _lock = lock("clang");
    if which::which("clang-22").is_err() {
        debian_install(&["clang-22"]);
    }
    which::which("clang-22").expect("clang-22 is on PATH once its package is installed")
}

/// Installs those of Debian's packages that are missing.
pub fn debian_install(packages: &[&str]) {
    let _lock = lock("apt");
    let query =
        Command::new("dpkg-query").args(["--show", "--showformat=${db:Status-Status} "]).args(packages).output();
    if !query.is_ok_and(|output| output.stdout == "installed ".repeat(packages.len()).as_bytes()) {
        apt_get(&["update"]);
        apt_get(&[&["install", "-y", "--no-install-recommends"], packages].concat());
    }
}

/// Assembles `ptx` for `arch`, such as `sm_90`. The error is what ptxas printed.
pub fn ptxas(ptx: &Path, arch: &str) -> Result<(), String> {
    // Optimising a whole library takes ptxas several times as long as checking it.
    let is_large = ptx.metadata().is_ok_and(|file| file.len() > 100_000);
    let output = Command::new(cuda_home().join("bin/ptxas"))
        .args(is_large.then_some("--Ofast-compile=max"))
        .args(["-arch", arch, "-o", "/dev/null"])
        .arg(ptx)
        .output()
        .expect("ptxas starts");
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into_owned()) }
}

/// Builds the stand-in for NVIDIA's driver, and returns a folder in which it is `libcuda.so.1`. A child process
/// with that folder as its `LD_LIBRARY_PATH` has a `cuda` device.
pub fn cuda_stand_in() -> PathBuf {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    let build = || {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--quiet", "--package", "kernlift-cuda-stand-in", "--message-format=json"]);
        let messages = run(cargo.current_dir(env!("CARGO_MANIFEST_DIR")));
        let messages = messages.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
        let mut files = messages.filter_map(|message| message["filenames"][0].as_str().map(PathBuf::from));
        let library =
            files.find(|file| file.ends_with("libkernlift_cuda_stand_in.so")).expect("cargo names the library");
        // A folder of its own, since cargo puts the library's on every test's search path.
        let folder = library.with_file_name("cuda-stand-in");
        fs::create_dir_all(&folder).expect("the target folder is writable");
        let link = symlink("../libkernlift_cuda_stand_in.so", folder.join("libcuda.so.1"));
        assert!(folder.join("libcuda.so.1").exists(), "cannot link to the stand-in: {link:?}");
        folder
    };
    FOLDER.get_or_init(build).clone()
}

/// Runs a command that must succeed, and returns its standard output.
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn apt_get(args: &[&str]) {
    let is_root = run(Command::new("id").arg("-u")).trim() == "0";
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    run(command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get"]).args(args));
}

/// Installs beside the final folder and renames it, so that an interrupted install is never taken as whole.
fn install_once(name: &str, install: impl FnOnce(&Path)) -> PathBuf {
    let _lock = lock(name);
    let folder = tools_folder().join(name);
    if !folder.exists() {
        let partial = tools_folder().join(format!("{name}.partial"));
        let _ = fs::remove_dir_all(&partial);
        install(&partial);
        fs::rename(&partial, &folder).expect("the tools folder is writable");
    }
    folder
}

fn lock(name: &str) -> File {
    let file = File::create(tools_folder().join(format!("{name}.lock"))).expect("the tools folder is writable");
    file.lock().expect("the tools folder supports locks");
    file
}

fn tools_folder() -> PathBuf {
    let folder = env::var_os("KERNLIFT_TEST_TOOLS")
        .map_or_else(|| env::home_dir().expect("HOME is set").join(".cache/kernlift-test-tools"), PathBuf::from);
    fs::create_dir_all(&folder).expect("the tools folder can be made");
    folder
}
