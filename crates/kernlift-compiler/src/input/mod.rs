//! Turns each input into units of unoptimised bitcode with debug info.

mod archive;
mod c;
mod cargo;
mod ir;
mod llvm;
mod nim;
mod nvptx;
mod opencl;
mod rust;
mod stand_ins;

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{panic, thread};

pub use c::{HEADER_FOLDER, find_clang};
pub use llvm::{Llvm, load_llvm};
pub use nim::{LIBRARY_FOLDER as NIM_LIBRARY, NimParam, NimRole, TOP_LEVEL as NIM_TOP_LEVEL, find_nim};
pub use opencl::SHARED_BYTES;
pub use rust::{Mir, standard_library, sysroot};
pub use stand_ins::StandIns;

use crate::link::{ReadUnits, Role, Unit};
use crate::progress::Step;
use crate::{Error, Result, Sources};

const MAX_FILE_BYTES: u64 = 1 << 30;

/// How much of the inputs to compile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Usual,
    /// Also the `static` and `inline` functions that nothing calls, and the programs of a package that has a library.
    Everything,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Rust,
    Crate,
    C(c::Language),
    Nim,
    Ir,
    Archive,
}

impl Kind {
    fn of(path: &Path) -> Option<Self> {
        if path.is_dir() || path.ends_with("Cargo.toml") {
            return Some(Self::Crate);
        }
        let extension = path.extension()?.to_str()?;
        Some(match extension.to_ascii_lowercase().as_str() {
            "rs" => Self::Rust,
            "c" if extension == "C" => Self::C(c::Language::Cpp),
            "c" => Self::C(c::Language::C),
            "cpp" | "cc" | "cxx" | "c++" => Self::C(c::Language::Cpp),
            "cl" => Self::C(c::Language::OpenCl),
            "nim" => Self::Nim,
            "ll" | "bc" => Self::Ir,
            "rlib" | "a" => Self::Archive,
            _ => return None,
        })
    }
}

/// Where rustc is to run, it is read meanwhile.
pub fn standard_library_for(sources: &Sources) -> ReadUnits {
    if !sources.paths.iter().any(|path| matches!(Kind::of(path), Some(Kind::Rust | Kind::Crate))) {
        return Box::new(standard_library);
    }
    let reading = thread::spawn(standard_library);
    Box::new(|| reading.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
}

/// Whether [`Extent::Everything`] can give more than [`Extent::Usual`].
pub fn has_more(sources: &Sources) -> bool {
    sources.paths.iter().any(|path| matches!(Kind::of(path), Some(Kind::C(_) | Kind::Crate)))
}

/// `entries` has the names that the user asked for.
pub fn read(llvm: &Llvm, sources: &Sources, entries: &[&str], extent: Extent, mir: Mir) -> Result<Vec<Unit>> {
    let inputs = distinct_inputs(&sources.paths)?;
    let (mut units, mut rust_files, mut rlibs) = (Vec::new(), Vec::new(), Vec::new());
    let (mut from_rustc, mut nim_files) = (Vec::new(), Vec::new());
    for (path, kind) in inputs {
        let own = |bytes: Vec<u8>| ir::read(llvm.session()?, path.display().to_string(), &bytes, Role::File);
        match kind {
            Kind::Rust => rust_files.push(path),
            Kind::Crate => {
                let start = units.len();
                units.extend(cargo::build(llvm, path, sources, extent, mir, &mut rlibs)?);
                from_rustc.extend(start..units.len());
            }
            Kind::C(c::Language::OpenCl) => units.extend(opencl::compile(llvm.session()?, path, sources, extent)?),
            Kind::C(language) => units.push(own(c::compile(path, language, sources, extent)?)?),
            Kind::Nim => nim_files.push(path),
            Kind::Ir => units.push(own(read_file(path)?)?),
            Kind::Archive => {
                units.extend(archive::read_own(llvm.session()?, path)?);
                if is_rlib(path) {
                    units.extend(archive::dependencies_beside(path)?);
                    rlibs.push(path.to_owned());
                }
            }
        }
    }
    // These come last because they can `use` the crates among the inputs.
    for (number, path) in rust_files.into_iter().enumerate() {
        let bitcode = rust::compile(path, number, sources, &rlibs, mir)?;
        from_rustc.push(units.len());
        units.push(ir::read(llvm.session()?, path.display().to_string(), &bitcode, Role::File)?);
    }
    if mir == Mir::Optimised && from_rustc.into_iter().any(|at| rust::has_meeting_points(&units[at])) {
        return read(llvm, sources, entries, extent, Mir::AsWritten);
    }
    if !nim_files.is_empty() {
        units.extend(nim::compile(llvm.session()?, &nim_files, sources, entries)?);
    }
    units.push(nvptx::intrinsics(llvm.session()?)?);
    units.sort_by_key(|unit| unit.role);
    Ok(units)
}

fn distinct_inputs(paths: &[PathBuf]) -> Result<Vec<(&Path, Kind)>> {
    let (mut inputs, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        let real_path = path.canonicalize().map_err(|error| unreadable(path, error))?;
        let kind = Kind::of(path).ok_or_else(|| {
            let kinds = ".rs, .c, .cpp, .cl, .nim, .ll, .bc, .rlib, .a, and a crate's folder or Cargo.toml";
            Error::Input(format!("cannot tell what {} is; the inputs are {kinds}", path.display()))
        })?;
        allowed_size(path)?;
        if seen.insert(real_path) {
            inputs.push((path.as_path(), kind));
        }
    }
    Ok(inputs)
}

fn is_rlib(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rlib"))
}

fn unreadable(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::Input(format!("cannot read {}: {error}", path.display()))
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(allowed_size(path)?);
    // A pipe or a device tells no size beforehand.
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    read.map_err(|error| unreadable(path, error))?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large(path)) } else { Ok(bytes) }
}

