//! C, C++ and OpenCL C files, through clang.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::Extent;
use crate::link::HOST_TRIPLE;
use crate::{Error, Result, Sources};

/// The folder of these is searched before the host's.
const HEADERS: [(&str, &str); 2] =
    [("kernlift.h", include_str!("../../include/kernlift.h")), ("bits/c++config.h", WITH_OWN_STRINGS)];

/// Has libstdc++'s headers instantiate the members of `std::string`, rather than leave them to its binary.
const WITH_OWN_STRINGS: &str = "#include_next <bits/c++config.h>
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1
";

const ALL_OF_STRING: &str = "#include <string>
template class std::basic_string<char>;
template class std::allocator<char>;
template std::string std::operator+(const char *, const std::string &);
template std::string std::operator+(char, const std::string &);
template std::string std::operator+(const std::string &, const std::string &);
";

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
    OpenCl,
}

impl Language {
    /// The one that a `-std=` is for.
    fn of_standard(standard: &str) -> Self {
        match standard {
            _ if standard.contains("++") => Self::Cpp,
            _ if standard.to_ascii_lowercase().starts_with("cl") => Self::OpenCl,
            _ => Self::C,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::C => "c",
            Self::Cpp => "c++",
            Self::OpenCl => "cl",
        }
    }
}

pub fn compile(path: &Path, language: Language, sources: &Sources, extent: Extent) -> Result<Vec<u8>> {
    compile_with(path, language, sources, extent, &[])
}

pub fn compile_with(
    path: &Path,
    language: Language,
    sources: &Sources,
    extent: Extent,
    flags: &[OsString],
) -> Result<Vec<u8>> {
    let headers = super::temporary_folder()?;
    for (name, text) in HEADERS {
        write(&headers.path().join(name), text)?;
    }
    let mut prefix_map = OsString::from("-ffile-prefix-map=");
    prefix_map.extend([headers.path().as_os_str(), "=".as_ref(), HEADER_FOLDER.as_ref()]);

    let mut clang = Command::new(find_clang(path)?);
    clang.args(FLAGS).args(["-target", HOST_TRIPLE, "-o", "-", "-x", language.name()]);
    if language == Language::OpenCl {
        clang.args(super::opencl::FLAGS);
    }
    clang.arg("-isystem").arg(headers.path()).arg(prefix_map).args(flags);
    for folder in &sources.include_folders {
        clang.arg("-I").arg(super::as_argument(folder));
    }
    clang.args(sources.defines.iter().map(|define| format!("-D{define}")));
    let standards = sources.standards.iter().filter(|standard| Language::of_standard(standard) == language);
    let flag = if language == Language::OpenCl { "-cl-std" } else { "-std" };
    clang.args(standards.map(|standard| format!("{flag}={standard}")));
    clang.args((extent == Extent::Everything).then_some("-femit-all-decls"));
    super::run(clang.arg(super::as_argument(path)), path)
}

pub fn instantiate_strings() -> Result<Vec<u8>> {
    compile_text("string.cpp", ALL_OF_STRING, Language::Cpp)
}

/// Compiles code of kernlift's own, as the file `name`.
pub fn compile_text(name: &str, text: &str, language: Language) -> Result<Vec<u8>> {
    let folder = super::temporary_folder()?;
    let path = folder.path().join(name);
    // Debug info must not name the temporary folder.
    write(&path, &format!("#line 1 \"{name}\"\n{text}"))?;
    compile(&path, language, &Sources::default(), Extent::Usual)
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.map_err(|error| Error::Input(format!("cannot write {}: {error}", path.display())))
}

pub fn find_clang(input: &Path) -> Result<PathBuf> {
    if let Some(chosen) = env::var_os("KERNLIFT_CLANG") {
        return Ok(chosen.into());
    }
    let mut names = VERSIONS.rev().map(|version| format!("clang-{version}")).chain(["clang".to_owned()]);
    names.find_map(|name| which::which(name).ok()).ok_or_else(|| {
        Error::Input(format!(
            "{} needs clang, which is not on PATH\n  = help: install clang {} or older, or set KERNLIFT_CLANG to its path",
            input.display(),
            VERSIONS.end()
        ))
    })
}
