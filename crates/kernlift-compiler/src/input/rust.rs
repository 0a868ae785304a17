//! Rust files, and the toolchain's standard library.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use super::archive;
use crate::builtins::Builtin;
use crate::link::{HOST_TRIPLE, Role, Unit};
use crate::{Error, Result, Sources, names};

/// Whether rustc may optimise its own IR, before LLVM's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mir {
    Optimised,
    /// For code with barriers or warp operations, which rustc would copy into the branches that lead to them.
    /// And for code with stubs, whose calls rustc would inline.
    AsWritten,
}

impl Mir {
    /// For the code of a release build, before LLVM has touched it.
    pub fn flags(self) -> [&'static str; 6] {
        [
            if self == Self::Optimised { "-Copt-level=3" } else { "-Copt-level=0" },
            "-Cno-prepopulate-passes",
            "-Ccodegen-units=1",
            "-Cdebuginfo=2",
            "-Csplit-debuginfo=off",
            "-Csymbol-mangling-version=v0",
        ]
    }

    /// Undoes what a low level would turn on. The user's own flags come after it.
    pub fn defaults(self) -> Option<&'static str> {
        (self == Self::AsWritten).then_some("-Cdebug-assertions=off")
    }
}

/// Whether `unit` names a built-in at which threads meet.
pub fn has_meeting_points(unit: &Unit) -> bool {
    let mut symbols = Builtin::all().filter(|builtin| builtin.is_convergent()).map(Builtin::symbol);
    unit.bitcode
        .as_deref()
        .is_some_and(|bitcode| symbols.any(|name| memchr::memmem::find(bitcode, name.as_bytes()).is_some()))
}

/// Also emits the functions that nothing calls, since any of them may be an entry.
pub const ALL_FUNCTIONS: &str = "-Clink-dead-code";

/// No kernel links these. kernlift has its own math and memory routines, which `compiler_builtins` would shadow.
const UNUSED_CRATES: [&str; 6] =
    ["compiler_builtins", "profiler_builtins", "proc_macro", "test", "panic_abort", "panic_unwind"];

fn usual_rustc() -> Command {
    Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
}

pub fn sysroot() -> Result<&'static Path> {
    static SYSROOT: OnceLock<Option<PathBuf>> = OnceLock::new();
    let find = || {
        let output = usual_rustc().arg("--print=sysroot").output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end().into())
    };
    let missing = || Error::Input("Rust input needs rustc, which is not on PATH; install it with rustup".into());
    SYSROOT.get_or_init(find).as_deref().ok_or_else(missing)
}

/// A program of the toolchain whose LLVM reads the bitcode, whatever toolchain the input's folder asks for.
pub fn program(name: &str) -> Result<PathBuf> {
    let path = sysroot()?.join("bin").join(name);
    Ok(if path.exists() { path } else { name.into() })
}

/// `number` keeps apart the symbols of files that have the same name.
pub fn compile(path: &Path, number: usize, sources: &Sources, rlibs: &[PathBuf], mir: Mir) -> Result<Vec<u8>> {
    let folder = super::temporary_folder()?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = stem.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    let name = if names::STANDARD_ROOTS.contains(&name.as_str()) { name + "_" } else { name };
    // In this folder it is the sysroot's own, and it need not wait until that is known.
    let mut rustc = usual_rustc();
    rustc
        .args(["--edition=2024", "--crate-type=lib", "--cap-lints=allow", "--emit=llvm-bc=-", ALL_FUNCTIONS])
        .args(mir.defaults())
        .args(mir.flags());
    rustc.args([format!("--crate-name={name}"), format!("-Cmetadata={number}")]).arg("--out-dir").arg(folder.path());
    rustc.args(sources.features.iter().map(|feature| format!("--cfg=feature={feature:?}")));
    for rlib in rlibs {
        rustc.arg("--extern").arg(assignment(&archive::crate_name(rlib), rlib));
        for folder in archive::folders_beside(rlib).into_iter().chain(macro_folder(rlib)) {
            rustc.arg("-L").arg(assignment("dependency", &folder));
        }
    }
    super::run(rustc.arg(super::as_argument(path)), path).map_err(|error| sysroot().err().unwrap_or(error))
}

/// A build with `--target` leaves `rlib` in `TRIPLE/PROFILE`, and the macros that it needs in `PROFILE/deps`.
fn macro_folder(rlib: &Path) -> Option<PathBuf> {
    let profile = rlib.ancestors().find(|folder| folder.parent().is_some_and(|above| above.ends_with(HOST_TRIPLE)))?;
    Some(profile.parent()?.with_file_name(profile.file_name()?).join("deps"))
}

fn assignment(name: &str, path: &Path) -> OsString {
    let mut text = OsString::from(format!("{name}="));
    text.push(path);
    text
}

/// Every rlib of the toolchain.
pub fn toolchain_rlibs() -> Result<Vec<PathBuf>> {
    let folder = sysroot()?.join("lib/rustlib").join(HOST_TRIPLE).join("lib");
    Ok(super::files_in(&folder).into_iter().filter(|file| super::is_rlib(file)).collect())
}

pub fn standard_library() -> Result<Vec<Unit>> {
    // Without Rust, a symbol that looks like Rust's is simply missing.
    let mut rlibs = toolchain_rlibs().unwrap_or_default();
    rlibs.retain(|rlib| !UNUSED_CRATES.contains(&archive::crate_name(rlib).as_str()));
    rlibs.sort_by_key(|rlib| match archive::crate_name(rlib).as_str() {
        "std" => 0,
        "alloc" => 2,
        "core" => 3,
        _ => 1,
    });
    let mut units = Vec::new();
    for rlib in rlibs {
        units.extend(archive::read_listed(&rlib, Role::Standard)?);
    }
    // The rest is the unwinder's.
    units.iter_mut().for_each(|unit| unit.symbols.retain(|symbol| names::is_mangled(&symbol.name)));
    Ok(units)
}