fn allowed_size(path: &Path) -> Result<usize> {
    let size = path.metadata().map_or(0, |file| file.len());
    if size > MAX_FILE_BYTES { Err(too_large(path)) } else { Ok(size as usize) }
}

fn too_large(path: &Path) -> Error {
    unreadable(path, format!("it is over the limit of {} GiB for an input", MAX_FILE_BYTES >> 30))
}

/// In the order of their names.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|file| file.path()).collect();
    files.sort();
    files
}

/// Compiles Rust of kernlift's own, as the crate `name`.
pub fn compile_rust_text(name: &str, text: &str) -> Result<Vec<u8>> {
    let folder = temporary_folder()?;
    let path = folder.path().join(name).with_extension("rs");
    c::write(&path, text)?;
    rust::compile(&path, 0, &Sources::default(), &[], Mir::Optimised)
}

fn temporary_folder() -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(|error| Error::Input(format!("cannot make a temporary folder: {error}")))
}

/// `path` in a form that a compiler takes for neither an option nor a file of options.
fn as_argument(path: &Path) -> PathBuf {
    if path.to_string_lossy().starts_with(['-', '@']) { Path::new(".").join(path) } else { path.to_owned() }
}

/// Runs a compiler on `input` and returns its standard output. If it fails, its own messages are the error.
fn run(command: &mut Command, input: &Path) -> Result<Vec<u8>> {
    Step::Compiling(input).run(|| run_unannounced(command, input))
}

fn run_unannounced(command: &mut Command, input: &Path) -> Result<Vec<u8>> {
    let program = PathBuf::from(command.get_program());
    let cannot_start = |error: io::Error| Error::Input(format!("cannot run {}: {error}", program.display()));
    let output = command.stdin(Stdio::null()).output().map_err(cannot_start)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let (name, messages) = (program.file_name().unwrap_or_default(), String::from_utf8_lossy(&output.stderr));
    let message = format!("{} cannot compile {}\n{messages}", name.display(), input.display());
    Err(Error::Input(message.trim_end().to_owned()))
}
