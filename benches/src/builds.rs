//! The compilers' command lines, and where their outputs go.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use kernlift_test_tools::{clang, cuda_home, run};

/// nvcc, clang, ISPC and OpenCL all contract by default.
pub const CONTRACT: [&str; 2] = ["--fast-math", "contract"];

pub struct Builds {
    folder: PathBuf,
    /// `None` where everything is built already.
    kernlift: Option<PathBuf>,
    pub kernels: Vec<&'static str>,
}

/// A file of the `benches` folder.
pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn kernel_source(name: &str) -> PathBuf {
    source(&format!("kernels/{name}.c"))
}

/// Whether it is no map, but has blocks and barriers.
pub fn has_blocks(name: &str) -> bool {
    name == "matrix_product"
}

impl Builds {
    pub fn new(folder: &Path, kernlift: Option<PathBuf>, kernels: Vec<&'static str>) -> Result<Self> {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(Self { folder: path::absolute(folder)?, kernlift, kernels })
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    pub fn is_packed(&self) -> bool {
        self.kernlift.is_none()
    }

    /// Runs `command` with `-o`, unless the file came in a pack.
    pub fn make(&self, file: &str, command: impl FnOnce() -> Command) -> PathBuf {
        if !self.is_packed() {
            run(command().arg("-o").arg(self.path(file)));
        }
        self.path(file)
    }

    /// `kernlift build INPUT`, with `flags`.
    pub fn kernlift(&self, input: &Path, flags: &[&str]) -> Command {
        clang();
        let mut command = Command::new(self.kernlift.as_ref().expect("this part needs --kernlift"));
        command.env("CUDA_HOME", cuda_home()).arg("build").arg(input).args(flags);
        command
    }

    /// For one of the kernels in C.
    pub fn lift(&self, name: &str, target: &str, math: &str) -> Command {
        let kind = if has_blocks(name) { "--kernel" } else { "--map" };
        self.kernlift(
            &kernel_source(name),
            &[&[kind, name, "--target", target, "--math", math], &CONTRACT[..]].concat(),
        )
    }

    /// nvcc's PTX of a kernel, then kernlift's with libdevice, then with its own math.
    pub fn ptx(&self, name: &str) -> [PathBuf; 3] {
        let ours = |math| self.make(&format!("{name}.{math}.ptx"), || self.lift(name, "sm_90", math));
        [self.make(&format!("{name}.nvcc.ptx"), || nvcc(name)), ours("vendor"), ours("software")]
    }
}

pub fn nvcc(name: &str) -> Command {
    let mut nvcc = Command::new(cuda_home().join("bin/nvcc"));
    nvcc.args(["-x", "cu", "-ptx", "-O3", "-arch=sm_90"]).arg(kernel_source(name));
    nvcc
}

/// Builds a file of `peers` into a library. It may not set `errno`, or it would call no vector function.
pub fn clang_library(file: &str) -> Command {
    let mut command = Command::new(clang());
    // The OpenCL runtimes need a newer libstdc++ in this process than the system's.
    command.args("--driver-mode=g++ -std=c++17 -shared -fPIC -w -lmvec -static-libstdc++".split(' '));
    command.args("-O3 -march=native -fopenmp-simd -fveclib=libmvec -fno-math-errno -ffp-contract=fast".split(' '));
    command.arg(source(&format!("peers/{file}")));
    command
}
