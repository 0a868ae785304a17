//! The compilers and libraries that a build may need, and where they are.

use std::path::{Path, PathBuf};

use crate::{Result, input, targets};

/// A program or a library from outside.
#[derive(Debug)]
#[non_exhaustive]
pub struct Tool {
    /// Such as `clang`.
    pub name: &'static str,
    /// The inputs or the options that use it, in words.
    pub needed_for: &'static str,
    /// The error says how to get it.
    pub path: Result<PathBuf>,
}

/// Every tool, found or not.
pub fn find_all() -> Vec<Tool> {
    let tools = [
        ("LLVM", "every build", input::load_llvm().map(PathBuf::from)),
        ("rustc", "Rust", input::sysroot().map(|root| root.join("bin/rustc"))),
        ("clang", "C, C++, OpenCL C, Nim", input::find_clang(Path::new("C"))),
        ("nim", "Nim", input::find_nim(Path::new("Nim"))),
        ("libdevice", "--math vendor, NVIDIA", targets::find_libdevice()),
        ("ocml", "--math vendor, AMD", targets::find_ocml()),
        ("libmvec", "--math vendor, CPU", targets::find_libmvec()),
    ];
    tools.map(|(name, needed_for, path)| Tool { name, needed_for, path }).into()
}
