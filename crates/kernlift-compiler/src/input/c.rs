//! C and C++ files, through clang.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Extent;
use crate::link::HOST_TRIPLE;
use crate::{Error, Result, Sources};

const HEADER: &str = include_str!("../../include/kernlift.h");

/// Where debug info says that `kernlift.h` is.
pub const HEADER_FOLDER: &str = "/kernlift/include";

/// The clangs whose bitcode our LLVM reads.
const VERSIONS: std::ops::RangeInclusive<u32> = 11..=22;

/// `-O2` gives inline functions their bodies and memory accesses their types, but no pass runs.
const FLAGS: [&str; 12] = [
    "-c",
    "-emit-llvm",
    "-O2",
    "-Xclang",
    "-disable-llvm-passes",
    "-g",
    "-fstandalone-debug",
    "-fno-discard-value-names",
    "-ffp-contract=off",
    "-fno-stack-protector",
    "-U_FORTIFY_SOURCE",
    "-D__KERNLIFT__=1",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cpp,
}

pub fn compile(path: &Path, language: Language, sources: &Sources, extent: Extent) -> Result<Vec<u8>> {
    let headers = super::temporary_folder()?;
    std::fs::write(headers.path().join("kernlift.h"), HEADER)
        .map_err(|error| Error::Input(format!("cannot write to {}: {error}", headers.path().display())))?;
    let mut prefix_map = OsString::from("-ffile-prefix-map=");
    prefix_map.extend([headers.path().as_os_str(), "=".as_ref(), HEADER_FOLDER.as_ref()]);

    let mut clang = Command::new(find_clang(path)?);
    clang.args(FLAGS).args([
        "-target",
        HOST_TRIPLE,
        "-o",
        "-",
        "-x",
        if language == Language::C { "c" } else { "c++" },
    ]);
    clang.arg("-isystem").arg(headers.path()).arg(prefix_map);
    for folder in &sources.include_folders {
        clang.arg("-I").arg(super::as_argument(folder));
    }
    clang.args(sources.defines.iter().map(|define| format!("-D{define}")));
    let standards = sources.standards.iter().filter(|standard| standard.contains("++") == (language == Language::Cpp));
    clang.args(standards.map(|standard| format!("-std={standard}")));
    clang.args((extent == Extent::Everything).then_some("-femit-all-decls"));
    super::run(clang.arg(super::as_argument(path)), path)
}

fn find_clang(input: &Path) -> Result<PathBuf> {
    if let Some(chosen) = env::var_os("KERNLIFT_CLANG") {
        return Ok(chosen.into());
    }
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let names = VERSIONS.rev().map(|version| format!("clang-{version}")).chain(["clang".to_owned()]);
    let mut candidates = names.flat_map(|name| folders.iter().map(move |folder| folder.join(&name)));
    candidates.find(|path| path.is_file()).ok_or_else(|| {
        Error::Input(format!(
            "{} needs clang, which is not on PATH\n  = help: install clang {} or older, or set KERNLIFT_CLANG to its path",
            input.display(),
            VERSIONS.end()
        ))
    })
}
