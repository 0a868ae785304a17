//! Builds a case with its own compiler, and runs it in a process of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use kernlift_replay::Shape;
use kernlift_test_tools::{clang, run};

use crate::case::Case;

pub const INCLUDE: &str = concat!("-I", env!("CARGO_MANIFEST_DIR"), "/../kernlift-compiler/include");

static DRIVER: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("native-case");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/native.c");
    run(Command::new(clang()).args([source, "-ldl", "-rdynamic", "-o"]).arg(&program));
    program
});

pub struct Native(PathBuf);

pub struct Outcome {
    pub output: Vec<u64>,
    pub failed_item: Option<u64>,
    /// To standard output, and to standard error.
    pub printed: [String; 2],
}

fn compiler(case: &Case) -> Command {
    let mut command = Command::new(if case.is_in("rs") { "rustc".into() } else { clang() });
    command.arg(&case.path).args(match case.path.extension().and_then(|extension| extension.to_str()) {
        Some("rs") => &["--edition=2024"][..],
        Some("cpp") => &["--driver-mode=g++", "-std=c++17", "-ffp-contract=off", INCLUDE],
        _ => &["-ffp-contract=off", INCLUDE],
    });
    command.args(case.standard.iter().map(|standard| format!("-std={standard}")));
    command
}

/// Bitcode, as a user's own build would make it with `flags`.
pub fn prebuild(case: &Case, flags: &str, folder: &Path) -> PathBuf {
    let bitcode = folder.join("prebuilt.bc");
    let kind = if case.is_in("rs") { ["--crate-type=lib", "--emit=llvm-bc"] } else { ["-c", "-emit-llvm"] };
    run(compiler(case).args(kind).args(flags.split(' ')).arg("-o").arg(&bitcode));
    bitcode
}

/// So that each dependency is built once, the linker makes machine code of the rlibs that kernlift had cargo build.
/// They hold rustc's bitcode, which no pass has touched.
fn package_flags(package: &Path) -> [String; 4] {
    let mut cargo = Command::new(env!("CARGO"));
    let metadata = run(cargo.args(["metadata", "--format-version=1", "--no-deps"]).current_dir(package));
    let metadata: serde_json::Value = serde_json::from_str(&metadata).unwrap();
    let built = format!("{}/kernlift/x86_64-unknown-linux-gnu/release", metadata["target_directory"].as_str().unwrap());
    let name = format!("{}_crates", package.file_name().unwrap().display());
    [
        format!("--extern={name}={built}/lib{name}.rlib"),
        format!("-Ldependency={built}/deps"),
        format!("-Ldependency={built}/../../release/deps"),
        "-Clink-arg=-Wl,--lto-O0,--lto-CGO0".into(),
    ]
}

impl Native {
    pub fn build(case: &Case, folder: &Path) -> Self {
        let library = folder.join("native.so");
        if case.is_in("nim") {
            crate::nim::build(case, &library);
            return Self(library);
        }
        let flags = match case.is_in("rs") {
            true => ["--crate-type=cdylib", "-Cdebug-assertions=off", "-Cstrip=debuginfo"],
            false => ["-shared", "-fPIC", "-lm"],
        };
        run(compiler(case)
            .args(flags)
            .args(case.package().into_iter().flat_map(package_flags))
            .arg("-o")
            .arg(&library));
        Self(library)
    }

    pub fn run(&self, case: &Case, shape: Shape, input: &[u64]) -> Outcome {
        let memory = self.0.with_file_name("memory");
        let words = [&[0], input, &vec![0; shape.items() * case.words]].concat();
        fs::write(&memory, words.into_iter().flat_map(u64::to_ne_bytes).collect::<Vec<_>>()).unwrap();
        let mut driver = Command::new(&*DRIVER);
        driver.arg(&self.0).arg(&memory).env("RUST_BACKTRACE", "0");
        if let Shape::Grid { blocks, threads, .. } = shape {
            driver.args(blocks.iter().chain(&threads).map(u32::to_string));
        }
        let process = driver.output().unwrap();
        let words: Vec<_> =
            fs::read(&memory).unwrap().as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word)).collect();
        Outcome {
            output: words[1 + input.len()..].to_vec(),
            failed_item: Some(words[0]).filter(|&item| item < shape.items() as u64),
            printed: [process.stdout, process.stderr].map(|text| String::from_utf8_lossy(&text).into_owned()),
        }
    }
}
