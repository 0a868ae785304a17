//! The `kernlift` program, run as users run it. NumPy itself writes and reads the .npy files.

mod amd_code;
mod annotate;
mod arrays;
mod bilateral;
mod building;
mod damaged;
mod diff;
mod drawings;
#[path = "../../../kernlift/tests/runtime/fixture.rs"]
mod fixture;
mod gpu_code;
mod heap;
mod hip;
mod libmvec;
mod limits;
mod manual;
mod nmodl;
mod opencl;
mod opencl_c;
mod outputs;
mod passes;
mod running;
mod standalone;
mod structs;
mod terminal;
mod transcripts;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use kernlift_test_tools::{cuda_stand_in, pip_install, run};
use tempfile::TempDir;

/// A working folder that holds the runtime's test kernels as `demo.klb` and `demo.ptx`.
struct Folder(TempDir);

struct Outcome {
    status: Option<i32>,
    stdout: Vec<u8>,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::Builder::new().prefix("mes données ").tempdir().unwrap());
        folder.write("demo.klb", fixture::BUNDLE.to_bytes());
        folder.write("demo.ptx", fixture::BUNDLE.standalone_ptx(&fixture::BUNDLE.code[0]));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `line` is split at spaces. The stand-in hides any real GPU, and has none unless a test gives it one.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kernlift"));
        command.args(line.split_whitespace()).current_dir(&self.0).env_remove("KERNLIFT_DEVICE");
        command.env("LD_LIBRARY_PATH", cuda_stand_in()).env("KERNLIFT_STAND_IN_GPUS", "");
        command.envs([kernlift_test_tools::NO_OPENCL]);
        command
    }

    fn kernlift(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    /// Runs Python with NumPy imported as `np`, and returns what it printed.
    fn numpy(&self, script: &str) -> String {
        let mut python = Command::new("python3");
        python.env("PYTHONPATH", pip_install("numpy-2.2", &["numpy==2.2.6"])).current_dir(&self.0);
        run(python.args(["-c", &format!("import numpy as np\n{script}")])).trim().into()
    }

    /// The type and values of a .npy file.
    fn array(&self, name: &str) -> String {
        self.numpy(&format!("a = np.load({name:?}); print(a.dtype, a.tolist())"))
    }
}

impl Outcome {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self { status: output.status.code(), stdout: output.stdout, stderr: String::from_utf8(output.stderr).unwrap() }
    }

    /// Returns standard output.
    #[track_caller]
    fn succeeds(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    #[track_caller]
    fn fails(self, status: i32, message: &str) {
        assert!(self.stderr.contains(message), "`{message}` is not in: {}", self.stderr);
        assert_eq!((self.status, &self.stdout[..]), (Some(status), &[][..]), "{}", self.stderr);
    }
}
